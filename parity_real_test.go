//go:build realmodels

package lory_test

import (
	"encoding/json"
	"math"
	"os"
	"path"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/internal/load"
	"github.com/lory-qa/lory/internal/tokenizer"
	"github.com/lory-qa/lory/qa"
)

// transformersOutput is what bench/reference/real_t5.py stores for a question.
type transformersOutput struct {
	ID, Greedy, Beam4 string
	Tokens            []int32 // of Greedy
	LogProbs          []float32
}

func readTransformersOutputs(t *testing.T, model string) map[string]transformersOutput {
	t.Helper()
	f, err := os.Open(filepath.Join("testdata", "reference", path.Base(model)+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	outputs := make(map[string]transformersOutput)
	for lines := json.NewDecoder(f); lines.More(); {
		var o transformersOutput
		if err := lines.Decode(&o); err != nil {
			t.Fatal(err)
		}
		outputs[o.ID] = o
	}
	return outputs
}

// parity is how one question's outputs compare with Transformers'.
type parity struct {
	sameGreedy, sameBeam bool
	logProbError         float64 // the largest, of any token or of their sum
}

func compare(t *testing.T, m *load.Model, question string, want transformersOutput) (p parity, err error) {
	t.Helper()
	const end = 1
	input := append(tokenizer.IDs(m.Tokenizer.EncodeRaw(question)), end)
	same := func(beams int, text string) bool {
		got, searchErr := m.Scheduler.Generate(t.Context(), decode.Request{Input: input, Generation: qa.Generation{NumBeams: beams}})
		return searchErr == nil && m.Tokenizer.Decode(got[0].Tokens) == text
	}
	p.sameGreedy, p.sameBeam = same(1, want.Greedy), same(4, want.Beam4)

	scored, err := m.Scheduler.Score(t.Context(), input, [][]int32{want.Tokens})
	if err != nil {
		return p, err
	}
	p.logProbError = math.Abs(scored[0].LogProb() - decode.Sequence{LogProbs: want.LogProbs}.LogProb())
	for i, logProb := range want.LogProbs {
		p.logProbError = max(p.logProbError, math.Abs(float64(scored[0].LogProbs[i]-logProb)))
	}
	return p, nil
}

func TestExactMatchesTransformersOnChallenge300(t *testing.T) {
	questions := readData(t, "challenge300/challenge300-probes-v1.jsonl.gz")
	for _, name := range realModels {
		t.Run(path.Base(name), func(t *testing.T) {
			m, err := load.Open(t.Context(), name, load.Options{Exact: true})
			if err != nil {
				t.Fatal(err)
			}
			defer m.Close()

			want, results := readTransformersOutputs(t, name), make([]parity, len(questions))
			var all errgroup.Group
			for i, q := range questions {
				all.Go(func() (err error) {
					results[i], err = compare(t, m, q.Question, want[q.ID])
					return err
				})
			}
			if err := all.Wait(); err != nil {
				t.Fatal(err)
			}

			greedy := count(results, func(p parity) bool { return p.sameGreedy })
			beam := count(results, func(p parity) bool { return p.sameBeam })
			var worst float64
			for _, p := range results {
				worst = max(worst, p.logProbError)
			}
			t.Logf("of %d: greedy %d, beam %d; largest log-probability error %.1e", len(results), greedy, beam, worst)
			if min(greedy, beam)*100 < 99*len(results) || !(worst <= 1e-3) {
				t.Error("want the same text on 99%, and errors within 1e-3")
			}
		})
	}
}

func count[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}
