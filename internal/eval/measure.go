package eval

import (
	"slices"

	"github.com/lory-qa/lory/internal/benchmark"
	"github.com/lory-qa/lory/internal/metric"
	"github.com/lory-qa/lory/qa"
)

// The metrics' names.
const (
	accuracy   = "accuracy"
	macroF1    = "macro_f1"
	exactMatch = "exact_match"
	f1         = "f1"
	rougeL     = "rouge_l"
)

// marks holds an item's score, from 0 to 1, on each metric that applies to it.
type marks map[string]float64

// mark scores a prediction. One that failed or is missing gets 0 throughout.
func (t *Task) mark(it item, p *qa.Record) marks {
	var given qa.Record
	if answered(p) {
		given = *p
	}
	all := marks{}
	for _, slot := range it.angle.Want {
		for name, score := range t.markSlot(it, slot, &given) {
			if slot != qa.Answer && len(it.angle.Want) > 1 {
				name = string(slot) + "_" + name
			}
			if !answered(p) {
				score = 0 // even where no answer is the right one
			}
			all[name] = score
		}
	}
	return all
}

// markSlot returns nil if the data has nothing to hold the slot against.
func (t *Task) markSlot(it item, slot qa.Slot, p *qa.Record) marks {
	switch {
	case slot == qa.Answer && it.chooses():
		return markChoice(it, p)
	case slot == qa.Answer:
		return t.markAnswer(it, p.Answer)
	case slot == qa.Options:
		return markOptions(it, p.Options)
	case !it.Record.Has(slot):
		return nil
	}
	text, right := p.Text(slot), []string{it.Record.Text(slot)}
	return marks{exactMatch: metric.ExactMatch(text, right), f1: metric.F1(text, right), rougeL: metric.RougeL(text, right)}
}

func markChoice(it item, p *qa.Record) marks {
	switch {
	case it.Key == nil:
		return nil
	case it.choice(p) == *it.Key:
		return marks{accuracy: 1}
	}
	return marks{accuracy: 0}
}

func (t *Task) markAnswer(it item, answer string) marks {
	if len(it.Answers) == 0 && !it.Unanswerable {
		return nil
	}
	m := marks{}
	if t.set.Benchmark == benchmark.SQuAD || t.set.Benchmark == benchmark.XQuAD {
		m[exactMatch], m[f1] = metric.Version1(answer, it.Answers)
	} else {
		m[exactMatch], m[f1] = metric.ExactMatch(answer, it.Answers), metric.F1(answer, it.Answers)
	}
	if t.set.Benchmark == benchmark.NarrativeQA {
		m[rougeL] = metric.RougeL(answer, it.Answers)
	}
	return m
}

// markOptions gives the mean F1 between each of the data's wrong options and the
// written option closest to it. The right answer earns nothing, as it is often given.
func markOptions(it item, written []string) marks {
	wrong := func(options []string) []string {
		return slices.DeleteFunc(slices.Clone(options), func(option string) bool { return slices.Contains(it.Answers, option) })
	}
	wanted, written := wrong(it.Record.Options), wrong(written)
	if len(wanted) == 0 {
		return nil
	}
	var total float64
	for _, option := range wanted {
		if len(written) > 0 {
			total += metric.F1(option, written)
		}
	}
	return marks{f1: total / float64(len(wanted))}
}

// A column holds one metric's scores, each beside the index of its item.
type column struct {
	items  []int
	scores []float64
}

func (c column) with(item int, score float64) column {
	return column{append(c.items, item), append(c.scores, score)}
}

// columns scores the predictions for a subset of the items, by metric.
func (t *Task) columns(predictions Predictions, subset []int) map[string]column {
	columns := map[string]column{}
	for _, i := range subset {
		for name, score := range t.mark(t.items[i], predictions[i]) {
			columns[name] = columns[name].with(i, score)
		}
	}
	if keyed := columns[accuracy].items; t.labels != nil && len(keyed) > 0 {
		right, predicted := make([]int, len(keyed)), make([]int, len(keyed))
		for at, i := range keyed {
			right[at], predicted[at] = *t.items[i].Key, t.items[i].choice(predictions[i])
		}
		columns[macroF1] = column{keyed, metric.MacroF1(right, predicted)}
	}
	return columns
}

// minPassages is the fewest from which the spread between passages can be
// estimated. With fewer, items are taken one by one, and a result speaks only of
// those passages.
const minPassages = 10

// grouped returns a column's scores, with those that share a passage together.
func (t *Task) grouped(c column) metric.Sample {
	if sample := t.byPassage(c); len(sample) >= minPassages {
		return sample
	}
	return slices.Collect(slices.Chunk(c.scores, 1))
}

func (t *Task) byPassage(c column) metric.Sample {
	var sample metric.Sample
	groups := map[string]int{}
	for at, i := range c.items {
		passage := t.items[i].Record.Context
		group, ok := groups[passage]
		if !ok || passage == "" {
			group, groups[passage] = len(sample), len(sample)
			sample = append(sample, nil)
		}
		sample[group] = append(sample[group], c.scores[at])
	}
	return sample
}
