package t5

import (
	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
)

// Every sublayer reads a normalised copy of the residual stream and adds its
// output to the stream itself.

type encoderBlock struct {
	SelfNorm    *nn.Norm      `weight:"layer.0.layer_norm"`
	Self        *nn.Attention `weight:"layer.0.SelfAttention"`
	FeedForward *feedForward  `weight:"layer.1"`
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
	x = b.Self.Forward(p, x, h, h, self, bias)
	return b.FeedForward.forward(p, x)
}

type decoderBlock struct {
	SelfNorm    *nn.Norm      `weight:"layer.0.layer_norm"`
	Self        *nn.Attention `weight:"layer.0.SelfAttention"`
	CrossNorm   *nn.Norm      `weight:"layer.1.layer_norm"`
	Cross       *nn.Attention `weight:"layer.1.EncDecAttention"`
	FeedForward *feedForward  `weight:"layer.2"`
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
	x = b.Self.Forward(p, x, h, h, self, bias)
	x = b.Cross.Forward(p, x, b.CrossNorm.Forward(p, x), memory, cross, nil)
	return b.FeedForward.forward(p, x)
}

// newAttention has no biases, and leaves its scores unscaled.
func newAttention(c Config) *nn.Attention {
	inner := c.Heads * c.HeadWidth
	return &nn.Attention{
		Query:  nn.NewLinear(c.Width, inner),
		Key:    nn.NewLinear(c.Width, inner),
		Value:  nn.NewLinear(c.Width, inner),
		Output: nn.NewLinear(inner, c.Width),
		Heads:  c.Heads,
	}
}

// feedForward has either In (T5 1.0) or Gate and Gated (T5 1.1).
type feedForward struct {
	Norm       *nn.Norm   `weight:"layer_norm"`
	In         *nn.Linear `weight:"DenseReluDense.wi"`
	Gated      *nn.Linear `weight:"DenseReluDense.wi_1"`
	Gate       *nn.Linear `weight:"DenseReluDense.wi_0"`
	Out        *nn.Linear `weight:"DenseReluDense.wo"`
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
