// Package xlnet implements XLNet as it is fine-tuned: the content stream alone,
// in both directions, with no permutation and no memory.
//
// Paper: Yang et al., https://arxiv.org/abs/1906.08237. Weight names and
// numerical results follow Transformers.
package xlnet

import (
	"strings"

	"github.com/lory-qa/lory/internal/model"
	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
)

// Model is an XLNet with a span head, or else one that reads the last token.
// Once loaded it never changes, so passes may share it.
type Model struct {
	Words  *nn.Embedding `weight:"transformer.word_embedding"`
	Blocks []*block      `weight:"transformer.layer"`

	Span    *nn.Linear `weight:"qa_outputs"`
	Summary *nn.Linear `weight:"sequence_summary.summary"`
	Output  *nn.Linear `weight:"logits_proj"`

	config Config
}

type block struct {
	Attention   *attention      `weight:"rel_attn"`
	FeedForward *nn.FeedForward `weight:"ff"`
}

// New returns a model whose weights are yet to be loaded.
func New(c Config, task model.Task) *Model {
	m := &Model{Words: nn.NewEmbedding(c.Vocabulary, c.Width), config: c}
	for range c.Layers {
		m.Blocks = append(m.Blocks, &block{newAttention(c), nn.NewFeedForward(c.Width, c.HiddenWidth, c.Activation.Activation, c.Epsilon)})
	}
	if task.Head == nn.SpanHead {
		m.Span = nn.NewReadout(c.Width, task.Outputs)
	} else {
		m.Summary, m.Output = nn.NewAffine(c.Width, c.Width), nn.NewReadout(c.Width, task.Outputs)
	}
	return m
}

// Families implements [nn.Model].
func (*Model) Families() []string {
	return []string{"xlnet"}
}

// Ignores implements [nn.Model]. Only pre-training uses the query stream.
func (*Model) Ignores(name string) bool {
	return name == "transformer.mask_emb" || strings.HasPrefix(name, "lm_loss.")
}

// Forward implements [nn.Encoder].
func (m *Model) Forward(p *tensor.Pass, texts []nn.Text) *tensor.Tensor {
	stack := nn.NewStack(texts, 0)
	related, mark := relate(p, m.config, stack), p.Mark()
	x := m.Words.Forward(p, stack.Tokens)
	for _, block := range m.Blocks {
		x = block.FeedForward.Forward(p, block.Attention.forward(p, x, stack.Sequences, related))
		p.Sweep(mark, x)
	}
	if m.Span != nil {
		return m.Span.Forward(p, x)
	}
	rows, _ := nn.Pick(texts, nn.Text.Last)
	x = m.Summary.ForwardTo(p, p.Embed(x, rows), tensor.Ending{Activation: m.config.SummaryActivation.Activation})
	return m.Output.Forward(p, x)
}
