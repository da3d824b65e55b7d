package bert

import (
	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
)

type encoder struct {
	Embeddings *embeddings `weight:"embeddings"`
	Widen      *nn.Linear  `albert:"encoder.embedding_hidden_mapping_in"`

	// Blocks is in the order of use. ALBERT's repeat, and are named by Groups.
	Blocks []*block `bert:"encoder.layer" distilbert:"transformer.layer"`
	Groups []group  `albert:"encoder.albert_layer_groups"`

	firstPosition int
}

type group struct {
	Blocks []*block `weight:"albert_layers"`
}

func newEncoder(c Config) *encoder {
	e := &encoder{Embeddings: newEmbeddings(c), firstPosition: c.firstPosition()}
	if c.Type != ALBERT {
		e.Blocks = newBlocks(c, c.Layers)
		return e
	}
	e.Widen = nn.NewAffine(c.EmbeddingWidth, c.Width)
	for range c.Groups {
		e.Groups = append(e.Groups, group{newBlocks(c, c.GroupSize)})
	}
	for step := range c.Layers {
		e.Blocks = append(e.Blocks, e.Groups[step*c.Groups/c.Layers].Blocks...)
	}
	return e
}

// forward returns [tokens, width], or, if position is set, [texts, width] for
// that position of each text.
func (e *encoder) forward(p *tensor.Pass, texts []nn.Text, position func(nn.Text) int) *tensor.Tensor {
	mark, stack := p.Mark(), nn.NewStack(texts, e.firstPosition)
	x := e.Embeddings.forward(p, stack)
	if e.Widen != nil {
		x = e.Widen.Forward(p, x)
	}
	for i, block := range e.Blocks {
		p.Sweep(mark, x)
		if i == len(e.Blocks)-1 && position != nil {
			rows, sequences := nn.Pick(texts, position)
			return block.forward(p, p.Embed(x, rows), x, sequences)
		}
		x = block.forward(p, x, x, stack.Sequences)
	}
	return x
}

type embeddings struct {
	Words     *nn.Embedding `weight:"word_embeddings"`
	Segments  *nn.Embedding `weight:"token_type_embeddings"` // DistilBERT has none
	Positions *nn.Embedding `weight:"position_embeddings"`
	Norm      *nn.Norm      `weight:"LayerNorm"`
}

func newEmbeddings(c Config) *embeddings {
	e := &embeddings{
		Words:     nn.NewEmbedding(c.Vocabulary, c.EmbeddingWidth),
		Positions: nn.NewEmbedding(c.Positions, c.EmbeddingWidth),
		Norm:      nn.NewLayerNorm(c.EmbeddingWidth, c.Epsilon),
	}
	if c.Segments > 0 {
		e.Segments = nn.NewEmbedding(c.Segments, c.EmbeddingWidth)
	}
	return e
}

func (e *embeddings) forward(p *tensor.Pass, stack nn.Stack) *tensor.Tensor {
	x := e.Words.Forward(p, stack.Tokens)
	if e.Segments != nil {
		if e.Segments.Weight.Shape[0] == 1 {
			clear(stack.Segments) // a RoBERTa may have BERT's tokenizer, which marks two
		}
		x = p.Add(x, e.Segments.Forward(p, stack.Segments))
	}
	return e.Norm.Forward(p, p.Add(x, e.Positions.Forward(p, stack.Positions)))
}

type block struct {
	Attention   *nn.Attention   `weight:"attention"`
	Norm        *nn.Norm        `bert:"attention.output.LayerNorm" distilbert:"sa_layer_norm" albert:"attention.LayerNorm"`
	FeedForward *nn.FeedForward `weight:""`
}

func newBlocks(c Config, n int) []*block {
	blocks := make([]*block, n)
	for i := range blocks {
		blocks[i] = &block{
			Attention:   nn.NewAttention(c.Width, c.Heads),
			Norm:        nn.NewLayerNorm(c.Width, c.Epsilon),
			FeedForward: nn.NewFeedForward(c.Width, c.HiddenWidth, c.Activation.Activation, c.Epsilon),
		}
	}
	return blocks
}

// forward returns the next state of x, which is some or all of the rows of source.
func (b *block) forward(p *tensor.Pass, x, source *tensor.Tensor, sequences []tensor.Sequence) *tensor.Tensor {
	x = b.Norm.Forward(p, b.Attention.Forward(p, x, x, source, sequences, nil))
	return b.FeedForward.Forward(p, x)
}
