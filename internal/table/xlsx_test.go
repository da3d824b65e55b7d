package table

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
)

func addSheet(book *excelize.File, sheet string, rows ...[]any) {
	must(book.NewSheet(sheet))
	for i, row := range rows {
		must(0, book.SetSheetRow(sheet, must(excelize.CoordinatesToCellName(1, i+1)), &row))
	}
}

func saved(book *excelize.File) string { return must(book.WriteToBuffer()).String() }

func TestCellsAreAsShown(t *testing.T) {
	book := excelize.NewFile()
	tenth := 0.1
	addSheet(book, "Sheet1",
		[]any{"Spring quiz"},
		nil,
		[]any{"passage", "question", "value"},
		[]any{"Owls.", "whole", 1234567890123},
		[]any{nil, "sum", tenth + 0.2},
		[]any{nil, "truth", true},
		[]any{nil, "date", time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)},
		[]any{nil, "share", 0.5, "aside"},
	)
	must(0, book.MergeCell("Sheet1", "A1", "C1"))
	must(0, book.MergeCell("Sheet1", "A4", "A5"))
	must(0, book.SetCellStyle("Sheet1", "C7", "C7", must(book.NewStyle(&excelize.Style{NumFmt: 14}))))
	must(0, book.SetCellStyle("Sheet1", "C8", "C8", must(book.NewStyle(&excelize.Style{NumFmt: 9}))))
	want := []string{
		`4 {"passage":"Owls.","question":"whole","value":"1234567890123"}`,
		`5 {"passage":"Owls.","question":"sum","value":"0.3"}`,
		`6 {"question":"truth","value":"TRUE"}`,
		`7 {"question":"date","value":"2024-03-01"}`,
		`8 {"column 4":"aside","question":"share","value":"50%"}`,
	}
	got, err := readAll("in", saved(book), questions)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(diff, err)
	}
}

func TestChoosingASheet(t *testing.T) {
	book := excelize.NewFile()
	check := func(sheet, want string) {
		t.Helper()
		rows, err := readAll("in", saved(book), Options{IsKnown: questions.IsKnown, Sheet: sheet})
		if err != nil {
			rows = []string{err.Error()}
		}
		if len(rows) != 1 || !strings.Contains(rows[0], want) {
			t.Errorf("sheet %q gives %q, want %s", sheet, rows, want)
		}
	}
	addSheet(book, "Read me", []any{"Fill in the next sheet."})
	addSheet(book, "Spring", []any{"question"}, []any{"first"})
	addSheet(book, "Old", []any{"question"}, []any{"hidden"})
	must(0, book.SetSheetVisible("Old", false))
	check("", "first")

	addSheet(book, "Autumn", []any{"question"}, []any{"second"})
	check("", `which of the sheets ["Spring" "Autumn"] is the table? Say so with --sheet`)
	check("Autumn", "second")
	check("Winter", `there is no sheet "Winter"`)
}
