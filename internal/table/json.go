package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
)

var errNotObject = errors.New(`a record is a JSON object, such as {"question":"Why?"}`)

// opensDocument tells a JSON document from JSON Lines, whose first line may be
// broken, and from text such as `[MASK] is blue`.
func opensDocument(head []byte, namedJSON bool, options Options) bool {
	first, rest, _ := bytes.Cut(head, []byte("\n"))
	switch first = bytes.TrimSpace(first); {
	case len(first) == 0:
		return false
	case first[0] == '{' && json.Valid(first):
		return wrappedList(first, options) > 0
	case namedJSON:
		return true
	case first[0] == '[':
		next := bytes.TrimSpace(first[1:])
		return len(next) == 0 || next[0] == '{' || next[0] == ']'
	}
	return first[0] == '{' && len(rest) > 0 && bytes.ContainsAny(first[len(first)-1:], "{[")
}

// readJSON reads a list of objects, an object that wraps one, or a series of
// objects.
func (t *Table) readJSON(data []byte, options Options) error {
	document := jsonDocument{data: data, isOneLine: !bytes.Contains(bytes.TrimSpace(data), []byte("\n"))}
	decoder := json.NewDecoder(bytes.NewReader(data))
	for {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return document.syntaxError(decoder, err)
		}
		start := int(decoder.InputOffset()) - len(value)
		if start += wrappedList(value, options); data[start] == '[' {
			for offset, item := range items(data[start:]) {
				if err := t.add(document.row(start+offset, item)); err != nil {
					return err
				}
			}
		} else if err := t.add(document.row(start, value)); err != nil {
			return err
		}
	}
}

// wrappedList returns the offset of the list in such as {"questions":[…]}, or 0
// if object has a known name of its own, or not exactly one list of rows that do.
func wrappedList(object []byte, options Options) int {
	found := 0
	for member := range Members(object) {
		if !startsWithKnownRow(member.Value, options) {
			if options.knows(member.Name) {
				return 0
			}
			continue
		}
		if found > 0 {
			return 0
		}
		found = member.offset
	}
	return found
}

func startsWithKnownRow(list []byte, options Options) bool {
	if list[0] != '[' {
		return false
	}
	for _, first := range items(list) {
		for member := range Members(first) {
			if options.knows(member.Name) {
				return true
			}
		}
		break
	}
	return false
}

// items yields the items of the valid list that data starts with, and their offsets.
func items(data []byte) iter.Seq2[int, json.RawMessage] {
	return func(yield func(int, json.RawMessage) bool) {
		decoder := json.NewDecoder(bytes.NewReader(data))
		for _, err := decoder.Token(); err == nil && decoder.More(); {
			var item json.RawMessage
			if decoder.Decode(&item) != nil || !yield(int(decoder.InputOffset())-len(item), item) {
				return
			}
		}
	}
}

// A Member is one name and value of a JSON object.
type Member struct {
	Name   string
	Value  json.RawMessage
	offset int
}

// Members yields an object's members in the order written, up to any error.
func Members(object []byte) iter.Seq[Member] {
	return func(yield func(Member) bool) {
		decoder := json.NewDecoder(bytes.NewReader(object))
		if open, _ := decoder.Token(); open != json.Delim('{') {
			return
		}
		for {
			token, _ := decoder.Token()
			name, ok := token.(string)
			var value json.RawMessage
			if !ok || decoder.Decode(&value) != nil || !yield(Member{name, value, int(decoder.InputOffset()) - len(value)}) {
				return
			}
		}
	}
}

// A jsonDocument turns offsets, taken in rising order, into line numbers.
type jsonDocument struct {
	data             []byte
	offset, newlines int

	// On one line, a row's place in the list says more than its line.
	isOneLine bool
	rows      int
}

func (d *jsonDocument) line(offset int) int {
	d.newlines += bytes.Count(d.data[d.offset:offset], []byte("\n"))
	d.offset = offset
	return d.newlines + 1
}

func (d *jsonDocument) row(offset int, value json.RawMessage) Row {
	line := d.line(offset)
	if d.rows++; d.isOneLine {
		line = d.rows
	}
	if value[0] != '{' {
		return Row{Line: line, Err: errNotObject}
	}
	return Row{Line: line, Object: value}
}

// syntaxError scans the broken value again, as a Decoder's offsets leave out the
// space between values.
func (d *jsonDocument) syntaxError(decoder *json.Decoder, err error) error {
	at := int(decoder.InputOffset())
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(d.data[at:], new(json.RawMessage))); ok {
		at, err = at+max(int(syntax.Offset)-1, 0), syntax
	}
	return fmt.Errorf("line %d: invalid JSON: %w", d.line(at), err)
}

// marshal leaves <, > and & as they are.
func marshal(value any) (json.RawMessage, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}
