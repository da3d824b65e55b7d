package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxTitleRows is how many rows that are not blank may stand above a header.
const maxTitleRows = 10

// RepeatMark parts the name of a repeated column from its count: the second
// column headed "Option" is named "Option~2".
const RepeatMark = "~"

// A grid is the rows of a sheet or delimited text that are not blank.
type grid []gridRow

type gridRow struct {
	line  int
	cells []string // without surrounding space
}

// with returns g and one more row, unless that is blank.
func (g grid) with(line int, cells []string) grid {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.TrimPrefix(cell, "\uFEFF"))
	}
	if filled(cells) == 0 {
		return g
	}
	return append(g, gridRow{line, cells})
}

func filled(cells []string) int {
	n := 0
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// header finds the header below any titles, and reports whether it has a known
// name. A title fills few cells, so failing such a name the header is the first
// row over half as full as the fullest.
// It is at -1 if there is none.
func (g grid) header(options Options) (at int, known bool) {
	if options.NoHeader {
		return -1, false
	}
	top := g[:min(len(g), maxTitleRows+1)]
	fullest := 0
	for _, row := range top {
		fullest = max(fullest, filled(row.cells))
	}
	for _, least := range []int{2, 1} { // a title may be a known name alone
		for at, row := range top {
			n := filled(row.cells)
			if n < least || !slices.ContainsFunc(row.cells, options.knows) {
				continue
			}
			// Right below a row as full, one known word is more likely data.
			followsData := at > 0 && n > 1 && top[at-1].line == row.line-1 && filled(top[at-1].cells) >= n
			if !followsData || slices.ContainsFunc(row.cells, options.expects) {
				return at, true
			}
		}
	}
	return slices.IndexFunc(top, func(row gridRow) bool { return 2*filled(row.cells) > fullest }), false
}

// addGrid makes a row of each line below the header. A sheet has no delimiter.
func (t *Table) addGrid(g grid, options Options, delimiter rune) error {
	if len(g) == 0 {
		return nil
	}
	at, _ := g.header(options)
	header, body := make([]string, len(g[0].cells)), g[at+1:]
	if at >= 0 {
		header, g = g[at].cells, g[at:]
	}
	if at > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("the header is line %d; what is above it is not read", g[0].line))
	}
	width := len(header)
	if delimiter == 0 {
		for _, row := range g {
			width = max(width, len(row.cells))
		}
	}
	if err := checkShape(int64(len(g)), int64(width)); err != nil {
		return err
	}
	names := columnNames(header, width)
	for i, name := range names {
		if slices.ContainsFunc(g, func(row gridRow) bool { return i < len(row.cells) && row.cells[i] != "" }) {
			t.Columns = append(t.Columns, name)
		}
	}
	t.noteFillers(body)
	// A cell that a delimiter has split pushes the others along. Blank cells beyond
	// the header are only a sign of that if the last column is sometimes blank.
	endsBlank := slices.ContainsFunc(body, func(row gridRow) bool { return len(row.cells) == width && row.cells[width-1] == "" })
	for i, source := range body {
		body[i].cells = nil // or the table would be held twice
		row := Row{Line: source.line}
		switch cells := source.cells; {
		case slices.Equal(cells, header):
			continue // files joined with cat, or a header on each page
		case options.NoHeader && delimiter != 0 && len(cells) != width:
			row.Err = fmt.Errorf("has %d cells, but the first row has %d; put quotes around a text that holds %q", len(cells), width, delimiter)
		case len(cells) > width && (endsBlank || filled(cells[width:]) > 0):
			row.Err = fmt.Errorf("has %d cells, but the header has %d; put quotes around a text that holds %q", len(cells), width, delimiter)
		default:
			row.Object, row.Err = marshal(byName(names, cells))
		}
		if err := t.add(row); err != nil {
			return err
		}
	}
	return nil
}

// fillers are what R and spreadsheets write in a cell that has no value.
var fillers = []string{"NA", "#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#ERROR!"}

// noteFillers points out the first, which may also be meant as it stands.
func (t *Table) noteFillers(body grid) {
	for _, row := range body {
		if at := slices.IndexFunc(row.cells, func(cell string) bool { return slices.Contains(fillers, cell) }); at >= 0 {
			t.Notes = append(t.Notes, fmt.Sprintf("line %d: %q is read as a text, there and below; if it means no value, empty such cells", row.line, row.cells[at]))
			return
		}
	}
}

// PlaceName is the name of a column without a header, by its place from 1.
func PlaceName(place int) string { return "column " + strconv.Itoa(place) }

// columnNames gives each column a name of its own.
func columnNames(header []string, width int) []string {
	names := make([]string, width)
	copy(names, header)
	taken := make(map[string]bool)
	for i, name := range names {
		if name == "" {
			name = PlaceName(i + 1)
		}
		names[i] = name
		for n := 2; taken[names[i]]; n++ {
			names[i] = name + RepeatMark + strconv.Itoa(n)
		}
		taken[names[i]] = true
	}
	return names
}

func byName(names, cells []string) map[string]string {
	object := make(map[string]string, len(cells))
	for i, cell := range cells {
		if cell != "" {
			object[names[i]] = cell
		}
	}
	return object
}
