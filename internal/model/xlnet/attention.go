package xlnet

import (
	"math"
	"slices"

	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
)

// attention scores a key by its content, its distance from the query, and
// whether the two share a segment. Each term adds its own bias to the query.
type attention struct {
	Query    *nn.Param `weight:"q"`
	Key      *nn.Param `weight:"k"`
	Value    *nn.Param `weight:"v"`
	Distance *nn.Param `weight:"r"`
	Output   *nn.Param `weight:"o"`
	Segments *nn.Param `weight:"seg_embed"` // the keys for the same segment and for another

	ContentBias  *nn.Param `weight:"r_w_bias"`
	DistanceBias *nn.Param `weight:"r_r_bias"`
	SegmentBias  *nn.Param `weight:"r_s_bias"`

	Norm  *nn.Norm `weight:"layer_norm"`
	heads int
}

func newAttention(c Config) *attention {
	matrix := func(layout nn.Layout) *nn.Param {
		return &nn.Param{Shape: []int{c.Width, c.Heads, c.Width / c.Heads}, Layout: layout, Use: nn.Product}
	}
	bias := func() *nn.Param { return nn.Vector(c.Heads, c.Width/c.Heads) }
	return &attention{
		Query: matrix(nn.ByColumns), Key: matrix(nn.ByColumns), Value: matrix(nn.ByColumns), Distance: matrix(nn.ByColumns),
		Output: matrix(nn.ByRows), Segments: &nn.Param{Shape: []int{2, c.Heads, c.Width / c.Heads}},
		ContentBias: bias(), DistanceBias: bias(), SegmentBias: bias(),
		Norm: nn.NewLayerNorm(c.Width, c.Epsilon), heads: c.Heads,
	}
}

// forward maps [tokens, width] to the same.
func (a *attention) forward(p *tensor.Pass, x *tensor.Tensor, sequences []tensor.Sequence, r relations) *tensor.Tensor {
	project := func(x *tensor.Tensor, w *nn.Param) *tensor.Tensor { return p.Linear(x, w.Value, tensor.Ending{}) }
	q := project(x, a.Query)
	query := func(bias *nn.Param) *tensor.Tensor { return p.End(q, tensor.Ending{Bias: bias.Value}) }

	gathered := p.Attend(query(a.ContentBias), project(x, a.Key), project(x, a.Value), tensor.Attention{
		Heads: a.heads, Sequences: sequences, Scaled: true,
		Terms: []tensor.RelativeTerm{
			{Queries: query(a.DistanceBias), Keys: project(r.sinusoids, a.Distance), Relations: r.distances},
			{Queries: query(a.SegmentBias), Keys: a.Segments.Value, Relations: r.segments},
		},
	})
	return a.Norm.Forward(p, p.Linear(gathered, a.Output.Value, tensor.Ending{Plus: x}))
}

// relations says how each pair of tokens in a text is related.
type relations struct {
	sinusoids *tensor.Tensor // a row for each distance
	distances []int32        // rows of sinusoids
	segments  []int32        // 0 for the same, 1 for different
}

func relate(p *tensor.Pass, c Config, stack nn.Stack) relations {
	reach := int(slices.Max(stack.Positions))
	if c.MaxDistance > 0 {
		reach = min(reach, c.MaxDistance)
	}
	r := relations{sinusoids: p.Upload(sinusoids(reach, c.Width), 2*reach+1, c.Width)}
	rest := stack.Segments
	for _, s := range stack.Sequences {
		segments := rest[:s.Keys]
		rest = rest[s.Keys:]
		for query := range segments {
			for key := range segments {
				var differs int32
				if segments[query] != segments[key] {
					differs = 1
				}
				r.distances = append(r.distances, int32(reach+max(-reach, min(query-key, reach))))
				r.segments = append(r.segments, differs)
			}
		}
	}
	return r
}

// sinusoids encodes each distance from -reach to reach: all sines, then all cosines.
func sinusoids(reach, width int) []float32 {
	table := make([]float32, (2*reach+1)*width)
	for k := range width / 2 {
		frequency := math.Pow(10000, -2*float64(k)/float64(width))
		for row := range 2*reach + 1 {
			sin, cos := math.Sincos(float64(row-reach) * frequency)
			table[row*width+k], table[row*width+width/2+k] = float32(sin), float32(cos)
		}
	}
	return table
}
