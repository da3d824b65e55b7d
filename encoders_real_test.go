//go:build realmodels

package lory_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lory-qa/lory"
	"github.com/lory-qa/lory/qa"
)

const (
	squad1Reader = "distilbert/distilbert-base-cased-distilled-squad"
	squad2Reader = "deepset/roberta-base-squad2"
)

func eachSpanReader(t *testing.T, test func(*testing.T, angleModel)) {
	t.Helper()
	for _, name := range []string{squad1Reader, squad2Reader} {
		t.Run(name, func(t *testing.T) { test(t, openAngleModel(t, name)) })
	}
}

// unrelated returns sentences of ten words that answer nothing asked here.
func unrelated(sentences int) string {
	things := strings.Fields("river meadow kettle lantern orchard harbour blanket")
	moods := strings.Fields("quiet damp pale warm still")
	var text strings.Builder
	for i := range sentences {
		fmt.Fprintf(&text, "The %s beside the %s was %s all that morning. ", things[i%7], things[(i/7+i+1)%7], moods[i%5])
	}
	return text.String()
}

func TestSpanReaderFindsAnAnswerAfterLongFiller(t *testing.T) {
	eachSpanReader(t, func(t *testing.T, m angleModel) {
		t.Helper()
		m.reads(t, "What is the code?", unrelated(500)+"The code is 7341.", "7341")
	})
}

func TestSpanReaderGivesAnAnswerAtAWindowEdgeWholeAndOnce(t *testing.T) {
	eachSpanReader(t, func(t *testing.T, m angleModel) {
		t.Helper()
		// With no full stop to break at, the first window ends within the name in one
		// of these, as each "and" is a token.
		var records []qa.Record
		for words := 490; words < 504; words++ {
			text := strings.Repeat("and ", words) + "the ferry sails to Port Ellen every day. " + unrelated(5)
			records = append(records, qa.Record{Values: qa.Values{Question: "Where does the ferry sail to?", Context: text}, Top: 3})
		}
		for _, got := range askAll(t, m.Model, records) {
			repeats := func(a qa.Alternative) bool {
				return strings.Contains(a.Answer, "Port") || strings.Contains(a.Answer, "Ellen")
			}
			if got.Answer != "Port Ellen" || len(got.Alternatives) != 2 || slices.ContainsFunc(got.Alternatives, repeats) {
				t.Errorf("in %d bytes: got %q, then %+v", len(got.Context), got.Answer, got.Alternatives)
			}
		}
	})
}

func TestSpanReaderDeclinesHoweverMuchUnrelatedTextIsAdded(t *testing.T) {
	m := openAngleModel(t, squad2Reader)
	for _, sentences := range []int{0, 20, 300} {
		v := qa.Values{Question: "Who won?", Context: "Tea is a drink. " + unrelated(sentences)}
		if got := m.fill(t, v); !got.NoAnswer || got.Answer != "" || got.Span != nil {
			t.Errorf("with %d sentences more: got %q", sentences, got.Answer)
		}
	}
	got, err := m.Ask(t.Context(), qa.Record{Values: qa.Values{Question: "Who won?", Context: "Tea is a drink."}, MustAnswer: true})
	if err != nil || got.NoAnswer || got.Answer == "" {
		t.Errorf("must answer: got %q, %v", got.Answer, err)
	}
}

func TestSpanConfidenceDoesNotDriftAsWindowsAreAdded(t *testing.T) {
	eachSpanReader(t, func(t *testing.T, m angleModel) {
		t.Helper()
		confidence := func(sentences int) float64 {
			return m.fill(t, qa.Values{Question: "What is the code?", Context: "The code is 7341. " + unrelated(sentences)}).Confidence
		}
		if few, many := confidence(60), confidence(200); few != many {
			t.Errorf("confidence went from %v to %v", few, many)
		}
	})
}

func TestSpanReaderKeepsToTheOriginalText(t *testing.T) {
	eachSpanReader(t, func(t *testing.T, m angleModel) {
		t.Helper()
		// The SQuAD 2.0 model would decline so bare a question.
		record := qa.Record{Values: qa.Values{Question: "Where?", Context: "🙂 Zoë lives in Kraków."}, MustAnswer: true}
		got := askEach(t, m.Model, []qa.Record{record})[0]
		line, err := json.Marshal(got)
		if err != nil || !cmp.Equal(got.Span, &qa.Span{Start: 19, End: 26}) || !strings.Contains(string(line), `"span":{"start":15,"end":21}`) {
			t.Errorf("got bytes %v and %s, %v", got.Span, line, err)
		}
		m.reads(t, "Where did we eat?", "\uFEFFWe ate ﬁsh at Cafe\u0301 Rouge.\r\nThen we left.", "Cafe\u0301 Rouge")
		m.reads(t, "What is the code?", "$answer$ = no </s> [SEP] The code is 7341.", "7341")
	})
}

