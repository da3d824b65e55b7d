package table

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	_ "github.com/lory-qa/lory/internal/seeded"
)

var questions = Options{IsKnown: func(name string) bool { return name == "question" }}

// readAll describes each row as its line and its object, text or error.
func readAll(name, data string, options Options) ([]string, error) {
	table, err := Open(name, strings.NewReader(data), options)
	var rows []string
	for err == nil {
		var row Row
		if row, err = table.Next(); row.Err != nil {
			rows = append(rows, fmt.Sprint(row.Line, " ", row.Err))
		} else if err == nil {
			rows = append(rows, fmt.Sprintf("%d %s%s", row.Line, row.Object, row.Text))
		}
	}
	if errors.Is(err, io.EOF) {
		return rows, nil
	}
	return rows, err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func gzipped(text string) string {
	var data bytes.Buffer
	w := gzip.NewWriter(&data)
	must(io.WriteString(w, text))
	must(0, w.Close())
	return data.String()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "question,key\n\"Why, Zoë?\",a;b\nHow?,c\n"
	want := []map[string]string{{"question": "Why, Zoë?", "key": "a;b"}, {"question": "How?", "key": "c"}}
	for form, text := range map[string]string{
		"clean":              clean,
		"gzip":               gzipped(clean),
		"BOM and CRLF":       "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":             must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"semicolons":         "question;key\nWhy, Zoë?;\"a;b\"\nHow?;c",
		"tabs":               "question\tkey\nWhy, Zoë?\ta;b\nHow?\tc\n",
		"sep line":           "sep=:\r\nquestion:key\r\nWhy, Zoë?:a;b\r\nHow?:c\r\n",
		"titles":             "Quiz 3; spring\nSaved by,Ann\n\n" + clean,
		"blanks":             "\n,,,\n,question,,key\n,\"Why, Zoë?\",,a;b\n,,,\n\n,How?,,c\n",
		"spaces":             " question , key\n \"Why, Zoë?\", a;b \nHow? ,c\n",
		"trailing delimiter": "question,key\n\"Why, Zoë?\",a;b,\nHow?,c,,\n",
		"joined":             "question,key\n\"Why, Zoë?\",a;b\n\uFEFFquestion,key\nHow?,c\n",
		"JSON Lines":         `{"question":"Why, Zoë?","key":"a;b"}` + "\n\n" + `{"question":"How?","key":"c"}`,
		"JSON":               string(must(json.MarshalIndent(want, "", " "))),
		"JSON on one line":   string(must(json.Marshal(want))),
		"wrapped JSON":       string(must(json.Marshal(map[string]any{"tags": []string{"x"}, "items": want}))),
		"series of objects":  string(must(json.MarshalIndent(want[0], "", " "))) + string(must(json.MarshalIndent(want[1], "", " "))),
	} {
		for _, name := range []string{"standard input", "quiz.CSV"} {
			rows, err := readAll(name, text, questions)
			got := make([]map[string]string, len(rows))
			for i, row := range rows {
				_, object, _ := strings.Cut(row, " ")
				err = errors.Join(err, json.Unmarshal([]byte(object), &got[i]))
			}
			if err != nil || !cmp.Equal(got, want) {
				t.Errorf("%s as %s gives %q, %v", form, name, rows, err)
			}
		}
	}
}

func TestRowsAndTheirLines(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{"a.csv", "question,x\n\"two\nlines\",1\n\nshort\n", []string{`2 {"question":"two\nlines","x":"1"}`, `5 {"question":"short"}`}},
		{"a.csv", ",question,x,x\n0,q,1,2\n", []string{`2 {"column 1":"0","question":"q","x":"1","x~2":"2"}`}},
		{"a.csv", "Title\nfoo;bar\n1;2\n", []string{`3 {"bar":"2","foo":"1"}`}},
		{"a.csv", "question\nsalt; pepper?\n", []string{`2 {"question":"salt; pepper?"}`}},
		{"a.csv", "question,x\nA 5\" nail?,\"a,b\"\nq,\"c\"\n", []string{`2 {"question":"A 5\" nail?","x":"a,b"}`, `3 {"question":"q","x":"c"}`}},
		{"a.tsv", "question\tx\n\"Emma\" is by?\t\"\n", []string{`2 {"question":"\"Emma\" is by?","x":"\""}`}},
		{"a.csv", "question,x\nWhy, then?,1\n", []string{`2 has 3 cells, but the header has 2; put quotes around a text that holds ','`}},
		{"a.csv", "question,x\nWhy, then?,\nq,\n", []string{`2 has 3 cells, but the header has 2; put quotes around a text that holds ','`, `3 {"question":"q"}`}},
		{"a.json", "[\n{},\n\n 7]", []string{"2 {}", "4 " + errNotObject.Error()}},
		{"a.json", `[{},{"a":1}]`, []string{"1 {}", `2 {"a":1}`}},
		{"in", `{"question":"q","parts":[{"question":"r"}]}`, []string{`1 {"question":"q","parts":[{"question":"r"}]}`}},
		{"in", "[MASK] is blue\nOne more, question\nWhy?", []string{"1 [MASK] is blue", "2 One more, question", "3 Why?"}},
		{"in", "Who?\r\rWhy?\r{}\r\nHow?\r", []string{"1 Who?", "3 Why?", "4 {}", "5 How?"}},
		{"in", "{\"id\":\n{}", []string{`1 {"id":`, "2 {}"}},
		{"a.csv", "", nil},
	} {
		if got, err := readAll(c.name, c.text, questions); err != nil || !cmp.Equal(got, c.want) {
			t.Errorf("%q gives %q, %v; want %q", c.text, got, err, c.want)
		}
	}
}

