package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// delimiters are tried in this order.
const delimiters = ",;\t|"

// readDelimited reads CSV, TSV and their like.
func (t *Table) readDelimited(text []byte, options Options) error {
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n")) // Excel's "CSV (Macintosh)"
	}
	if err := CheckText(text); err != nil {
		return err
	}
	delimiter, length := declaredDelimiter(text)
	text = text[length:]
	switch head := text[:min(len(text), headBytes)]; {
	case delimiter != 0:
	case options.NoHeader:
		delimiter = regularDelimiter(head)
	default:
		delimiter = t.findDelimiter(head, options)
	}
	g, err := parseDelimited(text, delimiter)
	if err != nil {
		return err
	}
	return t.addGrid(g, options, delimiter)
}

// declaredDelimiter reads Excel's "sep=;" line, and returns its length without
// the line's end.
func declaredDelimiter(text []byte) (delimiter rune, length int) {
	first, _, _ := bytes.Cut(text, []byte("\n"))
	if value, ok := bytes.CutPrefix(bytes.Trim(first, "\"\r"), []byte("sep=")); ok && utf8.RuneCount(value) == 1 {
		delimiter, _ = utf8.DecodeRune(value)
		return delimiter, len(first)
	}
	return 0, 0
}

// findDelimiter picks the one that gives the best header: first a known name
// among others, then a known name alone, then the most cells.
func (t *Table) findDelimiter(head []byte, options Options) rune {
	best, bestScore := ',', 1
	if t.extension() == ".tsv" {
		best = '\t'
	}
	for _, delimiter := range string(best) + delimiters {
		g, _ := parseDelimited(head, delimiter) // the rows before an error are enough
		if len(g) == 0 {
			continue
		}
		at, known := g.header(options)
		score := len(g[at].cells)
		if known {
			score += headBytes
		} else if at > 0 && !g[at:].isRegular() {
			continue // a delimiter that only happens to be in some text
		}
		if score > bestScore {
			best, bestScore = delimiter, score
		}
	}
	return best
}

// regularDelimiter picks one without a header's help. A text seldom holds a tab,
// so one in the first line is enough; the others must part the first rows alike.
func regularDelimiter(head []byte) rune {
	if first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n")); bytes.ContainsRune(first, '\t') {
		return '\t'
	}
	for _, delimiter := range delimiters {
		if g, _ := parseDelimited(head, delimiter); len(g) > 0 && len(g[0].cells) > 1 && g.isRegular() {
			return delimiter
		}
	}
	return ','
}

// isRegular reports whether the first rows all have the same number of cells.
func (g grid) isRegular() bool {
	return !slices.ContainsFunc(g[:min(len(g), maxTitleRows)], func(row gridRow) bool { return len(row.cells) != len(g[0].cells) })
}

// parseDelimited returns the rows before an error too.
func parseDelimited(text []byte, delimiter rune) (grid, error) {
	if bytes.Count(text, []byte(string(delimiter))) > MaxCells {
		return nil, errTooManyCells
	}
	reader := newCSVReader(text, delimiter)
	var g grid
	for len(g) <= MaxRows {
		start := reader.InputOffset()
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return g, nil
		}
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			if delimiter == '\t' {
				return splitAtTabs(text)
			}
			if cells = withBareQuotes(text[start:reader.InputOffset()], delimiter); cells == nil || !errors.Is(err, csv.ErrBareQuote) {
				return g, fmt.Errorf(`line %d: a quote does not close at the end of its cell; write such a cell as "a ""quoted"" word"`, broken.StartLine)
			}
			g = g.with(broken.StartLine, cells)
			continue
		}
		if err != nil {
			return g, err
		}
		line, _ := reader.FieldPos(0)
		if delimiter == '\t' && slices.ContainsFunc(cells, joinsRows) && hasTabbedRows(text[start:reader.InputOffset()]) {
			return g, fmt.Errorf("line %d: a quote opens here and closes lines later, so this may be one row or several; save the table as CSV", line)
		}
		g = g.with(line, cells)
	}
	return nil, errTooManyRows
}

func newCSVReader(text []byte, delimiter rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = delimiter, -1, delimiter != '\t'
	return reader
}

// withBareQuotes reads one row that has a cell such as: a 5" nail. It returns nil
// if a quote stays open. Read that leniently, a whole file could lose rows to one.
func withBareQuotes(row []byte, delimiter rune) []string {
	reader := newCSVReader(slices.Concat(row, []byte("\nnext")), delimiter)
	reader.LazyQuotes = true
	if rows, err := reader.ReadAll(); err == nil && len(rows) == 2 {
		return rows[0]
	}
	return nil
}

// joinsRows reports whether a cell of TSV may be several rows, of which one
// happens to start with a quote and a later one to end with it.
func joinsRows(cell string) bool { return strings.Contains(cell, "\n") && strings.Contains(cell, "\t") }

// splitAtTabs reads the other kind of TSV, in which a quote is just a character.
func splitAtTabs(text []byte) (grid, error) {
	var g grid
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if g = g.with(number, strings.Split(string(line), "\t")); len(g) > MaxRows {
			return nil, errTooManyRows
		}
	}
	return g, nil
}
