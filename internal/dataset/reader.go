// Package dataset reads and writes records: as JSON Lines, which may also hold
// MACAW's batch records and raw inputs, and in MACAW's line syntax.
package dataset

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"

	"github.com/lory-qa/lory/qa"
)

// MaxLineBytes bounds one line. It leaves room for a context of
// [qa.MaxTextBytes] with every character escaped.
const MaxLineBytes = 64 << 20

var errLongLine = fmt.Errorf("the line is over the limit of %d bytes", MaxLineBytes)

// An Entry is one line that is not blank.
type Entry struct {
	Line int    // counted from 1, blank lines included
	Text []byte // the line, without surrounding space

	// Record is what the line holds, or as much as could be read if Err is set.
	Record qa.Record
	Err    error
}

// A Reader reads records one line at a time, and never waits for more input
// than the line it returns.
type Reader struct {
	name    string
	text    *bufio.Reader
	line    int
	checked int  // lines that are not blank, so far
	sawJSON bool // a line was a JSON object, so this is no table
}

// NewReader reads records from r, which errors call name.
func NewReader(name string, r io.Reader) *Reader {
	return &Reader{name: name, text: bufio.NewReader(decode(r))}
}

// Read returns the next entry, or [io.EOF] after the last. A bad line is an
// entry with Err set; Read itself fails only if the input cannot be read, or
// is some other kind of file.
func (r *Reader) Read() (Entry, error) {
	for {
		text, err := r.readLine()
		switch {
		case errors.Is(err, errLongLine):
			return Entry{Line: r.line, Record: qa.Record{ID: lineID(r.line)}, Err: err}, nil
		case err != nil:
			return Entry{}, err
		case len(text) == 0:
			continue
		}
		if err := r.checkFormat(text); err != nil {
			return Entry{}, fmt.Errorf("%s: line %d: %w", r.name, r.line, err)
		}
		record, err := parseLine(text, r.line)
		return Entry{Line: r.line, Text: text, Record: record, Err: err}, nil
	}
}

// readLine consumes a whole line even if it is too long to return.
func (r *Reader) readLine() ([]byte, error) {
	var line []byte
	for size := 0; ; {
		piece, err := r.text.ReadSlice('\n')
		if size += len(piece); size <= MaxLineBytes {
			line = append(line, piece...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil && (size == 0 || !errors.Is(err, io.EOF)) {
			return nil, err
		}
		r.line++
		if size > MaxLineBytes {
			return nil, errLongLine
		}
		// Files joined with cat have a byte order mark wherever one began.
		return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))), nil
	}
}

// parseLine reads a record of ours or MACAW's, or a raw input.
func parseLine(text []byte, line int) (qa.Record, error) {
	if isComment(text) {
		return qa.Record{ID: lineID(line)}, errComment
	}
	if !looksLikeJSON(text) {
		return qa.Record{ID: lineID(line), Input: string(text)}, nil
	}
	if err := checkObject(text); err != nil {
		return salvage(text, line), err
	}
	var record qa.Record
	if err := record.UnmarshalJSON(text); err != nil {
		return record, err
	}
	if _, isMacaw := record.Extra["angle"]; isMacaw && record.ID == "" {
		record.ID = lineID(line)
	}
	err := adoptMacawFields(&record, text)
	return record, err
}

func checkObject(text []byte) error {
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		return fmt.Errorf("invalid JSON: %w", err)
	}
	if text[0] != '{' {
		return errors.New("a record is a JSON object, one to a line" + jqHint)
	}
	return nil
}

// salvage makes a record that stands for a broken line: it has the line's id,
// if that comes before the break.
func salvage(text []byte, line int) qa.Record {
	for name, value := range members(text) {
		var record qa.Record
		if name == "id" && record.UnmarshalJSON(fmt.Appendf(nil, `{"id":%s}`, value)) == nil {
			return record
		}
	}
	return qa.Record{ID: lineID(line)}
}

// members yields an object's members in the order written, up to any error.
func members(object []byte) iter.Seq2[string, json.RawMessage] {
	return func(yield func(string, json.RawMessage) bool) {
		decoder := json.NewDecoder(bytes.NewReader(object))
		if open, _ := decoder.Token(); open != json.Delim('{') {
			return
		}
		for {
			token, _ := decoder.Token()
			name, ok := token.(string)
			var value json.RawMessage
			if !ok || decoder.Decode(&value) != nil || !yield(name, value) {
				return
			}
		}
	}
}

// lineID is MACAW's id for a record that has none.
func lineID(line int) string { return "line-" + strconv.Itoa(line) }