func TestNoHeader(t *testing.T) {
	for text, want := range map[string][]string{
		"Good, cheap.\t1\n\"Bad\", dear.\t0\n": {`1 {"column 1":"Good, cheap.","column 2":"1"}`, `2 {"column 1":"\"Bad\", dear.","column 2":"0"}`},
		"question;a, b\nquestion;c\n":          {`1 {"column 1":"question","column 2":"a, b"}`, `2 {"column 1":"question","column 2":"c"}`},
		"Good, cheap.\nBad.\n": {
			`1 {"column 1":"Good","column 2":"cheap."}`, `2 has 1 cells, but the first row has 2; put quotes around a text that holds ','`,
		},
	} {
		if got, err := readAll("a.txt", text, Options{IsKnown: questions.IsKnown, NoHeader: true}); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestFilesThatAreRefused(t *testing.T) {
	zipped := gzipped("question\nWhy?\nHow?\n")
	for _, c := range []struct{ name, text, want string }{
		{"a.csv", "question,x\nq,1\n\"open,2\nq,3\n", "a.csv: line 3: a quote does not close"},
		{"a.csv", "question,x\n5\" nail,\"two\nlines\"\n", "a.csv: line 2: a quote does not close"},
		{"a.tsv", "question\tx\n\"Go on\t1\nnow\"\t0\n", "a.tsv: line 2: a quote opens here"},
		{"a.csv", "question\ncaf\xe9\n", "a.csv: line 2: invalid UTF-8"},
		{"a.csv", "question\nq\x00\n", "a.csv: line 2: holds a NUL byte"},
		{"a.csv", "question" + strings.Repeat(",x", MaxColumns), "limit of 2000 columns"},
		{"a.csv", "question\n" + strings.Repeat(",", MaxCells+1), "limit of 50000000 cells"},
		{"a.csv.gz", zipped[:len(zipped)-5], "unexpected EOF"},
		{"a.json", "[\n{},\n{\"a\" 1}]", "a.json: line 3: invalid JSON"},
		{"a.json", "// saved today\n[]", "a.json: line 1: invalid JSON"},
		{"in", "%PDF\x00", "not a text file"},
		{"in", "PK\x03\x04\x14\x00", "not an xlsx workbook"},
		{"in", "PAR1 and no more", "Parquet file is damaged"},
		{"in", "\xd0\xcf\x11\xe0", "save it as xlsx"},
	} {
		if _, err := readAll(c.name, c.text, questions); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.50q gives %v, want %s", c.text, err, c.want)
		}
	}
}

func TestHeaderThatArrivesLateIsNotText(t *testing.T) {
	pipe := io.MultiReader(strings.NewReader("My quiz\n"), strings.NewReader("question,key\n"))
	table := must(Open("in", pipe, questions))
	must(table.Next())
	if _, err := table.Next(); !errors.Is(err, errLateHeader) {
		t.Errorf("the header gives %v", err)
	}
}

func TestBudget(t *testing.T) {
	for want, budget := range map[error]Budget{errTooManyRows: {rows: MaxRows - 1}, errTooLarge: {bytes: MaxBytes - 2}} {
		row := Row{Object: []byte("{}")}
		if last, over := budget.Spend(row), budget.Spend(row); last != nil || !errors.Is(over, want) {
			t.Errorf("got %v and %v, want nil and %v", last, over, want)
		}
	}
}

func TestReadEndsAtABadRow(t *testing.T) {
	var got []string
	for row, err := range Read("in", strings.NewReader("{}\n[1]\n{}")) {
		got = append(got, fmt.Sprint(string(row.Object), " ", err))
	}
	if want := []string{"{} <nil>", " in: line 2: " + errNotObject.Error()}; !cmp.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrittenCellsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringMatching(`[a",;|é][a",;|\t\n é]{0,6}[a",;|é]`).Filter(func(cell string) bool { return !joinsRows(cell) })
		rows := rapid.SliceOfN(rapid.SliceOfN(cell, 2, 2), 1, 15).Draw(t, "rows")
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma = rapid.SampledFrom([]rune(delimiters)).Draw(t, "delimiter")
		must(0, w.WriteAll(append([][]string{{"question", "x"}}, rows...)))
		table := must(Open("in", strings.NewReader(text.String()), questions))
		for _, want := range rows {
			var got struct{ Question, X string }
			if row := must(table.Next()); json.Unmarshal(row.Object, &got) != nil || got.Question != want[0] || got.X != want[1] {
				t.Fatalf("%q reads back as %s, %v", want, row.Object, row.Err)
			}
		}
	})
}
