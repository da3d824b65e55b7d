package nn

import "github.com/lory-qa/lory/internal/tensor"

// Linear multiplies by a matrix, however the device stores it.
type Linear struct {
	Weight Param `weight:"weight"`
}

// NewLinear returns a layer from width in to width out.
func NewLinear(in, out int) *Linear {
	return &Linear{Weight: Param{Shape: []int{out, in}, Use: Product}}
}

// Forward maps [tokens, in] to [tokens, out].
func (l *Linear) Forward(p *tensor.Pass, x *tensor.Tensor) *tensor.Tensor {
	return l.ForwardTo(p, x, tensor.Ending{})
}

// ForwardTo is Forward followed by an ending, in one operation.
func (l *Linear) ForwardTo(p *tensor.Pass, x *tensor.Tensor, end tensor.Ending) *tensor.Tensor {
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

// RMSNorm is layer normalisation with no centring and no bias.
type RMSNorm struct {
	Gain Param `weight:"weight"`
	Norm tensor.Norm
}

// NewRMSNorm returns a norm for rows of the given width.
func NewRMSNorm(width int, epsilon float32) *RMSNorm {
	return &RMSNorm{Gain: Param{Shape: []int{width}}, Norm: tensor.Norm{Epsilon: epsilon, Scale: 1}}
}

// Forward normalises each row of x.
func (n *RMSNorm) Forward(p *tensor.Pass, x *tensor.Tensor) *tensor.Tensor {
	return p.RMSNorm(x, n.Gain.Value, n.Norm)
}
