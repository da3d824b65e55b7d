package decode

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/qa"
)

// rules apply the generator options, in the way Transformers does.
//
// A history is an output so far: the start token, the prefix, and what has been
// generated. Length limits count all three.
type rules struct {
	qa.Generation
	opening []int32 // the start token and the prefix
	end     int32
	random  *rand.Rand
}

func newRules(r Request, m Markers) *rules {
	g := r.Generation.WithDefaults()
	// Mixing in the input keeps records that share a seed from sharing their luck.
	input := fnv.New64a()
	_ = binary.Write(input, binary.LittleEndian, r.Input) // a hash never fails to write
	return &rules{
		Generation: g,
		opening:    append([]int32{m.Start}, r.Prefix...),
		end:        m.End,
		random:     rand.New(rand.NewPCG(g.Seed, input.Sum64())),
	}
}

func (r *rules) size() (width, nodes int) {
	width = max(r.NumBeams, r.NumReturnSequences)
	return width, width * r.MaxLength
}

// full reports whether history has reached the length limit.
func (r *rules) full(history []int32) bool {
	return len(history) >= r.MaxLength
}

// query asks for enough logits to find the best n successors of history, or all
// that sampling may draw, after the rules have demoted some.
func (r *rules) query(history []int32, n int) tensor.Query {
	q := tensor.Query{Top: n}
	if r.DoSample {
		q.Top = r.pool()
	}
	if len(history) < r.MinLength {
		q.Top++
	}
	if r.RepetitionPenalty != 1 {
		q.Tokens = slices.Compact(slices.Sorted(slices.Values(history)))
		q.Top += len(q.Tokens)
	}
	return q
}

// pool is how many tokens sampling considers.
func (r *rules) pool() int {
	const everyToken = 1 << 30
	if k := *r.TopK; k > 0 {
		return max(min(k, everyToken), r.fewest())
	}
	return everyToken
}

// fewest is the smallest pool. A beam needs a way to go on besides the end.
func (r *rules) fewest() int {
	return min(r.NumBeams, 2)
}

// successor is a token that may come next.
type successor struct {
	token   int32
	logProb float32 // the model's own
	score   float64 // after the rules
}

// successors returns the allowed tokens of a prediction, best first.
func (r *rules) successors(history []int32, p tensor.Prediction) []successor {
	next := make([]successor, 0, len(p.Top)+len(p.Tokens))
	add := func(l tensor.Logit, penalty float64) {
		if l.Token == r.end && len(history) < r.MinLength {
			return
		}
		s := successor{token: l.Token, logProb: l.Value - p.LogSum, score: float64(l.Value)}
		if r.NumBeams > 1 {
			s.score = float64(s.logProb) // beams compare across rows
		}
		if s.score < 0 {
			s.score *= penalty
		} else {
			s.score /= penalty
		}
		next = append(next, s)
	}
	for _, l := range p.Tokens {
		add(l, r.RepetitionPenalty)
	}
	for _, l := range p.Top {
		if _, seen := slices.BinarySearchFunc(p.Tokens, l, byToken); !seen {
			add(l, 1)
		}
	}
	slices.SortStableFunc(next, func(a, b successor) int { return cmp.Compare(b.score, a.score) })
	if r.DoSample {
		return r.narrow(next)
	}
	return next
}

func byToken(a, b tensor.Logit) int {
	return cmp.Compare(a.Token, b.Token)
}

// narrow applies the temperature, top-k and top-p to sorted successors.
func (r *rules) narrow(next []successor) []successor {
	next = next[:min(len(next), r.pool())]
	var total float64
	for i := range next {
		next[i].score /= r.Temperature
		total += math.Exp(next[i].score - next[0].score)
	}
	var kept float64
	for i, s := range next {
		kept += math.Exp(s.score - next[0].score)
		if kept >= r.TopP*total && i+1 >= r.fewest() {
			return next[:i+1]
		}
	}
	return next
}

// draw returns n of the items: the best, or, when sampling, drawn without
// replacement in proportion to exp(score). They come best first.
func draw[T any](r *rules, items []T, n int, score func(T) float64) []T {
	if r.DoSample && len(items) > n {
		// Adding Gumbel noise and keeping the largest is such a draw.
		type ticket struct {
			item T
			luck float64
		}
		tickets := make([]ticket, len(items))
		for i, item := range items {
			tickets[i] = ticket{item, score(item) - math.Log(r.random.ExpFloat64())}
		}
		slices.SortFunc(tickets, func(a, b ticket) int { return cmp.Compare(b.luck, a.luck) })
		items = items[:n]
		for i := range items {
			items[i] = tickets[i].item
		}
	}
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(score(b), score(a)) })
	return items[:min(n, len(items))]
}

// hypothesis is an output in the making.
type hypothesis struct {
	history  []int32
	logProbs []float32
	parent   int32 // the node of the token before the last, which is not yet fed
}

func (h hypothesis) last() int32 {
	return h.history[len(h.history)-1]
}

// extend returns h followed by s, given the node of h's last token.
func (h hypothesis) extend(s successor, node int32) hypothesis {
	return hypothesis{
		history:  append(slices.Clip(h.history), s.token),
		logProbs: append(slices.Clip(h.logProbs), s.logProb),
		parent:   node,
	}
}

// open plans the known tokens and returns the hypothesis that a search starts from.
func (r *rules) open(t *tree) hypothesis {
	return hypothesis{history: r.opening, parent: t.addKnown(r.opening[:len(r.opening)-1])}
}

// feed plans the last token of h, to find its n best successors.
func (r *rules) feed(t *tree, h hypothesis, n int) (node int32) {
	return t.add(h.parent, h.last(), r.query(h.history, n))
}

func (r *rules) ended(h hypothesis) bool {
	return h.last() == r.end
}

func (r *rules) finished(h hypothesis) bool {
	return r.ended(h) || r.full(h.history)
}

func (r *rules) sequence(h hypothesis) Sequence {
	return Sequence{Tokens: h.history[len(r.opening):], LogProbs: h.logProbs, Cut: !r.ended(h)}
}
