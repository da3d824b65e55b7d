package cpu

import (
	"math"

	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
)

// head is one attention head's work on one sequence.
type head struct {
	tensor.Sequence
	format
	index              int
	firstQuery, newKey int  // rows of q, and of k and v
	firstPair          int  // in a term's Relations
	branches           bool // Parents is more than one chain
	scale              float32
	bias               *tensor.RelativeBias
	terms              []tensor.RelativeTerm
}

// sequences returns the first head of each sequence.
func sequences(q *tensor.Tensor, a tensor.Attention, pairs bool) []head {
	heads := make([]head, len(a.Sequences))
	f := format{width: q.Cols / a.Heads}
	f.pairs = pairs && f.width%2 == 0
	next := head{format: f, scale: 1, bias: a.Bias, terms: a.Terms}
	if a.Scaled {
		next.scale = float32(1 / math.Sqrt(float64(f.width)))
	}
	for i, s := range a.Sequences {
		next.Sequence, next.branches = s, branches(s.Parents)
		heads[i] = next
		next.firstQuery += s.Queries
		next.newKey += s.Keys
		next.firstPair += s.Queries * s.Keys
	}
	return heads
}

func branches(parents []int32) bool {
	for i, parent := range parents {
		if int(parent) != i-1 {
			return true
		}
	}
	return false
}

// seen returns how many keys the head has, cached and new.
func (h *head) seen() int {
	return h.Cached + h.Keys
}

// atQueries returns the head's part of a matrix shaped like q.
func (h *head) atQueries(v kernel.View) kernel.View {
	return v.From(h.firstQuery, h.index*h.width)
}

// atKeys returns the head's part of a matrix shaped like k.
func (h *head) atKeys(v kernel.View) kernel.View {
	return v.From(h.newKey, h.index*h.width)
}

// eachVisible yields each key that a query of self-attention sees, and the
// key's position minus the query's.
func (h *head) eachVisible(query int, yield func(key, offset int)) {
	self := h.Cached + query
	if h.Parents == nil {
		for key := range h.seen() {
			yield(key, key-self)
		}
		return
	}
	for key, offset := self, 0; key >= 0; key, offset = int(h.Parents[key]), offset-1 {
		yield(key, offset)
	}
}

// biasIndex returns where in the bias table the head's entry for an offset is.
func (h *head) biasIndex(offset int) int {
	return h.bias.Bucket(offset)*h.bias.Table.Cols + h.index
}

// Attend implements [tensor.Device].
func (d *Device) Attend(y, q, k, v *tensor.Tensor, a tensor.Attention) {
	heads := sequences(q, a, d.RoundAttention && d.kernels.FastPairs)
	for _, h := range heads {
		if c, ok := h.Cache.(*cache); ok {
			c.reserve(h.format, h.seen(), a.Heads)
		}
	}
	d.team.each(len(heads)*a.Heads, func(w *worker, task int) {
		h := heads[task/a.Heads]
		h.index = task % a.Heads
		s, bias := w.prepare(&h, k, v)

		const band = 4 * kernel.TileRows // queries whose scores stay in the first-level cache
		for first := 0; first < h.Queries; first += band {
			n := min(band, h.Queries-first)
			weights := w.weigh(&h, q, s, bias, first, n)
			if h.pairs {
				w.PairColumns(weights, weights, n, weights.Row)
			}
			w.multiplyIn(h.format, h.atQueries(view(y)).From(first, 0), weights, s.values, shape{n, h.width, h.seen()})
		}
	})
}

// multiplyIn sets c to a·b, where a and b are in the given format.
func (w *worker) multiplyIn(f format, c, a kernel.View, b kernel.Strips, s shape) {
	mul := w.MulFloats
	if f.pairs {
		mul = w.MulPairs
	}
	s.depth = f.words(s.depth)
	w.multiplyStrips(mul, c, a, b, s, overwrite)
}

// prepare returns the head's store, with the new keys and values in it, and its
// bias for each offset from -seen on, if it has one.
func (w *worker) prepare(h *head, k, v *tensor.Tensor) (s store, bias []float32) {
	slots := inStrips(h.seen())
	if c, ok := h.Cache.(*cache); ok {
		s = c.store(h.format, h.index)
	} else {
		s = h.storeIn(w.keys.sized(h.size(slots)), slots)
	}
	if h.Keys > 0 {
		w.put(s, h.format, h.Cached, h.atKeys(view(k)), h.atKeys(view(v)), h.Keys)
	}
	if h.bias != nil {
		table := values(h.bias.Table)
		bias = w.bias.sized(h.seen() + slots)
		for i := range bias {
			bias[i] = table[h.biasIndex(i-h.seen())]
		}
	}
	return s, bias
}

