package t5

import (
	"math"

	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
)

// positions is T5's only sense of order: a bias on attention scores, shared by
// all the layers of a stack.
type positions struct {
	Table   nn.Param `weight:"weight"`
	buckets []int32
}

func newPositions(c Config, bidirectional bool) *positions {
	p := &positions{Table: nn.Param{Shape: []int{c.Buckets, c.Heads}}}
	for offset := -c.MaxDistance; offset <= c.MaxDistance; offset++ {
		p.buckets = append(p.buckets, int32(bucket(offset, c.Buckets, c.MaxDistance, bidirectional)))
	}
	return p
}

func (p *positions) bias() *tensor.RelativeBias {
	return &tensor.RelativeBias{Table: p.Table.Value, Buckets: p.buckets}
}

// bucket groups offsets from a query to a key. Half the buckets hold one short
// distance each; the rest widen logarithmically up to maxDistance. Looking both
// ways, each direction gets half of all the buckets.
func bucket(offset, buckets, maxDistance int, bidirectional bool) int {
	first, distance := 0, max(-offset, 0)
	if bidirectional {
		buckets /= 2
		if offset > 0 {
			first, distance = buckets, offset
		}
	}
	exact := buckets / 2
	if distance < exact {
		return first + distance
	}
	// Log2 is exact at the powers of two, where bucket edges fall.
	far := math.Log2(float64(distance)/float64(exact)) / math.Log2(float64(maxDistance)/float64(exact))
	return first + min(exact+int(far*float64(buckets-exact)), buckets-1)
}
