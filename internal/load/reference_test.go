package load_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/internal/load"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
	"github.com/lory-qa/lory/qa"
)

// tinyModels holds random checkpoints of T5 1.1 and 1.0, each with what
// Transformers computes from it.
const tinyModels = "../../testdata/models"

type reference struct {
	Scores []struct {
		Input, Target []int32
		LogProbs      []float32
	}
	Searches []struct {
		Input      []int32
		Generation qa.Generation
		Sequences  [][]int32
	}
}

func open(t *testing.T, dir string, opts load.Options) *load.Model {
	t.Helper()
	m, err := load.Open(t.Context(), dir, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := m.Close(); err != nil {
			t.Error(err)
		}
	})
	return m
}

// eachModel runs a test on each tiny model with each instruction set.
func eachModel(t *testing.T, opts load.Options, test func(*testing.T, *load.Model, reference)) {
	t.Helper()
	t.Setenv("LORY_CACHE", t.TempDir())
	for _, name := range []string{"flan", "macaw"} {
		dir := filepath.Join(tinyModels, name)
		var ref reference
		data, err := os.ReadFile(filepath.Join(dir, "reference.json"))
		if err == nil {
			err = json.Unmarshal(data, &ref)
		}
		if err != nil || len(ref.Scores) == 0 || len(ref.Searches) == 0 {
			t.Fatalf("no reference values for %s: %v", name, err)
		}
		for _, kernels := range kernel.Available() {
			t.Run(name+"/"+kernels.Name, func(t *testing.T) {
				t.Setenv("LORY_CPU", kernels.Name)
				test(t, open(t, dir, opts), ref)
			})
		}
	}
}

// scoreErrors returns the largest and the mean error in the log-probabilities.
func scoreErrors(t *testing.T, m *load.Model, ref reference) (largest, mean float64) {
	t.Helper()
	var count float64
	for _, want := range ref.Scores {
		got, err := m.Scheduler.Score(t.Context(), want.Input, [][]int32{want.Target})
		if err != nil {
			t.Fatal(err)
		}
		for i, p := range want.LogProbs {
			e := math.Abs(float64(got[0].LogProbs[i] - p))
			largest, mean, count = max(largest, e), mean+e, count+1
		}
	}
	return largest, mean / count
}

func TestExactScoresMatchTransformers(t *testing.T) {
	eachModel(t, load.Options{Exact: true}, func(t *testing.T, m *load.Model, ref reference) { //nolint:thelper // it is the test
		if largest, _ := scoreErrors(t, m, ref); !(largest < 1e-4) {
			t.Errorf("a log-probability is off by %g", largest)
		}
	})
}

func TestFastScoresAreCloseToTransformers(t *testing.T) {
	eachModel(t, load.Options{}, func(t *testing.T, m *load.Model, ref reference) { //nolint:thelper // it is the test
		if _, mean := scoreErrors(t, m, ref); !(mean < 0.1) {
			t.Errorf("log-probabilities are off by %g on average", mean)
		}
	})
}

func TestSearchesMatchTransformers(t *testing.T) {
	eachModel(t, load.Options{Exact: true}, func(t *testing.T, m *load.Model, ref reference) { //nolint:thelper // it is the test
		for i, want := range ref.Searches {
			sequences, err := m.Scheduler.Generate(t.Context(), decode.Request{Input: want.Input, Generation: want.Generation})
			if err != nil {
				t.Fatal(err)
			}
			var got [][]int32
			for _, s := range sequences {
				got = append(got, s.Tokens)
			}
			if !slices.EqualFunc(got, want.Sequences, slices.Equal) {
				options, _ := json.Marshal(want.Generation)
				t.Errorf("search %d with %s:\ngot  %v\nwant %v", i, options, got, want.Sequences)
			}
		}
	})
}
