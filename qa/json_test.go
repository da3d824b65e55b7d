package qa_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	_ "github.com/lory-qa/lory/internal/seeded"
	"github.com/lory-qa/lory/qa"
)

func marshal(t rapid.TB, record qa.Record) string {
	data, err := record.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestMarshal(t *testing.T) {
	for want, record := range map[string]qa.Record{
		`{}`:                       {},
		`{"question":"a < b & c"}`: {Values: qa.Values{Question: "a < b & c"}},
		`{"answer":"","confidence":0,"no_answer":true}`:           {Result: qa.Result{NoAnswer: true}},
		`{"input":"x","output":"","confidence":0,"stop":"limit"}`: {Input: "x", Result: qa.Result{Stop: qa.StopLimit}},
		`{"id":"1","error":"bad"}`:                                {ID: "1", Result: qa.Result{Error: "bad"}},
		`{"id":"renamed"}`:                                        {ID: "renamed", Extra: map[string]json.RawMessage{"id": []byte("7")}},
		`{"answer":"Kraków","context":"🙂 Zoë lives in Kraków.","confidence":0.5,"span":{"start":15,"end":21}}`: {
			Values: qa.Values{Answer: "Kraków", Context: "🙂 Zoë lives in Kraków."},
			Result: qa.Result{Confidence: 0.5, Span: &qa.Span{Start: 19, End: 26}},
		},
		`{"context":"é, è","alternatives":[{"answer":"è","confidence":0,"span":{"start":3,"end":4}}]}`: {
			Values: qa.Values{Context: "é, è"},
			Result: qa.Result{Alternatives: []qa.Alternative{{Values: qa.Values{Answer: "è"}, Span: &qa.Span{Start: 4, End: 6}}}},
		},
	} {
		if got := marshal(t, record); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	if data, err := (qa.Record{Result: qa.Result{Span: &qa.Span{End: 1}}}).MarshalJSON(); err == nil {
		t.Errorf("a span outside the context gave %s", data)
	}
}

// Each case is read, then written back. An empty out is the same as in.
func TestUnmarshal(t *testing.T) {
	for _, c := range []struct{ in, out, err string }{
		{in: `{"id":12345678901234567890,"question":"q","big":1e400,"meta":{"z":1.10,"a":"<\u00e9>"}}`},
		{in: `{"id":"7","generation":{"top_k":0,"length_penalty":0,"seed":18446744073709551615}}`},
		{in: `{"id":null,"question":"q","options":null,"generation":null}`, out: `{"question":"q"}`},
		{in: `{"Question":"q","Error":"mine"}`, out: `{"question":"q","Error":"mine"}`},
		{in: `{"choice":"B","confidence":"high","scores":[1],"span":{"start":0,"end":9},"stop":{},"error":4}`, out: `{}`},
		{in: `{"context":"é, è","top":2,"must_answer":true,"alternatives":[{"confidence":0,"span":{"start":3,"end":4}}]}`},
		{in: `{"classify":{}}`},
		{in: `{"classify":{"multilabel":true}}`, err: `classify: unknown field "multilabel"`},
		{in: `{"id":"1","context":"c","question":42}`, err: "question: needs a string, found number"},
		{in: `{"options":"x, y"}`, err: "options: needs a list of strings, found string"},
		{in: `{"options":["x",2]}`, err: "options: needs a string, found number"},
		{in: `{"id":[1]}`, err: "id: needs a string, found array"},
		{in: `{"expected":"x"}`, err: "expected: needs an object, found string"},
		{in: `{"generation":{"num_beam":4}}`, err: `generation: unknown field "num_beam"`},
		{in: `{"generation":{"num_beams":1.5}}`, err: "generation: num_beams needs a whole number, found number 1.5"},
		{in: `{"generation":{"temperature":0}}`, err: "generation: temperature must be above 0"},
		{in: "{\"context\":\"caf\xe9\"}", out: "{\"context\":\"caf\uFFFD\"}", err: "context: invalid UTF-8; save the text as UTF-8"},
		{in: `[]`, out: `{}`, err: "a record needs an object, found array"},
	} {
		var record qa.Record
		message := ""
		if err := json.Unmarshal([]byte(c.in), &record); err != nil {
			message = err.Error()
		}
		if message != c.err {
			t.Errorf("%s: error is %q, want %q", c.in, message, c.err)
		}
		if c.out == "" {
			c.out = c.in
		}
		if got := marshal(t, record); got != c.out {
			t.Errorf("got  %s\nwant %s", got, c.out)
		}
	}
}

func TestResultsSurviveJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String()
		before, answer := text.Draw(t, "before"), text.Draw(t, "answer")
		want := qa.Record{
			ID: text.Draw(t, "id"),
			Values: qa.Values{
				Options: rapid.SliceOf(text).Draw(t, "options"),
				Answer:  answer,
				Context: before + answer + text.Draw(t, "after"),
			},
			Expected: qa.Values{Answer: text.Draw(t, "key")},
			Result: qa.Result{
				Choice:       new(0),
				Confidence:   rapid.Float64Range(0, 1).Draw(t, "confidence"),
				Span:         &qa.Span{Start: len(before), End: len(before) + len(answer)},
				Alternatives: []qa.Alternative{{Values: qa.Values{Answer: before}, Stop: qa.StopEnd}},
			},
		}
		var got qa.Record
		if err := json.Unmarshal([]byte(marshal(t, want)), &got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Fatal(diff)
		}
	})
}
