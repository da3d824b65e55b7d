package cpu

import (
	"cmp"
	"math"
	"slices"

	"github.com/lory-qa/lory/internal/tensor"
)

// Rounding the output layer would cause more error than all other layers
// together, so its 8-bit product only screens the vocabulary. The leaders, which
// hold nearly all the probability, are computed again exactly: those asked for,
// up to maxRescored, and a margin of runners-up that may overtake them.
const (
	rescoreMargin = 4
	maxRescored   = 64
)

// Predict implements [tensor.Device].
func (d *Device) Predict(logits *tensor.Tensor, queries []tensor.Query) []tensor.Prediction {
	predictions := make([]tensor.Prediction, len(queries))
	origin := logits.Data.(*dense).origin
	d.team.each(len(queries), func(w *worker, i int) {
		q, p := queries[i], &predictions[i]
		padded := w.padded(row(logits, i))
		line := padded[:logits.Cols]

		if origin != nil {
			x := row(origin.x, i)
			rescore := func(token int32) {
				line[token] = w.Dot(x, origin.weight.Line(int(token), len(x)))
				if origin.bias != nil {
					line[token] += origin.bias[token]
				}
			}
			for _, leader := range w.top(line, min(q.Top, maxRescored)+rescoreMargin) {
				rescore(leader.Token)
			}
			for _, token := range q.Tokens {
				rescore(token)
			}
		}

		p.Top = w.top(line, q.Top)
		for _, token := range q.Tokens {
			p.Tokens = append(p.Tokens, tensor.Logit{Token: token, Value: line[token]})
		}
		p.LogSum = w.logSumExp(padded)
	})
	return predictions
}

// logSumExp returns log Σ exp(x), and destroys x. It sums in pieces because a
// float32 total that holds the leader is too coarse to take in the long tail.
func (w *worker) logSumExp(x []float32) float32 {
	peak, sum := math.Inf(-1), 0.0
	for piece := range slices.Chunk(x, 1024) {
		p, s := w.Softmax(piece, nil, 1)
		higher := max(peak, float64(p))
		peak, sum = higher, sum*math.Exp(peak-higher)+float64(s)*math.Exp(float64(p)-higher)
	}
	return float32(peak + math.Log(sum))
}

// padded returns a copy of a row of logits that Softmax can take.
func (w *worker) padded(logits []float32) []float32 {
	line := w.line.sized(inStrips(len(logits)))
	fill(line[copy(line, logits):], masked)
	return line
}

// top returns the n largest logits, best first.
func (w *worker) top(logits []float32, n int) []tensor.Logit {
	if n == 0 {
		return nil
	}
	var leaders []tensor.Logit
	trim := func() {
		slices.SortFunc(leaders, func(a, b tensor.Logit) int {
			return cmp.Or(cmp.Compare(b.Value, a.Value), cmp.Compare(a.Token, b.Token))
		})
		leaders = leaders[:min(n, len(leaders))]
	}
	bar := masked
	for i := w.SkipUpTo(logits, bar); i < len(logits); i += 1 + w.SkipUpTo(logits[i+1:], bar) {
		leaders = append(leaders, tensor.Logit{Token: int32(i), Value: logits[i]})
		if len(leaders)/2 >= n {
			trim()
			bar = leaders[n-1].Value
		}
	}
	trim()
	return leaders
}

// CrossEntropyGrad implements [tensor.Device].
func (d *Device) CrossEntropyGrad(logits *tensor.Tensor, targets []int32, weight float32) {
	d.team.each(len(targets), func(w *worker, i int) {
		p, sums := w.padded(row(logits, i)), row(logits.Grad, i)
		w.Softmax(p, nil, 1)
		p[targets[i]]--
		for j := range sums {
			sums[j] += weight * p[j]
		}
	})
}
