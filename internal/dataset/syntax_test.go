package dataset

import (
	"strings"
	"testing"
)

func TestParseRequests(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{
			"C: Owls hunt\nat   night.\nq: When?\nA",
			`{"question":"When?","context":"Owls hunt at night.","want":["answer"],"given":["question","context"]}`,
		},
		{
			"M: A) x\r\nB) y\r\nE:\r\nQ:\r\nWhy: this?\r\na\r\n",
			`{"question":"Why: this?","options":["x","y"],"want":["explanation","answer"],"given":["options","question"]}`,
		},
		{"Why?\nX: (A) x (B) y", `{"question":"Why?","given":["question"],"candidates":["x","y"]}`},
		{"A cat has what?\nX: fur, mostly", `{"question":"A cat has what?","given":["question"],"candidates":["fur, mostly"]}`},
		{"C: One.\n\nTwo.\n\nQ", `{"context":"One. Two.","want":["question"],"given":["context"]}`},
		{
			"Q: One?\n\nC: c\nQ: Two?",
			`{"question":"One?","given":["question"]}{"question":"Two?","context":"c","given":["question","context"]}`,
		},
		{" \n", ""},
	} {
		records, err := ParseRequests(c.text)
		var got strings.Builder
		for _, record := range records {
			got.WriteString(marshal(t, record))
		}
		if err != nil || got.String() != c.want {
			t.Errorf("%q\ngives %s, %v\nwant  %s", c.text, &got, err, c.want)
		}
	}
}

func TestParseRequestsRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"Q: q\nZ: z":      `unknown letter "Z"`,
		"Q: q\nQ: r":      "Q appears twice",
		"Q: q\nM: x or y": "M: needs two or more labelled options",
		"Q: q\nA: a":      "nothing is asked for",
	} {
		if _, err := ParseRequests(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error is %v, want %s", text, err, want)
		}
	}
}