var masked = float32(math.Inf(-1))

// weigh returns the attention weights of n queries, as [n, keys].
func (w *worker) weigh(h *head, q *tensor.Tensor, s store, bias []float32, first, n int) kernel.View {
	slots := inStrips(h.seen())
	scores := kernel.Rows(w.scores.sized(n*slots), slots)
	w.multiplyIn(h.format, scores, w.inFormat(h.format, h.atQueries(view(q)).From(first, 0), n), s.keys, shape{n, slots, h.width})
	for _, term := range h.terms {
		w.addTerm(scores, h, term, first, n)
	}

	for i := range n {
		switch line := scores.Line(i, slots); {
		case h.branches:
			w.maskBranches(line, h, bias, first+i)
		case h.Parents != nil:
			fill(line[h.Cached+first+i+1:], masked)
		default:
			fill(line[h.seen():], masked)
		}
	}
	// Apart from the masking, whose narrow stores would stall these wide loads.
	for i := range n {
		var shifted []float32 // in plain text, the bias of consecutive keys is consecutive
		if bias != nil && !h.branches {
			shifted = bias[h.seen()-h.Cached-first-i:]
		}
		w.Softmax(scores.Line(i, slots), shifted, h.scale)
	}
	return scores
}

// maskBranches leaves only the scores that a query sees, and adds their bias.
func (w *worker) maskBranches(scores []float32, h *head, bias []float32, query int) {
	raw := w.line.sized(len(scores))
	copy(raw, scores)
	fill(scores, masked)
	h.eachVisible(query, func(key, offset int) {
		scores[key] = raw[key]
		if bias != nil {
			scores[key] += bias[h.seen()+offset]
		}
	})
}

func fill(x []float32, value float32) {
	for i := range x {
		x[i] = value
	}
}

// AttendGrad implements [tensor.Device]. It computes the weights again rather
// than keep them.
func (d *Device) AttendGrad(y, q, k, v *tensor.Tensor, a tensor.Attention) {
	heads := sequences(q, a, false)
	// A task takes one head through every sequence: they share a bias.
	d.team.each(a.Heads, func(w *worker, index int) {
		for _, h := range heads {
			h.index = index
			w.headGrad(&h, y, q, k, v)
		}
	})
}

func (w *worker) headGrad(h *head, y, q, k, v *tensor.Tensor) {
	s, bias := w.prepare(h, k, v)
	weights, dy := w.weigh(h, q, s, bias, 0, h.Queries), h.atQueries(gradient(y))
	perQuery, perKey := shape{h.Queries, h.width, h.Keys}, shape{h.Keys, h.width, h.Queries}
	if v.Grad != nil {
		w.multiply(h.atKeys(gradient(v)), weights.T(), dy, perKey, accumulate)
	}

	dScores := kernel.Rows(w.line.sized(h.Queries*h.Keys), h.Keys)
	w.multiply(dScores, dy, h.atKeys(view(v)).T(), shape{h.Queries, h.Keys, h.width}, overwrite)
	for i := range h.Queries {
		p, g := weights.Line(i, h.Keys), dScores.Line(i, h.Keys)
		mean := w.Dot(p, g)
		for j := range g {
			g[j] = h.scale * p[j] * (g[j] - mean)
		}
		if h.bias != nil && h.bias.Table.Grad != nil {
			dTable := values(h.bias.Table.Grad)
			h.eachVisible(i, func(key, offset int) { dTable[h.biasIndex(offset)] += g[key] })
		}
	}

	for _, term := range h.terms {
		w.termGrad(dScores, h, term)
	}
	if q.Grad != nil {
		w.multiply(h.atQueries(gradient(q)), dScores, h.atKeys(view(k)), perQuery, accumulate)
	}
	if k.Grad != nil {
		w.multiply(h.atKeys(gradient(k)), dScores.T(), h.atQueries(view(q)), perKey, accumulate)
	}
}
