// Package table turns a file into rows, each of them one JSON object. It reads
// JSON Lines, JSON, CSV, TSV, xlsx and Parquet, gzipped or not, and tells them
// apart by their content, so that a pipe serves as well as a file.
//
// It knows nothing of what the columns mean.
package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"strings"
)

// A Row is one row that is not blank.
type Row struct {
	// Line is where the row starts, counted from 1: a line of text, or a row of a
	// sheet, a Parquet file, or a JSON list that is all on one line.
	Line int

	// Object is the row, unless it is a line of something else: that is in Text.
	// Cells of CSV and xlsx are strings, and blank ones are left out.
	Object json.RawMessage
	Text   []byte

	// Err is a fault of this row that spoils no other.
	Err error
}

// Options help to find the table in a file that holds more.
type Options struct {
	// IsKnown reports whether a column's name is one that the caller looks for.
	// Such a name marks the header below a title, and the sheet or JSON list that
	// holds the table.
	IsKnown func(name string) bool

	// IsUsual reports whether a name often stands beside such a one. It settles
	// whether a row is the header or only holds the same word.
	IsUsual func(name string) bool

	// Sheet names the sheet to read from a workbook.
	Sheet string

	// NoHeader takes the first row of CSV or xlsx for data. Each column then has
	// its [PlaceName].
	NoHeader bool
}

func (o Options) knows(name string) bool   { return o.IsKnown != nil && o.IsKnown(name) }
func (o Options) expects(name string) bool { return o.IsUsual != nil && o.IsUsual(name) }

// A Table is an open file of rows.
type Table struct {
	// Columns names the columns in order. It is nil for JSON and lines of text,
	// where each row has its own.
	Columns []string

	// Classes holds, for a column of numbers that stand for names, those names.
	// Hugging Face's Parquet files have them.
	Classes map[string][]string

	// Notes say which parts of the file were passed over.
	Notes []string

	name  string
	lines *lines // for a file that is streamed
	rows  []Row  // for one that is held
	size  Budget
}

// Open starts to read r, which errors call name. JSON Lines and plain text are
// streamed; every other format is read whole.
func Open(name string, r io.Reader, options Options) (*Table, error) {
	t := &Table{name: name}
	if err := t.open(bufio.NewReader(r), options); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return t, nil
}

func (t *Table) open(input *bufio.Reader, options Options) (err error) {
	if startsWith(input, "\x1f\x8b") {
		unzipped, err := gzip.NewReader(input)
		if err != nil {
			return err
		}
		input = bufio.NewReader(unzipped)
	}
	var read func([]byte, Options) error
	switch {
	case startsWith(input, "PK\x03\x04"):
		read = t.readWorkbook
	case startsWith(input, "PAR1"):
		read = t.readParquet
	case options.Sheet != "":
		return errors.New("--sheet is given, but this is not an xlsx workbook")
	case startsWith(input, "\xd0\xcf\x11\xe0"):
		return errors.New("this is an old or password-protected Office file; save it as xlsx, without a password")
	default:
		input = bufio.NewReaderSize(Decode(input), headBytes)
		start := head(input)
		if read = t.textFormat(start, options); read == nil {
			t.lines = &lines{text: input, options: options, inHead: bytes.Count(start, []byte("\n"))}
			return nil
		}
	}
	data, err := io.ReadAll(io.LimitReader(input, MaxBytes+1))
	if err != nil {
		return err
	}
	if len(data) > MaxBytes {
		return errTooLarge
	}
	defer func() {
		// The Parquet and xlsx libraries panic on some damaged files.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the file is damaged, or of a kind that cannot be read: %v", cause)
		}
	}()
	return read(data, options)
}

// textFormat returns the reader for a text that starts with head, or nil if it
// is to be read line by line.
func (t *Table) textFormat(head []byte, options Options) func([]byte, Options) error {
	head = bytes.TrimSpace(head)
	switch extension := t.extension(); {
	case options.NoHeader:
		return t.readDelimited
	case opensDocument(head, extension == ".json", options):
		return t.readJSON
	case len(head) == 0 || head[0] == '{':
		return nil
	case extension == ".csv" || extension == ".tsv" || hasHeader(head, options) || hasTabbedRows(head):
		return t.readDelimited
	}
	return nil
}

func (t *Table) extension() string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(t.name), ".gz"))
}

// startsWith waits for no more input than it takes to tell.
func startsWith(input *bufio.Reader, magic string) bool {
	for n := 1; n <= len(magic); n++ {
		if start, _ := input.Peek(n); string(start) != magic[:n] {
			return false
		}
	}
	return true
}

// Next returns the next row, or [io.EOF] after the last. It never waits for
// more input than that row.
func (t *Table) Next() (Row, error) {
	if t.lines != nil {
		row, err := t.lines.next()
		if err != nil && !errors.Is(err, io.EOF) {
			err = fmt.Errorf("%s: %w", t.name, err)
		}
		return row, err
	}
	if len(t.rows) == 0 {
		return Row{}, io.EOF
	}
	row := t.rows[0]
	t.rows[0], t.rows = Row{}, t.rows[1:]
	return row, nil
}

func (t *Table) add(row Row) error {
	t.rows = append(t.rows, row)
	return t.size.Spend(row)
}

// Read yields the rows of r, each with an Object, and ends at the first error.
// Errors name the file and the line.
func Read(name string, r io.Reader) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		t, err := Open(name, r, Options{})
		for err == nil {
			var row Row
			if row, err = t.Next(); errors.Is(err, io.EOF) {
				return
			}
			if err == nil && row.Object == nil {
				err = fmt.Errorf("%s: line %d: %w", name, row.Line, row.Fault())
			}
			if err == nil && !yield(row, nil) {
				return
			}
		}
		yield(Row{}, err)
	}
}

// Fault says why a row has no Object.
func (r Row) Fault() error {
	if r.Err != nil {
		return r.Err
	}
	if err := json.Unmarshal(r.Text, new(json.RawMessage)); err != nil {
		return fmt.Errorf("invalid JSON: %w", err)
	}
	return errNotObject
}
