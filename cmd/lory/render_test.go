package main

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/term"

	"github.com/lory-qa/lory/qa"
)

func TestFormatResult(t *testing.T) {
	for want, record := range map[string]qa.Record{
		"night\n":   {Values: qa.Values{Question: "When?", Answer: "night"}},
		"\n":        {Result: qa.Result{NoAnswer: true}},
		"un\nune\n": {Input: "a", Result: qa.Result{Output: "un", Alternatives: []qa.Alternative{{Output: "une"}}}},
		"Options: (A) x (B) y\nQuestion: Why?\n": {
			Values: qa.Values{Question: "Why?", Options: []string{"x", "y"}},
			Want:   []qa.Slot{qa.Options, qa.Question},
		},
		`\x1b[2J\a\r\u009b\u202e` + "é\t\uFFFD\n\n": {Values: qa.Values{Answer: "\x1b[2J\a\r\u009b\u202eé\t\x9b\r\n"}},
	} {
		if got := formatResult(record); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDraftEndsAsTheFinalText(t *testing.T) {
	const shown = "Answer: 東京\nExplanation: so" // 2 + 2 rows of 10 columns
	for final, want := range map[string]string{
		shown + "on\n": shown + "on\n",
		"other\n":      shown + "\x1b[A\x1b[A\x1b[A\r\x1b[J" + "other\n",
	} {
		var screen strings.Builder
		d := draft{out: &screen, labelled: true}
		d.add(qa.Answer, "東")
		d.add(qa.Answer, "京")
		d.add(qa.Explanation, "so")
		if err := d.finish(final, 10); err != nil || screen.String() != want {
			t.Errorf("got %q, %v; want %q", &screen, err, want)
		}
	}
}

func TestPromptFindsTheEndOfARequest(t *testing.T) {
	keys := "Why?\r" +
		"Q: When?\rA\r\r" +
		"\x1b[200~C: One.\r\rTwo.\r\x1b[201~Q\r\r" +
		strings.Repeat("a", maxTypedRunes+1) + "\r"
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{strings.NewReader(keys), io.Discard}, "")
	var got []string
	for {
		text, err := readLines(editor)
		if err != nil {
			if !errors.Is(err, errLongLine) {
				t.Errorf("error is %v, want %v", err, errLongLine)
			}
			break
		}
		got = append(got, text)
	}
	if diff := cmp.Diff([]string{"Why?", "Q: When?\nA\n", "C: One.\n\nTwo.\nQ\n"}, got); diff != "" {
		t.Error(diff)
	}
}
