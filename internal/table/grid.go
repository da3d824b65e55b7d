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
func (g grid) header(options Options) (at int, known bool) {
	top := g[:min(len(g), maxTitleRows+1)]
	fullest := 0
	for _, row := range top {
		fullest = max(fullest, filled(row.cells))
	}
	hasKnown := func(row gridRow) bool { return slices.ContainsFunc(row.cells, options.knows) }
	if at := slices.IndexFunc(top, func(row gridRow) bool { return filled(row.cells) > 1 && hasKnown(row) }); at >= 0 {
		return at, true
	}
	if at := slices.IndexFunc(top, hasKnown); at >= 0 {
		return at, true
	}
	return slices.IndexFunc(top, func(row gridRow) bool { return 2*filled(row.cells) > fullest }), false
}

// addGrid makes a row of each line below the header. A row of delimited text
// with more cells than the header has had a cell split, so it is a fault.
func (t *Table) addGrid(g grid, options Options, delimiter rune) error {
	if len(g) == 0 {
		return nil
	}
	at, _ := g.header(options)
	header := g[at]
	if at > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("the header is line %d; what is above it is not read", header.line))
	}
	width := len(header.cells)
	if delimiter == 0 {
		for _, row := range g[at:] {
			width = max(width, len(row.cells))
		}
	}
	if err := checkShape(int64(len(g)), int64(width)); err != nil {
		return err
	}
	names := columnNames(header.cells, width)
	for i, name := range names {
		if slices.ContainsFunc(g[at:], func(row gridRow) bool { return i < len(row.cells) && row.cells[i] != "" }) {
			t.Columns = append(t.Columns, name)
		}
	}
	for _, row := range g[at+1:] {
		if slices.Equal(row.cells, header.cells) {
			continue // files joined with cat, or a header on each page
		}
		if err := t.add(row.named(names, delimiter)); err != nil {
			return err
		}
	}
	return nil
}

// columnNames gives each column a name of its own.
func columnNames(header []string, width int) []string {
	names := make([]string, width)
	copy(names, header)
	taken := make(map[string]bool)
	for i, name := range names {
		if name == "" {
			name = "column " + strconv.Itoa(i+1)
		}
		names[i] = name
		for n := 2; taken[names[i]]; n++ {
			names[i] = name + RepeatMark + strconv.Itoa(n)
		}
		taken[names[i]] = true
	}
	return names
}

func (r gridRow) named(names []string, delimiter rune) Row {
	if len(r.cells) > len(names) && filled(r.cells[len(names):]) > 0 {
		return Row{Line: r.line, Err: fmt.Errorf("has %d cells, but the header has %d; put quotes around a text that holds %q",
			len(r.cells), len(names), delimiter)}
	}
	object := make(map[string]string, len(r.cells))
	for i, cell := range r.cells {
		if cell != "" {
			object[names[i]] = cell
		}
	}
	row := Row{Line: r.line}
	row.Object, row.Err = marshal(object)
	return row
}
