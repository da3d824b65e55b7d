// Package dataset turns the rows of a user's table into records: one at a time
// with a [Reader], or with their keys as a [Set]. It also reads MACAW's batch
// records and line syntax, and writes JSON Lines.
package dataset

import (
	"fmt"
	"io"
	"slices"

	"github.com/lory-qa/lory/internal/table"
	"github.com/lory-qa/lory/qa"
)

// An Entry is one row that is not blank.
type Entry struct {
	Line int    // counted from 1, blank lines included
	Text []byte // the row as JSON, or the line without surrounding space

	// Record is what the row holds, or as much as could be read if Err is set.
	Record qa.Record
	Err    error
}

// A Reader reads records one row at a time. From JSON Lines or plain text it
// waits for no more input than the line it returns, unless that line has a key
// that only the whole column explains.
type Reader struct {
	// Notify, if set, is told how the file is understood, before the first entry
	// that this affects.
	Notify func(note string)

	name   string
	input  io.Reader
	layout Layout
	forSet bool // every key counts, also in Lory's own records

	table   *table.Table
	mapping *mapping        // that of the last row
	noted   map[string]bool // the columns that a note has shown, and notes on unused ones

	// Rows that were read ahead are held as they came, and drafted again on their
	// way out, since a draft is many times their size.
	held   []table.Row
	key    KeyStyle
	labels labelSurvey
}

// NewReader reads records from r, which errors call name.
func NewReader(name string, r io.Reader, layout Layout) *Reader {
	return &Reader{name: name, input: r, layout: layout, noted: make(map[string]bool)}
}

// Read returns the next entry, or [io.EOF] after the last. A bad row is an
// entry with Err set; Read itself fails only if the input cannot be read, or
// could be understood in two ways.
func (r *Reader) Read() (Entry, error) {
	d, err := r.next()
	if err != nil {
		return Entry{}, err
	}
	return d.Entry, nil
}

func (r *Reader) next() (*draft, error) {
	if r.table == nil {
		if err := r.open(); err != nil {
			return nil, err
		}
	}
	if len(r.held) == 0 {
		row, err := r.table.Next()
		if err != nil {
			return nil, err
		}
		if d, err := r.draft(row); err != nil || !d.awaitsColumn() {
			return d, err
		}
		if err := r.holdRest(row); err != nil {
			return nil, err
		}
	}
	d, err := r.draft(r.held[0])
	r.held[0], r.held = table.Row{}, r.held[1:]
	switch {
	case err != nil || !d.awaitsColumn():
	case d.keyIs == keyLabel:
		r.labels.classify(d)
	default:
		d.settleKey(r.key)
	}
	return d, err
}

func (r *Reader) note(note string) {
	if r.Notify != nil && note != "" {
		r.Notify(note)
	}
}

func (r *Reader) open() error {
	t, err := table.Open(r.name, r.input, r.layout.tableOptions())
	if err != nil {
		return err
	}
	for _, note := range t.Notes {
		r.note(note)
	}
	if t.Columns != nil {
		r.mapping = &mapping{names: t.Columns}
		if err = r.mapping.assignAll(r.layout); err == nil {
			err = r.mapping.checkUsable()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		r.note(r.mapping.describe())
		if r.mapping.has(roleExplanation) && r.mapping.has(roleAnswer) && !r.forSet {
			r.note("the model is shown the explanation, which may give the answer away; --column explanation= hides it")
		}
	}
	r.table = t
	return nil
}

func (r *Reader) draft(row table.Row) (*draft, error) {
	if row.Object == nil {
		return &draft{Entry: plainEntry(row, r.layout.Texts)}, nil
	}
	members := slices.Collect(table.Members(row.Object))
	if r.table.Columns == nil {
		isFirst := r.mapping == nil
		if isFirst && isByColumn(members) {
			return nil, fmt.Errorf(`%s: this JSON lists columns, not rows; in pandas, save it with to_json(orient="records")`, r.name)
		}
		if entry := (Entry{Line: row.Line, Text: row.Object, Err: r.mapObject(members)}); entry.Err != nil {
			if isFirst {
				return nil, fmt.Errorf("%s: line %d: %w", r.name, row.Line, entry.Err)
			}
			entry.Record = salvage(row.Object, row.Line)
			return &draft{Entry: entry}, nil
		}
	}
	d := newDraft(row, members, r.mapping, r.table.Classes)
	switch {
	case r.forSet:
		d.takeExpected()
	case r.layout.Texts, r.layout.Key == "" && r.mapping.hasOwnKey(members):
		d.keyIs = keySettled // taken as it stands, so that a pipe never waits
	}
	return d, nil
}

// mapObject maps one JSON object, whose names need not be those of the last.
func (r *Reader) mapObject(members []table.Member) error {
	last := r.mapping
	names := memberNames(members, last, r.layout)
	if last != nil && slices.Equal(names, last.names) {
		return nil
	}
	m := &mapping{names: names, isJSON: true, isRecord: looksLikeRecord(names, r.layout, r.forSet)}
	if err := m.assignAll(r.layout); err != nil {
		return err
	}
	if err := m.checkUsable(); err != nil && last == nil && len(names) > 0 {
		if r.forSet {
			return err
		}
		r.note(err.Error()) // a later line may do better
	}
	shown := len(r.noted)
	for name, role := range m.roles {
		if !m.isOwn(role) {
			r.noted[name] = true
		}
	}
	if len(r.noted) > shown {
		r.note(m.describe())
	}
	for _, name := range names {
		if note := m.unusedAlias(name); note != "" && !r.forSet && !r.noted[note] {
			r.noted[note] = true
			r.note(note)
		}
	}
	r.mapping = m
	return nil
}

// memberNames lists an object's names once each. It adds those that the layout
// found in an earlier object, as only the first must have them.
func memberNames(members []table.Member, last *mapping, layout Layout) []string {
	var names []string
	seen := make(map[string]bool, len(members))
	add := func(name string) {
		if !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	for _, member := range members {
		add(member.Name)
	}
	for _, role := range roles {
		if last != nil && len(layout.Columns[role]) > 0 {
			for _, name := range last.columns[role] {
				add(name)
			}
		}
	}
	return names
}

// isByColumn reports whether an object is a whole table, as pandas saves one by
// default: {"question":{"0":"Why?","1":"How?"}}.
func isByColumn(members []table.Member) bool {
	for _, column := range members {
		if cell := slices.Collect(table.Members(column.Value)); len(cell) == 0 || !isNumber(cell[0].Name) {
			return false
		}
	}
	return len(members) > 0
}
