package eval

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/metric"
	"github.com/lory-qa/lory/qa"
)

// A Report says how good a run's predictions are. Its scores run from 0 to 100.
type Report struct {
	Scores

	// Failed and Missing count the items whose prediction is an error, or absent.
	// They score 0.
	Failed  int `json:"failed"`
	Missing int `json:"missing"`

	Baseline *Baseline `json:"baseline,omitempty"`

	// CalibrationError is absent unless the answers come with their confidence.
	CalibrationError *float64 `json:"calibration_error,omitempty"`

	Categories map[string]Scores `json:"categories,omitempty"`
	Confusion  *Confusion        `json:"confusion,omitempty"`

	Angle string   `json:"angle"`
	Notes []string `json:"notes,omitempty"`
}

// Scores holds each metric over some items.
type Scores struct {
	Count     int                   `json:"count"`
	Metrics   map[string]float64    `json:"metrics"`
	Intervals map[string][2]float64 `json:"intervals"` // 95%

	// Counts is set for the metrics that apply to only some of the items.
	Counts map[string]int `json:"counts,omitempty"`
}

// A Confusion counts the items by their right label (rows) and the predicted one
// (columns). A last column holds those with no prediction.
type Confusion struct {
	Labels []string `json:"labels"`
	Counts [][]int  `json:"counts"`
}

// Score reports on predictions, which are the task's own.
func (t *Task) Score(predictions Predictions) *Report {
	columns := t.columns(predictions, t.all())
	r := &Report{
		Scores:           t.summarise(columns, len(t.items)),
		Baseline:         t.baseline(),
		CalibrationError: calibrationError(columns, predictions),
		Categories:       t.categories(predictions),
		Confusion:        t.confusion(predictions),
		Angle:            strings.Join(t.angles(), ", "),
		Notes:            slices.Concat(t.notes, t.scoringNotes(columns), t.faultNotes(predictions)),
	}
	r.Failed, r.Missing = predictions.faults()
	return r
}

// HasKeys reports whether the data says what is right for any item.
func (t *Task) HasKeys() bool {
	return slices.ContainsFunc(t.items, func(it item) bool { return len(t.mark(it, nil)) > 0 })
}

// all returns the index of every item.
func (t *Task) all() []int {
	all := make([]int, len(t.items))
	for i := range all {
		all[i] = i
	}
	return all
}

func (t *Task) summarise(columns map[string]column, count int) Scores {
	s := Scores{count, map[string]float64{}, map[string][2]float64{}, map[string]int{}}
	for name, column := range columns {
		sample := t.grouped(column)
		s.Metrics[name], s.Intervals[name] = percent(sample.Mean()), interval(sample, 0)
		if len(column.items) < count {
			s.Counts[name] = len(column.items)
		}
	}
	return s
}

// percent rounds away the noise of floating point. Going through an integer
// leaves no negative zero.
func percent(share float64) float64 { return float64(int(math.Round(share*1e6))) / 1e4 }

func interval(sample metric.Sample, lowest float64) [2]float64 {
	low, high := sample.Interval(lowest)
	return [2]float64{percent(low), percent(high)}
}

func (t *Task) categories(predictions Predictions) map[string]Scores {
	byAnswer := t.count(func(it item) bool { return it.Category != "" }) == 0
	subsets := map[string][]int{}
	for i, it := range t.items {
		name := cmp.Or(it.Category, "(none)")
		if byAnswer && it.Unanswerable {
			name = "unanswerable"
		} else if byAnswer {
			name = "answerable"
		}
		subsets[name] = append(subsets[name], i)
	}
	if len(subsets) < 2 || !t.HasKeys() {
		return nil
	}
	categories := make(map[string]Scores, len(subsets))
	for name, subset := range subsets {
		categories[name] = t.summarise(t.columns(predictions, subset), len(subset))
	}
	return categories
}

func (t *Task) confusion(predictions Predictions) *Confusion {
	if t.labels == nil || !t.HasKeys() {
		return nil
	}
	counts := make([][]int, len(t.labels))
	for i := range counts {
		counts[i] = make([]int, len(t.labels)+1)
	}
	for i, it := range t.items {
		predicted := it.choice(predictions[i])
		if predicted < 0 {
			predicted = len(t.labels)
		}
		if it.Key != nil {
			counts[*it.Key][predicted]++
		}
	}
	return &Confusion{t.labels, counts}
}

// calibrationError holds each answer's confidence, if it has one, against its
// being exactly right.
func calibrationError(columns map[string]column, predictions Predictions) *float64 {
	var confidence, correct []float64
	for _, column := range []column{columns[accuracy], columns[exactMatch]} {
		for at, i := range column.items {
			if p := predictions[i]; answered(p) && p.Confidence > 0 && slices.Equal(p.Angle().Want, []qa.Slot{qa.Answer}) {
				confidence, correct = append(confidence, p.Confidence), append(correct, column.scores[at])
			}
		}
	}
	if len(confidence) == 0 {
		return nil
	}
	return new(percent(metric.CalibrationError(confidence, correct)))
}
