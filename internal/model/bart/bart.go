// Package bart implements BART as a classifier: its encoder and its decoder both
// read the text, and the decoder's last state is labelled.
//
// Paper: Lewis et al., https://arxiv.org/abs/1910.13461. Weight names and
// numerical results follow Transformers' BartForSequenceClassification.
package bart

import (
	"strings"

	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
)

const (
	firstPosition = 2 // the table's earlier rows are unused
	epsilon       = 1e-5
)

// Model is a BART. Once loaded it never changes, so passes may share it.
type Model struct {
	Words   *nn.Embedding `weight:"model.shared"`
	Encoder *stack        `weight:"model.encoder"`
	Decoder *stack        `weight:"model.decoder"`
	Pooler  *nn.Linear    `weight:"classification_head.dense"`
	Output  *nn.Linear    `weight:"classification_head.out_proj"`

	start int32
}

// New returns a model with so many labels, whose weights are yet to be loaded.
func New(c Config, labels int) *Model {
	m := &Model{
		Words:   nn.NewEmbedding(c.Vocabulary, c.Width),
		Encoder: newStack(c, c.EncoderLayers, c.EncoderHeads, c.EncoderHiddenWidth),
		Decoder: newStack(c, c.DecoderLayers, c.DecoderHeads, c.DecoderHiddenWidth),
		Pooler:  nn.NewAffine(c.Width, c.Width),
		Output:  nn.NewReadout(c.Width, labels),
		start:   c.Start,
	}
	m.Words.Weight.Aliases = []string{"model.encoder.embed_tokens.weight", "model.decoder.embed_tokens.weight"}
	for _, b := range m.Decoder.Blocks {
		b.Cross, b.CrossNorm = nn.NewAttention(c.Width, c.DecoderHeads), nn.NewLayerNorm(c.Width, epsilon)
	}
	return m
}

// Families implements [nn.Model].
func (*Model) Families() []string {
	return []string{"bart"}
}

// Ignores implements [nn.Model]. Conversions from fairseq keep its version numbers.
func (*Model) Ignores(name string) bool {
	return strings.HasSuffix(name, "coder.version")
}

// Forward implements [nn.Encoder].
func (m *Model) Forward(p *tensor.Pass, texts []nn.Text) *tensor.Tensor {
	in, mark := nn.NewStack(texts, firstPosition), p.Mark()
	memory := m.Encoder.embed(p, m.Words.Forward(p, in.Tokens), in.Positions)
	for _, block := range m.Encoder.Blocks {
		memory = block.forward(p, memory, memory, nil, in.Sequences, nil)
		p.Sweep(mark, memory)
	}

	shifted, causal := m.shift(texts)
	mark = p.Mark()
	x := m.Decoder.embed(p, m.Words.Forward(p, shifted), in.Positions)
	last := len(m.Decoder.Blocks) - 1
	for _, block := range m.Decoder.Blocks[:last] {
		x = block.forward(p, x, x, memory, causal, in.Sequences)
		p.Sweep(mark, x)
	}
	rows, whole := nn.Pick(texts, nn.Text.Last) // a last token sees all the others
	x = m.Decoder.Blocks[last].forward(p, p.Embed(x, rows), x, memory, whole, whole)

	return m.Output.Forward(p, m.Pooler.ForwardTo(p, x, tensor.Ending{Activation: tensor.Tanh}))
}

// shift returns the decoder's input, which is each text a step late, and the
// sequences in which a token sees only those before it.
func (m *Model) shift(texts []nn.Text) (tokens []int32, causal []tensor.Sequence) {
	for _, text := range texts {
		n := len(text.Tokens)
		tokens = append(append(tokens, m.start), text.Tokens[:n-1]...)
		causal = append(causal, tensor.Sequence{Queries: n, Keys: n, Parents: tensor.Chain(n)})
	}
	return tokens, causal
}

// stack is the encoder or the decoder.
type stack struct {
	Positions *nn.Embedding `weight:"embed_positions"`
	Norm      *nn.Norm      `weight:"layernorm_embedding"`
	Blocks    []*block      `weight:"layers"`
}

func newStack(c Config, layers, heads, hiddenWidth int) *stack {
	s := &stack{Positions: nn.NewEmbedding(firstPosition+c.Positions, c.Width), Norm: nn.NewLayerNorm(c.Width, epsilon)}
	for range layers {
		s.Blocks = append(s.Blocks, &block{
			Self:        nn.NewAttention(c.Width, heads),
			SelfNorm:    nn.NewLayerNorm(c.Width, epsilon),
			FeedForward: nn.NewFeedForward(c.Width, hiddenWidth, c.Activation.Activation, epsilon),
		})
	}
	return s
}

func (s *stack) embed(p *tensor.Pass, words *tensor.Tensor, positions []int32) *tensor.Tensor {
	return s.Norm.Forward(p, p.Add(words, s.Positions.Forward(p, positions)))
}

type block struct {
	Self        *nn.Attention   `weight:"self_attn"`
	SelfNorm    *nn.Norm        `weight:"self_attn_layer_norm"`
	Cross       *nn.Attention   `weight:"encoder_attn"` // only in the decoder
	CrossNorm   *nn.Norm        `weight:"encoder_attn_layer_norm"`
	FeedForward *nn.FeedForward `weight:""`
}

// forward returns the next state of x, which is some or all of the rows of source.
func (b *block) forward(p *tensor.Pass, x, source, memory *tensor.Tensor, self, cross []tensor.Sequence) *tensor.Tensor {
	x = b.SelfNorm.Forward(p, b.Self.Forward(p, x, x, source, self, nil))
	if b.Cross != nil {
		x = b.CrossNorm.Forward(p, b.Cross.Forward(p, x, x, memory, cross, nil))
	}
	return b.FeedForward.Forward(p, x)
}
