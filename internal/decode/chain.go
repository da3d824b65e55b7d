package decode

import (
	"cmp"
	"slices"

	"github.com/lory-qa/lory/internal/tensor"
)

// chainSearch grows outputs one choice at a time, never looking back: greedy
// search, and sampling of one or several outputs.
//
// A lone output also feeds a guess at how it will go on. Each token of the guess
// that the search then chooses saves a pass; the rest are taken back, so the
// result is the same with any guess.
type chainSearch struct {
	*rules
	input  []int32
	report func([]int32) // optional

	growing, done []hypothesis
	guess         []int32
}

func newChainSearch(r *rules, input []int32) *chainSearch {
	return &chainSearch{rules: r, input: input}
}

func (c *chainSearch) plan(t *tree, guesses allowance) bool {
	if c.growing == nil {
		c.growing = slices.Repeat([]hypothesis{c.open(t)}, c.NumReturnSequences)
	}
	for _, h := range c.growing {
		node := c.feed(t, h, 1)
		if c.NumReturnSequences == 1 {
			c.guess = guess(c.input, h.history, guesses)
			c.guess = c.guess[:min(len(c.guess), c.MaxLength-len(h.history)-1)]
			for _, token := range c.guess {
				h = h.extend(successor{token: token}, node)
				node = c.feed(t, h, 1)
			}
		}
	}
	return false
}

func (c *chainSearch) absorb(t *tree, predictions []tensor.Prediction) bool {
	rows := len(c.growing) + len(c.guess)
	predictions = predictions[len(predictions)-rows:]
	firstNode := len(t.parents) - rows

	growing := c.growing[:0]
	for row, h := range c.growing {
		h = c.choose(h, predictions[row], firstNode+row)
		for i, guessed := range c.guess {
			if c.finished(h) || h.last() != guessed {
				t.truncate(firstNode + 1 + i)
				break
			}
			h = c.choose(h, predictions[1+i], firstNode+1+i)
		}
		if c.report != nil {
			c.report(c.sequence(h).Tokens)
		}
		if c.finished(h) {
			c.done = append(c.done, h)
		} else {
			growing = append(growing, h)
		}
	}
	c.growing = growing
	return len(growing) == 0
}

func (c *chainSearch) choose(h hypothesis, p tensor.Prediction, node int) hypothesis {
	chosen := draw(c.rules, c.successors(h.history, p), 1, func(s successor) float64 { return s.score })
	return h.extend(chosen[0], int32(node))
}

func (c *chainSearch) results() []Sequence {
	sequences := make([]Sequence, len(c.done))
	for i, h := range c.done {
		sequences[i] = c.sequence(h)
	}
	slices.SortStableFunc(sequences, func(a, b Sequence) int { return cmp.Compare(b.LogProb(), a.LogProb()) })
	return sequences
}
