package dataset

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/lory-qa/lory/internal/table"
	"github.com/lory-qa/lory/qa"
)

// MaxItems is the most rows of a set. It is below [table.MaxRows], as an item
// takes over a kilobyte beside its texts.
const MaxItems = 500_000

// ReadSet reads a user's table, or Lory's own output, with its keys. Any bad
// row is an error, as a score on part of a file would mislead. An item without
// an id gets "row-N", counting items from 1.
func ReadSet(name string, r io.Reader, layout Layout) (*Set, error) {
	set, digest := new(Set), sha256.New()
	reader := NewReader(name, io.TeeReader(r, digest), layout)
	reader.forSet = true
	reader.Notify = func(note string) { set.Notes = append(set.Notes, note) }
	builder := setBuilder{lines: make(map[string]int)}
	for {
		d, err := reader.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		builder.items = slices.Grow(builder.items, 1+len(reader.held)) // items are large to copy
		if err := builder.add(d); err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", name, d.Line, err)
		}
	}
	switch {
	case len(builder.items) == 0:
		return nil, fmt.Errorf("%s has no records", name)
	case builder.keyed > 0 && builder.unkeyed > 0:
		return nil, fmt.Errorf(`%s: line %d: has no answer, but line %d has; give one, or [] if there is none to find`,
			name, builder.unkeyed, builder.keyed)
	}
	set.Items, set.Digest = builder.items, hex.EncodeToString(digest.Sum(nil))
	if layout.Key != KeyText {
		if err := set.readOpenKeys(); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return set, nil
}

type setBuilder struct {
	items          []Item
	lines          map[string]int // of each id
	keyed, unkeyed int            // the first line with a key, and without
	budget         table.Budget
}

func (b *setBuilder) add(d *draft) error {
	switch {
	case len(b.items) == MaxItems:
		return fmt.Errorf("the set is over the limit of %d items; split it", MaxItems)
	case d.Record.Input != "" && d.Text[0] != '{':
		return errors.New("this is plain text, with no answer to score; a set is JSON or a table, which has a header or is read with --no-header")
	case d.Record.Input != "":
		return errors.New("a raw input has no slots to score; give a question, or use --column question=input")
	}
	_, recordErr := d.Record.Prepare()
	if err := cmp.Or(d.Err, recordErr, b.budget.Spend(table.Row{Text: d.Text})); err != nil {
		return err
	}
	id := cmp.Or(d.Record.ID, "row-"+strconv.Itoa(len(b.items)+1))
	if line, taken := b.lines[id]; taken {
		return fmt.Errorf("id: %.60q is also that of line %d; make the ids differ, or ignore them with --column id=", id, line)
	}
	d.Record.ID, b.lines[id] = id, d.Line
	if len(d.keys) > 0 || d.unanswerable {
		b.keyed = cmp.Or(b.keyed, d.Line)
	} else {
		b.unkeyed = cmp.Or(b.unkeyed, d.Line)
	}
	b.items = append(b.items, Item{Record: d.Record, Key: d.choice, Answers: d.keys, Unanswerable: d.unanswerable, Category: d.category})
	return nil
}

// takeExpected undoes the answering of a record: what was expected goes back
// into its slot, and a model's answer is not taken for a key.
func (d *draft) takeExpected() {
	r := &d.Record
	answered := r.Stop != "" || r.Choice != nil || r.Span != nil || len(r.Scores) > 0 || r.NoAnswer && r.Confidence > 0
	if answered && slices.Contains(r.Angle().Want, qa.Answer) {
		r.Answer, d.keys = "", nil
	} else if r.NoAnswer && len(d.keys) == 0 {
		d.unanswerable = true
	}
	for _, slot := range qa.Slots() {
		switch {
		case !r.Expected.Has(slot):
		case slot == qa.Options:
			r.Options, d.options = r.Expected.Options, list{texts: r.Expected.Options}
		default:
			r.SetText(slot, r.Expected.Text(slot))
		}
	}
	if r.Expected.Has(qa.Answer) {
		d.keys, d.keyIs = []string{r.Answer}, keyExpected
	}
	// A list of right answers passed through, and only its first was expected.
	if list := r.Extra["answers"]; answered && isNested(list) {
		if texts, err := cellTexts(list); err == nil && len(r.Options) == 0 {
			d.keys, d.unanswerable = texts, len(texts) == 0
		}
	}
	r.Expected, r.Result = qa.Values{}, qa.Result{}
}
