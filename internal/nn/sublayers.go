package nn

import "github.com/lory-qa/lory/internal/tensor"

// Attention is a Transformer's multi-head attention, without its norm.
type Attention struct {
	Query  *Linear `t5:"q" bert:"self.query" distilbert:"q_lin" albert:"query" bart:"q_proj"`
	Key    *Linear `t5:"k" bert:"self.key" distilbert:"k_lin" albert:"key" bart:"k_proj"`
	Value  *Linear `t5:"v" bert:"self.value" distilbert:"v_lin" albert:"value" bart:"v_proj"`
	Output *Linear `t5:"o" bert:"output.dense" distilbert:"out_lin" albert:"dense" bart:"out_proj"`

	Heads  int
	Scaled bool
}

// NewAttention returns the usual kind: scaled, with biases, and as wide inside as out.
func NewAttention(width, heads int) *Attention {
	return &Attention{
		Query: NewAffine(width, width), Key: NewAffine(width, width), Value: NewAffine(width, width),
		Output: NewAffine(width, width), Heads: heads, Scaled: true,
	}
}

// Forward adds to stream what the rows of x gather from the rows of source. The
// bias is optional.
func (a *Attention) Forward(p *tensor.Pass, stream, x, source *tensor.Tensor, sequences []tensor.Sequence, bias *tensor.RelativeBias) *tensor.Tensor {
	q, k, v := a.Query.Forward(p, x), a.Key.Forward(p, source), a.Value.Forward(p, source)
	gathered := p.Attend(q, k, v, tensor.Attention{Heads: a.Heads, Sequences: sequences, Scaled: a.Scaled, Bias: bias})
	return a.Output.ForwardTo(p, gathered, tensor.Ending{Plus: stream})
}

// FeedForward is the original Transformer's feed-forward sublayer, norm last.
type FeedForward struct {
	In   *Linear `bert:"intermediate.dense" distilbert:"ffn.lin1" albert:"ffn" xlnet:"layer_1" bart:"fc1"`
	Out  *Linear `bert:"output.dense" distilbert:"ffn.lin2" albert:"ffn_output" xlnet:"layer_2" bart:"fc2"`
	Norm *Norm   `bert:"output.LayerNorm" distilbert:"output_layer_norm" albert:"full_layer_layer_norm" xlnet:"layer_norm" bart:"final_layer_norm"`

	activation tensor.Activation
}

// NewFeedForward returns a sublayer that is hidden wide inside.
func NewFeedForward(width, hidden int, activation tensor.Activation, epsilon float32) *FeedForward {
	return &FeedForward{NewAffine(width, hidden), NewAffine(hidden, width), NewLayerNorm(width, epsilon), activation}
}

// Forward maps [tokens, width] to the same.
func (f *FeedForward) Forward(p *tensor.Pass, x *tensor.Tensor) *tensor.Tensor {
	h := f.In.ForwardTo(p, x, tensor.Ending{Activation: f.activation})
	return f.Norm.Forward(p, f.Out.ForwardTo(p, h, tensor.Ending{Plus: x}))
}
