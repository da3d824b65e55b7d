// Package bert implements BERT and the encoders that differ from it only in
// details: RoBERTa, XLM-RoBERTa, DistilBERT and ALBERT.
//
// Papers: Devlin et al., https://arxiv.org/abs/1810.04805, and for ALBERT Lan et
// al., https://arxiv.org/abs/1909.11942. Weight names and numerical results
// follow Transformers.
package bert

import (
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/model"
	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
)

// Model is an encoder with one of three heads. Once loaded it never changes, so
// passes may share it.
type Model struct {
	Encoder *encoder `bert:"bert" roberta:"roberta" distilbert:"distilbert" albert:"albert"`

	Span       *nn.Linear  `weight:"qa_outputs"`
	Classifier *classifier `weight:""`
	Predictor  *predictor  `bert:"cls.predictions" roberta:"lm_head" distilbert:"" albert:"predictions"`

	config Config
	head   nn.Head
}

// New returns a model whose weights are yet to be loaded.
func New(c Config, task model.Task) *Model {
	m := &Model{Encoder: newEncoder(c), config: c, head: task.Head}
	switch task.Head {
	case nn.SpanHead:
		m.Span = nn.NewReadout(c.Width, task.Outputs)
	case nn.ChoiceHead, nn.LabelHead:
		m.Classifier = newClassifier(c, task.Outputs)
	case nn.MaskHead:
		m.Predictor = newPredictor(c)
		if c.Tied {
			m.tie()
		}
	}
	return m
}

// tie lets the word embeddings and the output layer stand in for each other, as a
// checkpoint may keep either.
func (m *Model) tie() {
	words, output := &m.Encoder.Embeddings.Words.Weight, &m.Predictor.Output.Weight
	for name, param := range nn.Params(m) {
		switch param {
		case words:
			output.Aliases = []string{name}
		case output:
			words.Aliases = []string{name}
		}
	}
}

// Families implements [nn.Model].
func (m *Model) Families() []string {
	switch family := m.config.family(); {
	case family != RoBERTa:
		return []string{family}
	case m.head == nn.LabelHead:
		return []string{"roberta_labels", RoBERTa, BERT}
	}
	return []string{RoBERTa, BERT}
}

// Ignores implements [nn.Model]. Checkpoints keep counting buffers, and layers
// from pre-training that their head does not use.
func (m *Model) Ignores(name string) bool {
	unused := []string{m.config.family() + ".pooler.", "cls.", "lm_head.", "predictions.", "sop_classifier."}
	return strings.HasSuffix(name, ".embeddings.position_ids") ||
		slices.ContainsFunc(unused, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// Forward implements [nn.Encoder].
func (m *Model) Forward(p *tensor.Pass, texts []nn.Text) *tensor.Tensor {
	switch m.head {
	case nn.SpanHead:
		return m.Span.Forward(p, m.Encoder.forward(p, texts, nil))
	case nn.MaskHead:
		return m.Predictor.forward(p, m.Encoder.forward(p, texts, func(t nn.Text) int { return t.Masked }))
	}
	return m.Classifier.forward(p, m.Encoder.forward(p, texts, func(nn.Text) int { return 0 }))
}
