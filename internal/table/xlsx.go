package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/xuri/excelize/v2"
)

// readWorkbook reads one sheet of an xlsx file. Each cell is the text that a
// spreadsheet shows for it, as it would be in CSV saved from there.
func (t *Table) readWorkbook(data []byte, options Options) error {
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		UnzipSizeLimit:    MaxBytes,
		UnzipXMLSizeLimit: MaxBytes,     // or large parts would go to temporary files
		ShortDatePattern:  "yyyy-mm-dd", // for dates that follow the viewer's locale
	})
	if err != nil {
		return fmt.Errorf("this is not an xlsx workbook that can be read: %w", err)
	}
	defer book.Close()
	sheet, err := chooseSheet(book, options)
	if err != nil {
		return err
	}
	if book.SheetCount > 1 {
		t.Notes = append(t.Notes, fmt.Sprintf("the sheet is %q; --sheet picks another", sheet))
	}
	g, err := readSheet(book, sheet, MaxRows)
	if err == nil {
		err = fillMerged(book, sheet, g, options)
	}
	if err != nil {
		return fmt.Errorf("sheet %q: %w", sheet, err)
	}
	return t.addGrid(g, options, 0)
}

// chooseSheet finds the one visible sheet with a known header or, failing any,
// the one with something in it.
func chooseSheet(book *excelize.File, options Options) (string, error) {
	sheets := book.GetSheetList()
	switch {
	case len(sheets) == 0:
		return "", errors.New("this zip file is not an xlsx workbook; save it as one, or unpack it")
	case slices.Contains(sheets, options.Sheet):
		return options.Sheet, nil
	case options.Sheet != "":
		return "", fmt.Errorf("there is no sheet %q, only %q", options.Sheet, sheets)
	}
	var known, others []string
	for _, sheet := range sheets {
		top, err := readSheet(book, sheet, maxTitleRows)
		if err != nil {
			return "", fmt.Errorf("sheet %q: %w", sheet, err)
		}
		if visible, _ := book.GetSheetVisible(sheet); !visible || len(top) == 0 {
			continue
		}
		if _, ok := top.header(options); ok {
			known = append(known, sheet)
		} else {
			others = append(others, sheet)
		}
	}
	if len(known) == 0 {
		known = others
	}
	if len(known) > 1 {
		return "", fmt.Errorf("which of the sheets %q is the table? Say so with --sheet NAME", known)
	}
	return append(known, sheets...)[0], nil
}

// readSheet stops once it has more than most rows.
func readSheet(book *excelize.File, sheet string, most int) (grid, error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var g grid
	for line := 1; len(g) <= most && rows.Next(); line++ {
		cells, err := rows.Columns()
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		g = g.with(line, cells)
		if err := checkShape(int64(len(g)), int64(len(cells))); err != nil {
			return nil, err
		}
	}
	return g, rows.Error()
}

// fillMerged copies a cell that is merged down several rows of data, such as a
// passage beside its questions, into each of them.
func fillMerged(book *excelize.File, sheet string, g grid, options Options) error {
	merged, err := book.GetMergeCells(sheet, true)
	if err != nil {
		return err
	}
	header, _ := g.header(options)
	for _, area := range merged {
		column, first, firstErr := excelize.CellNameToCoordinates(area.GetStartAxis())
		_, last, lastErr := excelize.CellNameToCoordinates(area.GetEndAxis())
		if err := errors.Join(firstErr, lastErr); err != nil {
			return err
		}
		top, found := slices.BinarySearchFunc(g, first, func(row gridRow, line int) int { return row.line - line })
		if !found || top <= header || column > len(g[top].cells) {
			continue
		}
		for i := top + 1; i < len(g) && g[i].line <= last; i++ {
			g[i].cells = append(g[i].cells, make([]string, max(0, column-len(g[i].cells)))...)
			g[i].cells[column-1] = g[top].cells[column-1]
		}
	}
	return nil
}
