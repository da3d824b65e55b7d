//go:build realmodels

package lory_test

import (
	"encoding/json"
	"flag"
	"math"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lory-qa/lory"
	"github.com/lory-qa/lory/internal/metric"
	"github.com/lory-qa/lory/qa"
)

var (
	update     = flag.Bool("update", false, "compute exact precision's outputs again, and store them")
	gateModels = flag.String("gate", strings.Join(slices.Concat(realModels, realEncoders), ","), "the models to put through the accuracy gate")
)

// realEncoders has every family that fast precision rounds, and a narrow model.
var realEncoders = []string{
	"google-bert/bert-base-uncased",
	"FacebookAI/roberta-base",
	"deepset/roberta-base-squad2",
	"FacebookAI/xlm-roberta-base",
	"distilbert/distilbert-base-cased-distilled-squad",
	"distilbert/distilbert-base-uncased-finetuned-sst-2-english",
	"cross-encoder/ms-marco-MiniLM-L6-v2",
	"facebook/bart-large-mnli",
}

// gateRecords returns what a model is gated on: a thousand or more choices, or
// XQuAD, or both.
func gateRecords(t *testing.T, info lory.Info) (choices, passages []qa.Record) {
	t.Helper()
	questions := []string{"arc/ARC-Easy-Dev.jsonl.gz", "arc/ARC-Challenge-Dev.jsonl.gz", "openbookqa/dev.jsonl.gz", "commonsenseqa/dev_rand_split.jsonl.gz"}
	const xquad, winogrande = "xquad/xquad.en.json.gz", "winogrande/dev.jsonl.gz"
	switch {
	case info.Kind == lory.TextToText:
		return readData(t, questions...), readData(t, xquad)
	case info.Kind == lory.SpanReader:
		return nil, readData(t, xquad)
	case len(info.Labels) == 1: // a reranker
		return readData(t, questions...), nil
	case info.Kind == lory.Classifier:
		return edited(readData(t, "sst/dev_fine_sent.csv.gz"), func(r *qa.Record) {
			r.Answer, r.Options, r.Classify = "", []string{"negative", "positive"}, new(qa.Classification)
			if len(info.Labels) == len(r.Options) {
				r.Options = nil // it has its own
			}
		}), nil
	case strings.Contains(info.Name, "/roberta-"):
		return readData(t, winogrande), nil // the hardest: its options differ by a word
	}
	// Masking costs the square of a text's length, so the others get short ones.
	cost := func(r qa.Record) (sum int) {
		for _, option := range r.Options {
			n := len(r.Question) + len(option)
			sum += n * n
		}
		return sum
	}
	choices = readData(t, append(questions, winogrande, "piqa/valid.jsonl.gz")...)
	slices.SortStableFunc(choices, func(a, b qa.Record) int { return cost(a) - cost(b) })
	return choices[:1000], nil
}

// gateOutputs is what the gate compares. Exact precision's are stored, being slow.
type gateOutputs struct {
	Choices string  `json:"choices,omitempty"` // a letter for each question
	F1      float64 `json:"f1,omitempty"`

	// Canary is the first question's confidence. It moves with any change to the
	// prompt or the scoring, which would leave the rest out of date.
	Canary float64 `json:"canary"`
}

func runGate(t *testing.T, m *lory.Model, choices, passages []qa.Record) (o gateOutputs) {
	t.Helper()
	for _, r := range askAll(t, m, choices) {
		o.Choices += string(rune('A' + *r.Choice))
	}
	for _, r := range askAll(t, m, passages) {
		o.F1 += 100 * metric.F1(r.Answer, []string{r.Expected.Answer}) / float64(len(passages))
	}
	return o
}

func exactOutputs(t *testing.T, m *lory.Model, choices, passages []qa.Record) (o gateOutputs) {
	t.Helper()
	file := filepath.Join("testdata", "reference", path.Base(m.Info().Name)+".exact.json")
	canary := askAll(t, m, slices.Concat(choices, passages)[:1])[0].Confidence
	if *update {
		o = runGate(t, m, choices, passages)
		o.Canary = canary
		data, _ := json.Marshal(o)
		if err := os.WriteFile(file, append(data, '\n'), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &o)
	}
	if err != nil || len(o.Choices) != len(choices) || math.Abs(canary-o.Canary) > 1e-4 {
		t.Fatalf("%s is out of date: run with -update (%v)", file, err)
	}
	return o
}

func TestFastPassesTheAccuracyGate(t *testing.T) {
	for name := range strings.SplitSeq(*gateModels, ",") {
		t.Run(path.Base(name), func(t *testing.T) {
			m := openModel(t, name, lory.Options{Precision: lory.Exact})
			choices, passages := gateRecords(t, m.Info())
			exact := exactOutputs(t, m, choices, passages)
			fast := runGate(t, openModel(t, name, lory.Options{}), choices, passages)

			same := 0
			for i := range choices {
				if fast.Choices[i] == exact.Choices[i] {
					same++
				}
			}
			t.Logf("same choice on %d of %d; XQuAD F1 %.2f, exact %.2f", same, len(choices), fast.F1, exact.F1)
			if 100*same < 98*len(choices) || math.Abs(fast.F1-exact.F1) > 0.5 {
				t.Error("want the same choice on 98%, and F1 within 0.5")
			}
		})
	}
}

func TestRealResultsAreTheSameAloneAndBatched(t *testing.T) {
	choices := spread(readData(t, "arc/ARC-Easy-Dev.jsonl.gz"), 8)
	passages := spread(readData(t, "xquad/xquad.en.json.gz"), 8)
	records := slices.Concat(choices, passages,
		edited(choices, func(r *qa.Record) { r.Options, r.Generation.DoSample = nil, true }),
		edited(passages[:4], func(r *qa.Record) { r.Want, r.Generation.NumBeams = []qa.Slot{qa.Question}, 4 }),
	)
	for _, precision := range []lory.Precision{lory.Fast, lory.Exact} {
		m := openModel(t, lory.DefaultModel, lory.Options{Precision: precision})
		alone := askEach(t, m, records)
		for i, batched := range askAll(t, m, records) {
			if !reflect.DeepEqual(batched, alone[i]) {
				t.Errorf("%s, record %d:\nbatched %+v\nalone   %+v", precision, i, batched.Result, alone[i].Result)
			}
		}
	}
}
