package t5

import (
	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
)

// Every sublayer reads a normalised copy of the residual stream and adds its
// output to the stream itself.

type encoderBlock struct {
	SelfNorm    *nn.RMSNorm  `weight:"layer.0.layer_norm"`
	Self        *attention   `weight:"layer.0.SelfAttention"`
	FeedForward *feedForward `weight:"layer.1"`
}

func newEncoderBlock(c Config) *encoderBlock {
	return &encoderBlock{
		SelfNorm:    nn.NewRMSNorm(c.Width, c.Epsilon),
		Self:        newAttention(c),
		FeedForward: newFeedForward(c),
	}
}

func (b *encoderBlock) forward(p *tensor.Pass, x *tensor.Tensor, self []tensor.Sequence, bias *tensor.RelativeBias) *tensor.Tensor {
	h := b.SelfNorm.Forward(p, x)
	x = b.Self.forward(p, x, h, h, self, bias)
	return b.FeedForward.forward(p, x)
}

type decoderBlock struct {
	SelfNorm    *nn.RMSNorm  `weight:"layer.0.layer_norm"`
	Self        *attention   `weight:"layer.0.SelfAttention"`
	CrossNorm   *nn.RMSNorm  `weight:"layer.1.layer_norm"`
	Cross       *attention   `weight:"layer.1.EncDecAttention"`
	FeedForward *feedForward `weight:"layer.2"`
}

func newDecoderBlock(c Config) *decoderBlock {
	return &decoderBlock{
		SelfNorm:    nn.NewRMSNorm(c.Width, c.Epsilon),
		Self:        newAttention(c),
		CrossNorm:   nn.NewRMSNorm(c.Width, c.Epsilon),
		Cross:       newAttention(c),
		FeedForward: newFeedForward(c),
	}
}

func (b *decoderBlock) forward(p *tensor.Pass, x, memory *tensor.Tensor, self, cross []tensor.Sequence, bias *tensor.RelativeBias) *tensor.Tensor {
	h := b.SelfNorm.Forward(p, x)
	x = b.Self.forward(p, x, h, h, self, bias)
	x = b.Cross.forward(p, x, b.CrossNorm.Forward(p, x), memory, cross, nil)
	return b.FeedForward.forward(p, x)
}

type attention struct {
	Query  *nn.Linear `weight:"q"`
	Key    *nn.Linear `weight:"k"`
	Value  *nn.Linear `weight:"v"`
	Output *nn.Linear `weight:"o"`
	heads  int
}

func newAttention(c Config) *attention {
	inner := c.Heads * c.HeadWidth
	return &attention{
		Query:  nn.NewLinear(c.Width, inner),
		Key:    nn.NewLinear(c.Width, inner),
		Value:  nn.NewLinear(c.Width, inner),
		Output: nn.NewLinear(inner, c.Width),
		heads:  c.Heads,
	}
}

// forward adds to stream what the rows of x gather from the rows of source.
func (a *attention) forward(p *tensor.Pass, stream, x, source *tensor.Tensor, sequences []tensor.Sequence, bias *tensor.RelativeBias) *tensor.Tensor {
	q, k, v := a.Query.Forward(p, x), a.Key.Forward(p, source), a.Value.Forward(p, source)
	gathered := p.Attend(q, k, v, tensor.Attention{Heads: a.heads, Sequences: sequences, Bias: bias})
	return a.Output.ForwardTo(p, gathered, tensor.Ending{Plus: stream})
}

// feedForward has either In (T5 1.0) or Gate and Gated (T5 1.1).
type feedForward struct {
	Norm       *nn.RMSNorm `weight:"layer_norm"`
	In         *nn.Linear  `weight:"DenseReluDense.wi"`
	Gated      *nn.Linear  `weight:"DenseReluDense.wi_1"`
	Gate       *nn.Linear  `weight:"DenseReluDense.wi_0"`
	Out        *nn.Linear  `weight:"DenseReluDense.wo"`
	activation tensor.Activation
}

func newFeedForward(c Config) *feedForward {
	kind := feedForwards[c.FeedForward]
	f := &feedForward{
		Norm:       nn.NewRMSNorm(c.Width, c.Epsilon),
		Out:        nn.NewLinear(c.HiddenWidth, c.Width),
		activation: kind.activation,
	}
	if kind.gated {
		f.Gate, f.Gated = nn.NewLinear(c.Width, c.HiddenWidth), nn.NewLinear(c.Width, c.HiddenWidth)
	} else {
		f.In = nn.NewLinear(c.Width, c.HiddenWidth)
	}
	return f
}

func (f *feedForward) forward(p *tensor.Pass, stream *tensor.Tensor) *tensor.Tensor {
	h := f.Norm.Forward(p, stream)
	if f.Gate != nil {
		h = f.Gate.ForwardTo(p, h, tensor.Ending{Activation: f.activation, Times: f.Gated.Forward(p, h)})
	} else {
		h = f.In.ForwardTo(p, h, tensor.Ending{Activation: f.activation})
	}
	return f.Out.ForwardTo(p, h, tensor.Ending{Plus: stream})
}
