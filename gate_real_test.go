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
	gateModels = flag.String("gate", strings.Join(realModels, ","), "the models to put through the accuracy gate")
)

// gateOutputs is what the gate compares. Exact precision's are stored, being slow.
type gateOutputs struct {
	Choices string  `json:"choices"` // a letter for each question
	F1      float64 `json:"f1"`

	// Canary is the first question's confidence. It moves with any change to the
	// prompt or the scoring, which would leave the rest out of date.
	Canary float64 `json:"canary"`
}

func runGate(t *testing.T, m *lory.Model, choices, passages []qa.Record) (o gateOutputs) {
	t.Helper()
	chosen := askAll(t, m, choices)
	o.Canary = chosen[0].Confidence
	for _, r := range chosen {
		o.Choices += string(rune('A' + *r.Choice))
	}
	for _, r := range askAll(t, m, passages) {
		o.F1 += 100 * metric.F1(r.Answer, []string{r.Expected.Answer}) / float64(len(passages))
	}
	return o
}

func exactOutputs(t *testing.T, name string, choices, passages []qa.Record) (o gateOutputs) {
	t.Helper()
	m := openModel(t, name, lory.Options{Precision: lory.Exact})
	file := filepath.Join("testdata", "reference", path.Base(name)+".exact.json")
	if *update {
		data, _ := json.Marshal(runGate(t, m, choices, passages))
		if err := os.WriteFile(file, append(data, '\n'), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &o)
	}
	if err != nil || len(o.Choices) != len(choices) || math.Abs(runGate(t, m, choices[:1], nil).Canary-o.Canary) > 1e-4 {
		t.Fatalf("%s is out of date: run with -update (%v)", file, err)
	}
	return o
}

func TestFastPassesTheAccuracyGate(t *testing.T) {
	choices := readData(t, "arc/ARC-Easy-Dev.jsonl.gz", "arc/ARC-Challenge-Dev.jsonl.gz",
		"openbookqa/dev.jsonl.gz", "commonsenseqa/dev_rand_split.jsonl.gz")
	passages := readData(t, "xquad/xquad.en.json.gz")
	for name := range strings.SplitSeq(*gateModels, ",") {
		t.Run(path.Base(name), func(t *testing.T) {
			exact := exactOutputs(t, name, choices, passages)
			fast := runGate(t, openModel(t, name, lory.Options{}), choices, passages)

			var agreement float64
			for i := range choices {
				if fast.Choices[i] == exact.Choices[i] {
					agreement += 100 / float64(len(choices))
				}
			}
			t.Logf("same option on %.2f%% of %d; XQuAD F1 %.2f, exact %.2f", agreement, len(choices), fast.F1, exact.F1)
			if agreement < 98 || math.Abs(fast.F1-exact.F1) > 0.5 {
				t.Error("want the same option on 98%, and F1 within 0.5")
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
