package metric_test

import (
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lory-qa/lory/internal/metric"
	_ "github.com/lory-qa/lory/internal/seeded"
)

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestSQuAD(t *testing.T) {
	for _, c := range []struct {
		prediction     string
		answers        []string
		exactMatch, f1 float64
	}{
		{"The red kite.", []string{"red kite"}, 1, 1},
		{"a tall old tower", []string{"old stone tower", "tower"}, 0, 2.0 / 3},
		{"well-known", []string{"well known"}, 0, 0},
		{"go go go", []string{"go home"}, 0, 0.4},
		{"$5+", []string{"5"}, 1, 1},
		{"“the” end", []string{"end"}, 0, 0.5}, // only ASCII marks go, and the article leaves a space
		{"ÉTÉ\u00a0chaud", []string{"été chaud"}, 1, 1},
		{"añejo", []string{"ñejo"}, 0, 0}, // no word ends after its "a"
		{"", nil, 1, 1},
		{"owls", nil, 0, 0},
		{"", []string{"owls"}, 0, 0},
		{"the", []string{"a"}, 1, 1},
		{"", []string{".", "owls"}, 0, 0},
	} {
		exactMatch, f1 := metric.ExactMatch(c.prediction, c.answers), metric.F1(c.prediction, c.answers)
		if exactMatch != c.exactMatch || !near(f1, c.f1) {
			t.Errorf("%q against %q: got %v and %v, want %v and %v", c.prediction, c.answers, exactMatch, f1, c.exactMatch, c.f1)
		}
	}
}

func TestVersion1(t *testing.T) {
	for _, c := range []struct {
		prediction     string
		answers        []string
		exactMatch, f1 float64
	}{
		{"go go go", []string{".", "go home"}, 0, 0.4},
		{"the", []string{"a"}, 1, 0},
		{"", []string{".", "owls"}, 1, 0},
		{"", []string{"owls"}, 0, 0},
	} {
		if exactMatch, f1 := metric.Version1(c.prediction, c.answers); exactMatch != c.exactMatch || !near(f1, c.f1) {
			t.Errorf("%q against %q: got %v and %v, want %v and %v", c.prediction, c.answers, exactMatch, f1, c.exactMatch, c.f1)
		}
	}
}

// The scores are those of rouge-score 0.1.2.
func TestRougeL(t *testing.T) {
	for _, c := range []struct {
		prediction string
		references []string
		want       float64
	}{
		{"the bridge opened in may.", []string{"the new bridge opened in june."}, 0.7272727272727272},
		{"Rain fell; the dogs chased two cats!", []string{"A dog chases cats.", "rain was falling, and the dogs barked"}, 0.42857142857142855},
		{"her brother's well-kept farm", []string{"the farm of her brother"}, 0.3636363636363636},
		{"go go go", []string{"go home, go"}, 0.6666666666666666},
		{"3.30 pm", []string{"at 3:30"}, 0.6666666666666666},
		{"", []string{"..."}, 0},
	} {
		if got := metric.RougeL(c.prediction, c.references); !near(got, c.want) {
			t.Errorf("%q against %q: got %v, want %v", c.prediction, c.references, got, c.want)
		}
	}
}

// On plain words, a match is a subsequence, and a subsequence is an overlap.
func TestTextScoresAreOrdered(t *testing.T) {
	words := rapid.SliceOfN(rapid.SampledFrom([]string{"owl", "Owl", "night", "hunts", "7"}), 1, 5)
	rapid.Check(t, func(t *rapid.T) {
		a, b := strings.Join(words.Draw(t, "a"), " "), strings.Join(words.Draw(t, "b"), " ")
		exactMatch, rouge, f1 := metric.ExactMatch(a, []string{b}), metric.RougeL(a, []string{b}), metric.F1(a, []string{b})
		if exactMatch > rouge || rouge > f1 || f1 > 1 || f1 != metric.F1(b, []string{a}) {
			t.Fatalf("exact match %v, ROUGE-L %v, F1 %v", exactMatch, rouge, f1)
		}
	})
}