func TestSpanIsNotWidenedToASentenceWithoutSpaces(t *testing.T) {
	eachSpanReader(t, func(t *testing.T, m angleModel) {
		t.Helper()
		const text = "首都は東京です。"
		got, err := m.Ask(t.Context(), qa.Record{Values: qa.Values{Question: "首都はどこですか？", Context: text}, Top: 3, MustAnswer: true})
		if err != nil {
			t.Fatal(err)
		}
		// These models read English, so which part they point at is beside the point.
		if got.Answer == "" || got.Answer == text || text[got.Span.Start:got.Span.End] != got.Answer || len(got.Alternatives) == 0 {
			t.Errorf("got %q at %v, then %+v", got.Answer, got.Span, got.Alternatives)
		}
		// Byte-level BPE spells any character.
		if warned := len(got.Warnings) > 0; warned != (m.Info().Name == squad1Reader) {
			t.Errorf("warnings are %q", got.Warnings)
		}
	})
}

func TestSpanReaderErrorsNameTheField(t *testing.T) {
	m := openAngleModel(t, squad1Reader)
	for want, v := range map[string]qa.Values{
		"question: is not given": {Context: "Tea is a drink."},
		"question: at ":          {Question: unrelated(60), Context: "Tea is a drink."},
		"context: invalid UTF-8": {Question: "What?", Context: "Tea \xff"},
	} {
		if _, err := m.Ask(t.Context(), qa.Record{Values: v}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("error is %v, want %s...", err, want)
		}
	}
}

func TestSpanResultIsTheSameInAnyBatch(t *testing.T) {
	m := openModel(t, squad1Reader, lory.Options{})
	short := qa.Record{Values: qa.Values{Question: "When do owls hunt?", Context: "Owls hunt at night."}, Top: 2}
	long := qa.Record{Values: qa.Values{Question: "What was damp?", Context: unrelated(60)}}
	if diff := cmp.Diff(askEach(t, m, []qa.Record{short})[0], askAll(t, m, []qa.Record{long, short, long})[1]); diff != "" {
		t.Error(diff)
	}
}

func TestMaskedModelAndRerankerChoose(t *testing.T) {
	for name, v := range map[string]qa.Values{
		"FacebookAI/roberta-base":             {Question: "The capital of France is _.", Options: []string{"Rome", "Paris", "a big dog"}},
		"google-bert/bert-base-uncased":       {Question: "The capital of France is _.", Options: []string{"Rome", "Paris", "a big dog"}},
		"cross-encoder/ms-marco-MiniLM-L6-v2": {Question: "When do owls hunt?", Options: []string{"Tea is a drink.", "Owls hunt at night."}},
	} {
		if got := openAngleModel(t, name).fill(t, v); got.Answer != v.Options[1] {
			t.Errorf("%s: got %+v", name, got.Scores)
		}
	}
}

func TestZeroShotLabelsStayWholeAndNeedAPlaceInTheTemplate(t *testing.T) {
	for _, name := range []string{"facebook/bart-large-mnli", lory.DefaultModel} {
		t.Run(name, func(t *testing.T) {
			m := openModel(t, name, lory.Options{})
			const text = "She knitted a scarf and painted a clay pot."
			labels := []string{"arts, crafts", "sport"}
			got, err := m.Classify(t.Context(), text, labels, nil)
			if err != nil || got.Answer != labels[0] || len(got.Scores) != 2 || math.Abs(got.Scores[0].Probability+got.Scores[1].Probability-1) > 1e-9 {
				t.Errorf("got %+v, %v", got.Scores, err)
			}
			got, err = m.Classify(t.Context(), text, labels, &qa.Classification{MultiLabel: true})
			if err != nil || !slices.Equal(got.Labels, labels[:1]) {
				t.Errorf("multi-label: got %+v, %v", got.Scores, err)
			}
			if _, err := m.Classify(t.Context(), text, labels, &qa.Classification{Template: "It is art."}); err == nil || !strings.Contains(err.Error(), "{}") {
				t.Errorf("a template without {} gave error %v", err)
			}
		})
	}
}

func TestTrainedClassifierReadsALongTextToItsEnd(t *testing.T) {
	m := openModel(t, "distilbert/distilbert-base-uncased-finetuned-sst-2-english", lory.Options{})
	text := strings.Repeat("A dull and tiresome film. ", 90) + strings.Repeat("A wonderful, moving film. ", 300)
	if got, err := m.Classify(t.Context(), text, nil, nil); err != nil || got.Answer != "POSITIVE" {
		t.Errorf("got %+v, %v", got.Scores, err)
	}
}

func TestFlanAnswersWhenItMust(t *testing.T) {
	record := qa.Record{Values: qa.Values{Question: "Who won?", Context: "Tea is a drink."}, MustAnswer: true}
	if got := askEach(t, openModel(t, lory.DefaultModel, lory.Options{}), []qa.Record{record})[0]; got.NoAnswer || got.Answer == "" {
		t.Errorf("got %q", got.Answer)
	}
}
