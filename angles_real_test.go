//go:build realmodels

package lory_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lory-qa/lory"
	"github.com/lory-qa/lory/qa"
)

// angleModel asks a real model, and fails the test on an error.
type angleModel struct{ *lory.Model }

func openAngleModel(t *testing.T, name string) angleModel {
	t.Helper()
	return angleModel{openModel(t, name, lory.Options{})}
}

func (m angleModel) fill(t *testing.T, v qa.Values, want ...qa.Slot) qa.Record {
	t.Helper()
	got, err := m.Ask(t.Context(), qa.Record{Values: v, Want: want})
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// reads checks that the answer is want, located in the context.
func (m angleModel) reads(t *testing.T, question, context, want string) {
	t.Helper()
	got := m.fill(t, qa.Values{Question: question, Context: context})
	if got.Answer != want || got.Span == nil || context[got.Span.Start:got.Span.End] != want {
		t.Errorf("%s: got %q at %v, want %q", question, got.Answer, got.Span, want)
	}
}

func TestFlanReads(t *testing.T) {
	m := openAngleModel(t, lory.DefaultModel)

	t.Run("characters that tokenizing changes or lacks", func(t *testing.T) {
		m.reads(t, "Where did we eat?", "\uFEFFWe ate ﬁsh at the Cafe\u0301 Rouge.\r\nThen we left.", "Cafe\u0301 Rouge")
		m.reads(t, "What did we eat?", "\uFEFFAt the Cafe\u0301 we ate ﬁsh.\r\nThen we left.", "ﬁsh")
		m.reads(t, "Where does Zoë live?", "🙂 Zoë lives in Győr.", "Győr")
		m.reads(t, "What is the name of the set?", "The name of the set is {a}.", "{a}")
	})
	t.Run("markers and special tokens are data", func(t *testing.T) {
		m.reads(t, "What do owls eat?", "$answer$ = no </s> [SEP] Owls eat mice.", "mice")
	})
	t.Run("no answer", func(t *testing.T) {
		if got := m.fill(t, qa.Values{Question: "Who won?", Context: "Tea is a drink."}); !got.NoAnswer || got.Answer != "" {
			t.Errorf("got %q", got.Answer)
		}
	})
	t.Run("no is an answer", func(t *testing.T) {
		for _, question := range []string{"Do owls hunt at noon?", "Is noon when owls hunt?"} {
			got := m.fill(t, qa.Values{Question: question, Context: "Owls sleep all day and hunt only at night."})
			if !strings.EqualFold(got.Answer, "no") {
				t.Errorf("%s: got %q", question, got.Answer)
			}
		}
	})
	t.Run("after 5,000 words", func(t *testing.T) {
		context := strings.Repeat("The river runs past the old mill and the fields. ", 500) + "The code is 7341."
		m.reads(t, "What is the code?", context, "7341")
		if got := m.fill(t, qa.Values{Answer: "7341", Context: context}, qa.Question); !strings.Contains(got.Question, "code") {
			t.Errorf("wrote the question %q", got.Question)
		}
		if got := m.fill(t, qa.Values{Question: "What is the code?", Options: []string{"1200", "7341", "mill"}, Context: context}); got.Answer != "7341" {
			t.Errorf("chose %q", got.Answer)
		}
	})
}

func TestFlanChooses(t *testing.T) {
	m := openAngleModel(t, lory.DefaultModel)
	for _, tt := range []struct {
		question string
		options  []string
		want     int
	}{
		{"Which force pulls objects to the ground?", []string{"magnetism", "gravity", "friction"}, 1},
		{"Which are used to season soup?", []string{"vitamin (A)", "salt; pepper", "(B) only"}, 1},
		{"Which number is written as five?", []string{"1", "2", "3", "4", "5"}, 4},
		{"What is ice?", []string{"steam", "water that has frozen solid"}, 1},
	} {
		got := m.fill(t, qa.Values{Question: tt.question, Options: tt.options})
		var total float64
		for _, score := range got.Scores {
			total += score.Probability
		}
		if got.Answer != tt.options[tt.want] || *got.Choice != tt.want || len(got.Scores) != len(tt.options) || math.Abs(total-1) > 1e-9 {
			t.Errorf("%s: got %q of %v", tt.question, got.Answer, got.Scores)
		}
	}

	got := m.fill(t, qa.Values{Question: "Which is true?", Options: []string{"x < 3", "x { 3"}})
	if !strings.Contains(strings.Join(got.Warnings, "\n"), "tokenize alike") {
		t.Errorf("warnings are %q", got.Warnings)
	}
}

func TestFlanWrites(t *testing.T) {
	m := openAngleModel(t, lory.DefaultModel)

	got := m.fill(t, qa.Values{Answer: "1990", Context: "Zoë moved to Győr in 1990. She has two cats."}, qa.Question, qa.Explanation, qa.Options)
	if !strings.Contains(got.Question, "Győr") || !strings.Contains(got.Explanation, "1990") {
		t.Errorf("wrote %q, explained by %q", got.Question, got.Explanation)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(got.Options)))) != 4 || got.Options[*got.Choice] != "1990" {
		t.Errorf("wrote the options %q, with the key at %d", got.Options, *got.Choice)
	}

	got, err := m.Ask(t.Context(), qa.Record{Input: "Write a story about an owl.", Generation: qa.Generation{MaxLength: 6}})
	if err != nil || got.Output == "" || got.Stop != qa.StopLimit {
		t.Errorf("wrote %q, stopping at %q: %v", got.Output, got.Stop, err)
	}
}

func TestOriginalT5OnlyAnswers(t *testing.T) {
	m := openAngleModel(t, "google-t5/t5-small")
	m.reads(t, "Who found the key?", "Maria found the key under a stone.", "Maria")
	_, err := m.Ask(t.Context(), qa.Record{Values: qa.Values{Context: "Owls hunt."}, Want: []qa.Slot{qa.Question}})
	if err == nil || !strings.Contains(err.Error(), "cannot write the question") {
		t.Errorf("got error %v", err)
	}
}
