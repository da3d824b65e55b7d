package bert

import (
	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
)

// classifier makes logits of a text's first token.
type classifier struct {
	Pooler *nn.Linear `bert:"bert.pooler.dense" roberta:"roberta.pooler.dense" roberta_labels:"classifier.dense" distilbert:"pre_classifier" albert:"albert.pooler"`
	Output *nn.Linear `weight:"classifier" roberta_labels:"classifier.out_proj"`

	activation tensor.Activation
}

func newClassifier(c Config, outputs int) *classifier {
	head := &classifier{nn.NewAffine(c.Width, c.Width), nn.NewReadout(c.Width, outputs), tensor.Tanh}
	if c.Type == DistilBERT {
		head.activation = tensor.ReLU
	}
	return head
}

func (c *classifier) forward(p *tensor.Pass, x *tensor.Tensor) *tensor.Tensor {
	return c.Output.Forward(p, c.Pooler.ForwardTo(p, x, tensor.Ending{Activation: c.activation}))
}

// predictor makes logits over the vocabulary of a masked token.
type predictor struct {
	Transform *nn.Linear `bert:"transform.dense" roberta:"dense" distilbert:"vocab_transform" albert:"dense"`
	Norm      *nn.Norm   `bert:"transform.LayerNorm" roberta:"layer_norm" distilbert:"vocab_layer_norm" albert:"LayerNorm"`
	Output    *nn.Linear `weight:"decoder" distilbert:"vocab_projector"`

	activation tensor.Activation
}

// biasAliases are the other names under which families keep the output's bias.
var biasAliases = []string{"cls.predictions.bias", "lm_head.bias", "predictions.bias"}

func newPredictor(c Config) *predictor {
	head := &predictor{
		Transform:  nn.NewReadout(c.Width, c.EmbeddingWidth),
		Norm:       nn.NewLayerNorm(c.EmbeddingWidth, c.Epsilon),
		Output:     nn.NewAffine(c.EmbeddingWidth, c.Vocabulary),
		activation: c.Activation.Activation,
	}
	if c.family() == RoBERTa {
		head.activation = tensor.GELU // whatever the blocks use
	}
	head.Output.Weight.Use = nn.Logits
	head.Output.Bias.Aliases = biasAliases
	return head
}

func (h *predictor) forward(p *tensor.Pass, x *tensor.Tensor) *tensor.Tensor {
	x = h.Transform.ForwardTo(p, x, tensor.Ending{Activation: h.activation})
	return h.Output.Forward(p, h.Norm.Forward(p, x))
}
