package dataset

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/lory-qa/lory/internal/table"
	"github.com/lory-qa/lory/qa"
)

func marshal(t *testing.T, record qa.Record) string {
	t.Helper()
	line, err := MarshalLine(record)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSuffix(string(line), "\n")
}

// readAll describes each entry as its line number, record and any error.
func readAll(t *testing.T, layout Layout, input io.Reader) ([]string, error) {
	t.Helper()
	var entries []string
	for reader := NewReader("in", input, layout); ; {
		entry, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return entries, nil
		}
		if err != nil {
			return entries, err
		}
		description := fmt.Sprint(entry.Line, " ", marshal(t, entry.Record))
		if entry.Err != nil {
			description += " " + entry.Err.Error()
		}
		entries = append(entries, description)
	}
}

func TestEncodingsAndLineEnds(t *testing.T) {
	const plain = "{\"question\":\"Zoë?\"}\n \n{\"question\":\"🙂\"}"
	windows := strings.ReplaceAll(plain, "\n", "\r\n") + "\r\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	want := []string{`1 {"question":"Zoë?"}`, `3 {"question":"🙂"}`}
	for _, input := range []string{plain, windows, utf16, strings.ReplaceAll(plain, "{", "\uFEFF{")} {
		if got, err := readAll(t, Layout{}, strings.NewReader(input)); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%q gives %q, %v", input, got, err)
		}
	}
	if got, err := ReadText(strings.NewReader(utf16)); err != nil || got != windows {
		t.Errorf("ReadText gives %q, %v", got, err)
	}
}

func TestLines(t *testing.T) {
	for _, c := range []struct{ line, want string }{
		{
			`{"mcoptions":"(A) x (B) y","question":"q","angle":[["question","mcoptions"],["answer"]]}`,
			`{"id":"line-2","question":"q","options":["x","y"],"want":["answer"],"given":["options","question"]}`,
		},
		{
			`{"id":5,"question":"q","angle":"Q->A","explicit_outputs":["x","y"],"mcoptions":null}`,
			`{"id":5,"question":"q","want":["answer"],"given":["question"],"candidates":["x","y"]}`,
		},
		{`{"input":"raw"}`, `{"input":"raw"}`},
		{`$answer$ ; $question$ = Why?`, `{"id":"line-2","input":"$answer$ ; $question$ = Why?"}`},
		{`[MASK] is blue`, `{"id":"line-2","input":"[MASK] is blue"}`},
		{`"Hamlet" was written by`, `{"id":"line-2","input":"\"Hamlet\" was written by"}`},
		{`{"id":7,"question":"cut sh`, `{"id":7} invalid JSON`},
		{`{'question': 'q'}`, `{"id":"line-2"} invalid JSON`},
		{`ion":"q","context":"c"}`, `{"id":"line-2"} invalid JSON`},
		{`"at night",`, `{"id":"line-2"} invalid JSON`},
		{`[{"question":"q"}]`, `{"id":"line-2"} a record is a JSON object`},
		{"```jsonl", `{"id":"line-2"} a comment or code fence`},
		{`// exported today`, `{"id":"line-2"} a comment or code fence`},
		{`#1 gas?`, `{"id":"line-2","input":"#1 gas?"}`},
		{`null`, `{"id":"line-2"} a record is a JSON object`},
		{`{"id":"a","question":1}`, `{"id":"a","question":1} question: needs a string`},
		{`{"id":"a","mcoptions":"x or y"}`, `{"id":"a","mcoptions":"x or y"} mcoptions: needs two or more`},
		{`{"id":"a","angle":[["question"]]}`, `{"id":"a","angle":[["question"]]} angle: needs`},
		{`{"id":"a","angle":[["q"],["a"]]}`, `{"id":"a","angle":[["q"],["a"]]} angle: unknown slot "q"`},
		{`{"id":"a","want":["answer"],"angle":"Q->A"}`, `{"id":"a","want":["answer"],"angle":"Q->A"} angle: cannot be combined`},
	} {
		got, err := readAll(t, Layout{}, strings.NewReader("{}\n"+c.line+"\n{}"))
		if err != nil || len(got) != 3 || !strings.HasPrefix(got[1], "2 "+c.want) {
			t.Errorf("%s\ngives %q, %v\nwant %s", c.line, got, err, c.want)
		}
	}
}

