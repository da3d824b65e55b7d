//go:build realmodels

package eval_test

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lory-qa/lory/internal/benchmark"
	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/internal/eval"
)

func dataPath(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("LORY_DATA"), "../../../shared/data"), name)
}

func load(t *testing.T, name string) *dataset.Set {
	t.Helper()
	set, err := benchmark.Load(t.Context(), dataPath(name), dataset.Layout{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// The official script gives these scores to Stanford's logistic regression.
func TestSQuADBaseline(t *testing.T) {
	file, err := os.Open(dataPath("squad/dev-v1.1.predictions-logreg.json.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	task := newTask(t, load(t, "squad/dev-v1.1.json.gz"), eval.Options{})
	predictions, err := task.Read(file.Name(), file)
	if err != nil {
		t.Fatal(err)
	}
	m := task.Score(predictions).Metrics
	equal(t, fmt.Sprintf("%.2f %.2f", m["exact_match"], m["f1"]), "40.14 50.98")
}

// The baselines are those of Kim et al. (2022), who print 50.8 for aNLI, where 781
// of the 1,532 keys are the first option. Each digest is of the texts that
// the rules of Ma et al.'s script make, one to a line and with single spaces.
func TestCommonsenseSets(t *testing.T) {
	for _, c := range []struct{ file, majority, digest string }{
		{"anli/dev.jsonl.gz", "51.0", "3d3bbd69c89498cf"},
		{"commonsenseqa/dev_rand_split.jsonl.gz", "20.9", "f28860f077b85fce"},
		{"piqa/valid.jsonl.gz", "50.5", "251ded391cb3f879"},
		{"socialiqa/dev.jsonl.gz", "33.6", "d187f0c7cbaf2d79"},
		{"winogrande/dev.jsonl.gz", "50.4", "839acd740d9def8c"},
	} {
		set, model := load(t, c.file), choosingFirst()
		report := newTask(t, set, eval.Options{}).Score(askAsPaper(t, set, model, masked))
		texts := sha256.New()
		for _, asked := range model.asked {
			for _, option := range asked.Options {
				fmt.Fprintln(texts, strings.Join(strings.Fields(asked.Question+" "+option), " "))
			}
		}
		equal(t, fmt.Sprintf("%s %.1f %.8x", c.file, report.Baseline.Metrics["accuracy"], texts.Sum(nil)), c.file+" "+c.majority+" "+c.digest)
	}
}
