// Package t5 implements the T5 encoder-decoder, in versions 1.0 (MACAW,
// UnifiedQA) and 1.1 (Flan-T5).
//
// Paper: Raffel et al., https://arxiv.org/abs/1910.10683. Weight names and
// numerical results follow Transformers' T5ForConditionalGeneration.
package t5

import (
	"math"
	"strings"

	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
)

// Model is a T5. Once loaded it never changes, so passes may share it.
type Model struct {
	Embedding *nn.Embedding `weight:"shared"`
	Encoder   *encoder      `weight:"encoder"`
	Decoder   *decoder      `weight:"decoder"`
	Head      *nn.Linear    `weight:"lm_head"`
}

// embeddingNames are the names under which checkpoints keep the one embedding.
var embeddingNames = []string{"shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight"}

// New returns a model whose weights are yet to be loaded.
func New(c Config) *Model {
	m := &Model{
		Embedding: nn.NewEmbedding(c.Vocabulary, c.Width),
		Encoder:   &encoder{Positions: newPositions(c, true), Norm: nn.NewRMSNorm(c.Width, c.Epsilon)},
		Decoder:   &decoder{Positions: newPositions(c, false), Norm: nn.NewRMSNorm(c.Width, c.Epsilon)},
		Head:      nn.NewLinear(c.Width, c.Vocabulary),
	}
	for range c.Layers {
		m.Encoder.Blocks = append(m.Encoder.Blocks, newEncoderBlock(c))
	}
	for range c.DecoderLayers {
		m.Decoder.Blocks = append(m.Decoder.Blocks, newDecoderBlock(c))
	}
	m.Embedding.Weight.Aliases = embeddingNames
	m.Head.Weight.Use = nn.Logits
	if c.Tied {
		m.Head.Weight.Aliases = embeddingNames
	}
	if *c.ScaleOutputs {
		m.Decoder.Norm.Scale = float32(1 / math.Sqrt(float64(c.Width)))
	}
	return m
}

// Families implements [nn.Model].
func (*Model) Families() []string {
	return []string{"t5"}
}

// Ignores implements [nn.Model]. Early conversions hold a position bias for
// cross-attention, which T5 never reads.
func (*Model) Ignores(name string) bool {
	return strings.HasSuffix(name, ".EncDecAttention.relative_attention_bias.weight")
}

// Forward returns next-token logits, [tokens, vocabulary], for the Tokens of
// every feed. It encodes each input that the feed's state has not seen.
func (m *Model) Forward(p *tensor.Pass, feeds []nn.Feed) *tensor.Tensor {
	b := newBatch(feeds)
	memory := m.Encoder.forward(p, m.Embedding.Forward(p, b.inputs), b)
	x := m.Decoder.forward(p, m.Embedding.Forward(p, b.outputs), memory, b)
	return m.Head.Forward(p, x)
}

type encoder struct {
	Blocks    []*encoderBlock `weight:"block"`
	Positions *positions      `weight:"block.0.layer.0.SelfAttention.relative_attention_bias"`
	Norm      *nn.Norm        `weight:"final_layer_norm"`
}

// forward maps [input tokens, width] to the same.
func (e *encoder) forward(p *tensor.Pass, x *tensor.Tensor, b *batch) *tensor.Tensor {
	if x.Rows == 0 {
		return x
	}
	bias, mark := e.Positions.bias(), p.Mark()
	for _, block := range e.Blocks {
		x = block.forward(p, x, b.encoding, bias)
		p.Sweep(mark, x)
	}
	return e.Norm.Forward(p, x)
}

type decoder struct {
	Blocks    []*decoderBlock `weight:"block"`
	Positions *positions      `weight:"block.0.layer.0.SelfAttention.relative_attention_bias"`
	Norm      *nn.Norm        `weight:"final_layer_norm"`
}

// forward maps [output tokens, width] to the same. memory is the encoder's
// output for the inputs that are new in this pass.
func (d *decoder) forward(p *tensor.Pass, x, memory *tensor.Tensor, b *batch) *tensor.Tensor {
	bias, mark := d.Positions.bias(), p.Mark()
	for layer, block := range d.Blocks {
		self, cross := b.decoding(layer)
		x = block.forward(p, x, memory, self, cross, bias)
		p.Sweep(mark, x)
	}
	return d.Norm.Forward(p, x)
}