func TestRowsOfTables(t *testing.T) {
	texts := Layout{Texts: true}
	for _, c := range []struct {
		layout Layout
		text   string
		want   []string
	}{
		{Layout{}, "context,answer,want\nc,a,\"question, explanation\"", []string{`2 {"answer":"a","context":"c","want":["question","explanation"]}`}},
		{Layout{}, "Q,A\nWhy?,so", []string{`2 {"question":"Why?","answer":"so","A":"so"}`}},
		{Layout{}, "question,A,B,key\nq,x,y,A\nq,x,y,B\nr,,,open\ns,x,y,?", []string{
			`2 {"question":"q","options":["x","y"],"answer":"x","key":"A"}`,
			`3 {"question":"q","options":["x","y"],"answer":"y","key":"B"}`,
			`4 {"question":"r","answer":"open","key":"open"}`,
			`5 {"question":"s","options":["x","y"],"answer":"?","key":"?"} answer: "?" names none of the options, read as an option's letter or label`,
		}},
		{layoutOf(t, "question=ask", "context=about"), `{"ask":7,"about":"c","question":"q"}` + "\n" + `{"ask":"r"}`, []string{
			`1 {"question":"7","context":"c","unused_question":"q"}`, `2 {"question":"r"}`,
		}},
		{texts, "# 1 film\n42", []string{`1 {"id":"line-1","context":"# 1 film"}`, `2 {"id":"line-2","context":"42"}`}},
		{texts, "question,label\nWhy?,reason", []string{`2 {"answer":"reason","context":"Why?","label":"reason"}`}},
		{texts, "text,labels\nt,a b", []string{`2 {"context":"t","unused_labels":"a b"}`}},
		{Layout{}, `{"question":"q","choices":["x","y"],"label":"B"}`, []string{`1 {"question":"q","options":["x","y"],"answer":"y","label":"B"}`}},
		{texts, `{"tweet":"Fine."}`, []string{`1 {"context":"Fine."}`}},
	} {
		got, err := readAll(t, c.layout, strings.NewReader(c.text))
		if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
			t.Error(diff, err)
		}
	}
}

func TestRecordsKeepFieldsNamedLikeColumns(t *testing.T) {
	const remarks = `"a":1,"b":2,"idx":3,"label":"hard","prompt":"p","reasoning":"r","source":"web","text":"t","topic":"birds"}`
	for start, layout := range map[string]Layout{
		`{"question":"q",`:                     {},
		`{"question":"q","options":["x","y"],`: {},
		`{"context":"c","want":["question"],`:  {},
		`{"input":"i",`:                        {},
		`{"context":"c",`:                      {Texts: true},
	} {
		if got, err := readAll(t, layout, strings.NewReader(start+remarks)); err != nil || !cmp.Equal(got, []string{"1 " + start + remarks}) {
			t.Errorf("%s gives %q, %v", start, got, err)
		}
	}
}

func TestNoTextIsTakenForAHeaderOrKeepsItsLabel(t *testing.T) {
	for name, text := range map[string]string{"a.csv": "Fine.\nDull.", "a.txt": "Fine.\t1\nDull.\t0"} {
		if _, err := NewReader(name, strings.NewReader(text), Layout{Texts: true}).Read(); err == nil || !strings.Contains(err.Error(), "--no-header") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestPipeIsNotReadAhead(t *testing.T) {
	for _, line := range []string{`{"question":"q","options":["1","2"],"answer":"1"}`, `{"prompt":"q","target":"a"}`, "Why?", "{}"} {
		counted := &readCounter{Reader: strings.NewReader(line + "\n")}
		if _, err := NewReader("in", counted, Layout{}).Read(); err != nil || counted.reads > 1 {
			t.Errorf("%s takes %d reads, with the error %v", line, counted.reads, err)
		}
	}
}

type readCounter struct {
	io.Reader
	reads int
}

func (r *readCounter) Read(p []byte) (int, error) {
	r.reads++
	return r.Reader.Read(p)
}

func TestLongLineIsSkipped(t *testing.T) {
	got, err := readAll(t, Layout{}, strings.NewReader(strings.Repeat("a", table.MaxLineBytes+1)+"\n{}"))
	want := []string{`1 {"id":"line-1"} the line is over the limit of 67108864 bytes`, "2 {}"}
	if err != nil || !cmp.Equal(got, want) {
		t.Errorf("got %.100q, %v", got, err)
	}
}

func TestReadTextRefuses(t *testing.T) {
	for want, text := range map[string]string{
		"line 2: invalid UTF-8": "tea\ncaf\xe9",
		"not a text file":       "%PDF\x00",
		"over the limit":        strings.Repeat("a", qa.MaxTextBytes+1),
	} {
		if _, err := ReadText(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error is %v, want %s", err, want)
		}
	}
}

func TestMarshalLineEscapesControls(t *testing.T) {
	got := marshal(t, qa.Record{Input: "é<\x1b\x7f\u009b\u202e"})
	if want := `{"input":"é<\u001b\u007f\u009b\u202e"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
