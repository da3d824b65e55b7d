package nn

import "github.com/lory-qa/lory/internal/tensor"

// Linear multiplies by a matrix, however the device stores it.
type Linear struct {
	Weight Param  `weight:"weight"`
	Bias   *Param `weight:"bias"` // optional
}

// NewLinear returns a layer from width in to width out.
func NewLinear(in, out int) *Linear {
	return &Linear{Weight: Param{Shape: []int{out, in}, Use: Product}}
}

// NewAffine is [NewLinear] with a bias.
func NewAffine(in, out int) *Linear {
	l := NewLinear(in, out)
	l.Bias = Vector(out)
	return l
}

// NewReadout is [NewAffine] for a layer of a head that does too little work to
// be worth rounding.
func NewReadout(in, out int) *Linear {
	l := NewAffine(in, out)
	l.Weight.Use = Any
	return l
}

// Forward maps [tokens, in] to [tokens, out].
func (l *Linear) Forward(p *tensor.Pass, x *tensor.Tensor) *tensor.Tensor {
	return l.ForwardTo(p, x, tensor.Ending{})
}

// ForwardTo is Forward followed by an ending, in one operation.
func (l *Linear) ForwardTo(p *tensor.Pass, x *tensor.Tensor, end tensor.Ending) *tensor.Tensor {
	end.Bias = l.Bias.value()
	return p.Linear(x, l.Weight.Value, end)
}

// Embedding is a table with one vector for each id.
type Embedding struct {
	Weight Param `weight:"weight"`
}

// NewEmbedding returns a table of count vectors.
func NewEmbedding(count, width int) *Embedding {
	return &Embedding{Weight: Param{Shape: []int{count, width}}}
}

// Forward returns [len(ids), width].
func (e *Embedding) Forward(p *tensor.Pass, ids []int32) *tensor.Tensor {
	return p.Embed(e.Weight.Value, ids)
}

// Norm is a [tensor.Norm] with its weights.
type Norm struct {
	Gain *Param `weight:"weight"`
	Bias *Param `weight:"bias"` // optional

	Epsilon, Scale float32
}

// NewRMSNorm returns a norm with no centring and no bias.
func NewRMSNorm(width int, epsilon float32) *Norm {
	return &Norm{Gain: Vector(width), Epsilon: epsilon, Scale: 1}
}

// NewLayerNorm returns a norm with both.
func NewLayerNorm(width int, epsilon float32) *Norm {
	n := NewRMSNorm(width, epsilon)
	n.Bias = Vector(width)
	return n
}

// Forward normalises each row of x.
func (n *Norm) Forward(p *tensor.Pass, x *tensor.Tensor) *tensor.Tensor {
	return p.Normalize(x, tensor.Norm{Gain: n.Gain.Value, Bias: n.Bias.value(), Epsilon: n.Epsilon, Scale: n.Scale})
}
