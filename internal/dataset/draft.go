package dataset

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/lory-qa/lory/internal/table"
)

// A draft is an entry whose key may not be understood until the whole column is.
type draft struct {
	Entry

	// options keeps a blank for each empty option column, as keys count those too.
	options list
	headers []string // of the option columns, if each option has one

	keys         []string // the right answers, as written
	keyIs        keyKind
	choice       *int // the index of the right option, once known
	unanswerable bool
	category     string
}

// A keyKind is what is known of a key from its own row.
type keyKind int

const (
	keyOpen     keyKind = iota // a text or, beside options, any way to name one
	keyExpected                // from Lory's output: a text, unless it cannot be
	keyLabel                   // the label of a text; the column's labels are the options
	keySettled
)

// awaitsColumn reports whether the record depends on the keys of other rows.
func (d *draft) awaitsColumn() bool {
	return d.Err == nil && (d.keyIs == keyLabel || d.keyIs != keySettled && len(d.keys) > 0 && len(d.options.texts) > 0)
}

// newDraft reads a row's cells by their roles. Whatever has none is left to the
// record's own reading of JSON.
func newDraft(row table.Row, members []table.Member, m *mapping, classes map[string][]string) *draft {
	d := &draft{Entry: Entry{Line: row.Line, Text: row.Object}}
	cells := make(map[string]json.RawMessage, len(members))
	for _, member := range members {
		cells[member.Name] = member.Value
	}
	optionsErr := d.readOptions(cells, m)
	keysErr := d.readKeys(cells, m, classes)
	if optionsErr == nil && keysErr == nil {
		optionsErr = d.readDistractors(cells, m)
	}
	if m.has(roleCategory) {
		category := m.columns[roleCategory][0]
		d.category, _ = cellText(cells[category]) // one that is no text only passes through
		d.category = className(d.category, classes[category])
	}
	recordErr := d.Record.UnmarshalJSON(m.recordObject(members, optionsErr != nil, keysErr != nil))
	if _, isMacaw := d.Record.Extra["angle"]; isMacaw && d.Record.ID == "" {
		d.Record.ID = lineID(row.Line)
	}
	if d.Record.Options = d.options.texts; d.headers != nil {
		d.Record.Options = withoutBlanks(d.options.texts)
	}
	if len(d.keys) > 0 {
		d.Record.Answer = d.keys[0]
	}
	if d.Err = cmp.Or(optionsErr, keysErr, recordErr); d.Err == nil {
		d.Err = adoptMacawFields(&d.Record, row.Object)
	}
	if d.options.texts == nil {
		d.options.texts = d.Record.Options
	}
	return d
}

func (d *draft) readOptions(cells map[string]json.RawMessage, m *mapping) (err error) {
	columns := m.columns[roleOptions]
	if len(columns) == 1 {
		d.options, err = cellOptions(cells[columns[0]])
		if err != nil {
			d.options = list{}
		}
		return inColumn(columns[0], err)
	}
	for _, column := range columns {
		text, err := cellText(cells[column])
		if err != nil {
			return inColumn(column, err)
		}
		d.options.texts = append(d.options.texts, text)
	}
	if len(withoutBlanks(d.options.texts)) == 0 {
		d.options = list{} // an open question among others
		return nil
	}
	if d.headers = columns; columns[0] == "0" || columns[0] == "1" {
		d.options.labels = columns
	}
	return nil
}

func (d *draft) readKeys(cells map[string]json.RawMessage, m *mapping, classes map[string][]string) (err error) {
	if !m.has(roleAnswer) {
		return nil
	}
	column := m.columns[roleAnswer][0]
	cell := cells[column]
	if text, _ := cellText(cell); plainName(column) == "answers" && nestedIn(text) != nil {
		cell = nestedIn(text)
	}
	if d.keys, err = cellTexts(cell); err != nil {
		d.keys = nil
		return inColumn(column, err)
	}
	for i, key := range d.keys {
		d.keys[i] = className(key, classes[column])
	}
	d.keys = withoutBlanks(d.keys)
	d.unanswerable = isNested(cell) && len(d.keys) == 0
	if m.isLabelledTexts() {
		d.keyIs = keyLabel
	}
	if len(d.keys) > 1 && (d.keyIs == keyLabel || len(d.options.texts) > 0) {
		return inColumn(column, fmt.Errorf("has %d keys, but only one option can be right", len(d.keys)))
	}
	return nil
}

// className returns the name that a number stands for. Hugging Face writes -1
// for a label that is not published.
func className(text string, names []string) string {
	switch i, err := strconv.Atoi(text); {
	case err != nil || len(names) == 0 || i >= len(names):
		return text
	case i < 0:
		return ""
	default:
		return names[i]
	}
}

// readDistractors shuffles the right answer in among the wrong ones. The seed
// is the texts, so a row's order is the same in every file and run.
func (d *draft) readDistractors(cells map[string]json.RawMessage, m *mapping) error {
	columns := m.columns[roleDistractors]
	var options []string
	for _, column := range columns {
		texts, err := cellTexts(cells[column])
		if len(columns) == 1 {
			if l, listErr := cellOptions(cells[column]); !errors.Is(listErr, errNotList) {
				texts, err = l.texts, listErr
			}
		}
		if err != nil {
			return inColumn(column, err)
		}
		options = append(options, withoutBlanks(texts)...)
	}
	if len(options) == 0 {
		return nil
	}
	if len(d.keys) != 1 {
		return errors.New("distractors need one right answer beside them")
	}
	options = append(options, d.keys[0])
	var question string
	if m.has(roleQuestion) {
		question, _ = cellText(cells[m.columns[roleQuestion][0]])
	}
	random := rand.NewChaCha8(sha256.Sum256(jsonOf(append([]string{question}, options...))))
	rand.New(random).Shuffle(len(options), func(i, j int) { options[i], options[j] = options[j], options[i] })
	d.options.texts, d.choice, d.keyIs = options, new(slices.Index(options, d.keys[0])), keySettled
	return nil
}

func inColumn(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

func withoutBlanks(texts []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return strings.TrimSpace(text) == "" })
}
