package decode

import (
	"cmp"
	"math"
	"slices"

	"github.com/lory-qa/lory/internal/tensor"
)

// beamSearch keeps the best few hypotheses at each length. It makes the same
// choices as Transformers with early_stopping off.
type beamSearch struct {
	*rules
	growing []beam // by score
	done    []beam // by score over length
}

type beam struct {
	hypothesis
	score float64
}

func newBeamSearch(r *rules) *beamSearch {
	return &beamSearch{rules: r}
}

// considered is how many extensions a step weighs: even if every beam ends, as
// many are left to go on.
func (b *beamSearch) considered() int {
	return 2 * b.NumBeams
}

func (b *beamSearch) plan(t *tree, _ allowance) bool {
	if b.growing == nil {
		b.growing = []beam{{hypothesis: b.open(t)}}
	}
	for _, g := range b.growing {
		b.feed(t, g.hypothesis, b.considered())
	}
	return false
}

func (b *beamSearch) absorb(t *tree, predictions []tensor.Prediction) bool {
	from := b.growing
	predictions = predictions[len(predictions)-len(from):]
	firstNode := len(t.parents) - len(from)

	type extension struct {
		successor
		row int
	}
	var extensions []extension
	for row, g := range from {
		for _, s := range b.successors(g.history, predictions[row]) {
			s.score += g.score
			extensions = append(extensions, extension{s, row})
		}
	}

	b.growing = nil
	for rank, e := range draw(b.rules, extensions, b.considered(), func(e extension) float64 { return e.score }) {
		next := beam{from[e.row].extend(e.successor, int32(firstNode+e.row)), e.score}
		switch finished := b.finished(next.hypothesis); {
		case finished && rank < b.NumBeams:
			b.done = append(b.done, next)
		case !finished && len(b.growing) < b.NumBeams:
			b.growing = append(b.growing, next)
		}
	}
	slices.SortStableFunc(b.done, func(x, y beam) int { return cmp.Compare(b.merit(y), b.merit(x)) })
	b.done = b.done[:min(len(b.done), b.NumBeams)]

	return len(b.growing) == 0 ||
		len(b.done) == b.NumBeams && b.merit(b.growing[0]) <= b.merit(b.done[b.NumBeams-1])
}

// merit is a beam's score under the length penalty.
func (b *beamSearch) merit(g beam) float64 {
	return g.score / math.Pow(float64(len(g.history)-1), *b.LengthPenalty)
}

func (b *beamSearch) results() []Sequence {
	sequences := make([]Sequence, min(len(b.done), b.NumReturnSequences))
	for i := range sequences {
		sequences[i] = b.sequence(b.done[i].hypothesis)
	}
	return sequences
}
