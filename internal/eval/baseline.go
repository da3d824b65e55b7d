package eval

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lory-qa/lory/qa"
)

// A Baseline is the score for giving every item the commonest right answer: the
// same option by its place, or the same text.
type Baseline struct {
	Choice  *int               `json:"choice,omitempty"`
	Answer  *string            `json:"answer,omitempty"` // a label or text; empty is "no answer"
	Metrics map[string]float64 `json:"metrics"`
}

// baseline returns nil unless only answers are wanted, and one is the commonest.
// A text that is right just once is not.
func (t *Task) baseline() *Baseline {
	keys, answers := map[int]int{}, map[string]int{}
	for _, it := range t.items {
		switch {
		case !slices.Equal(it.angle.Want, []qa.Slot{qa.Answer}):
			return nil
		case it.chooses() && it.Key != nil:
			keys[*it.Key]++
		case it.chooses():
		case it.Unanswerable:
			answers[""]++
		case len(it.Answers) > 0:
			answers[it.Answers[0]]++
		}
	}
	if len(keys) == 0 && (len(answers) == 0 || answers[commonest(answers)] == 1) {
		return nil
	}
	var b Baseline
	var always qa.Record
	if len(keys) > 0 {
		always.Choice = new(commonest(keys))
		b.Choice = always.Choice
	}
	if len(answers) > 0 {
		always.Answer = commonest(answers)
		b.Answer = &always.Answer
	} else if t.labels != nil {
		b.Answer = &t.labels[*b.Choice]
	}
	columns := t.columns(slices.Repeat(Predictions{&always}, len(t.items)), t.all())
	b.Metrics = t.summarise(columns, len(t.items)).Metrics
	return &b
}

// commonest returns the value with the highest count; the least, in a tie.
func commonest[V cmp.Ordered](counts map[V]int) V {
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b V) int { return counts[a] - counts[b] })
}
