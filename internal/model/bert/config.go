package bert

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/lory-qa/lory/internal/model"
	"github.com/lory-qa/lory/internal/tensor"
)

// The values of Config.Type.
const (
	BERT       = "bert"
	RoBERTa    = "roberta"
	XLMRoBERTa = "xlm-roberta"
	DistilBERT = "distilbert"
	ALBERT     = "albert"
)

// Config mirrors a checkpoint's config.json.
type Config struct {
	Type        string           `json:"model_type"`
	Vocabulary  int              `json:"vocab_size"`
	Width       int              `json:"hidden_size"`
	Heads       int              `json:"num_attention_heads"`
	HiddenWidth int              `json:"intermediate_size"`
	Layers      int              `json:"num_hidden_layers"`
	Activation  model.Activation `json:"hidden_act"`
	Epsilon     float32          `json:"layer_norm_eps"`
	Positions   int              `json:"max_position_embeddings"`
	Segments    int              `json:"type_vocab_size"`
	Padding     int              `json:"pad_token_id"`
	Tied        bool             `json:"tie_word_embeddings"`

	// ALBERT's embeddings are narrower than its blocks, and each of its Layers
	// steps runs one of a few groups of blocks.
	EmbeddingWidth int `json:"embedding_size"`
	Groups         int `json:"num_hidden_groups"`
	GroupSize      int `json:"inner_group_num"`

	// Other values of these make another architecture.
	PositionKind string `json:"position_embedding_type"`
	Decoder      bool   `json:"is_decoder"`
}

// ParseConfig reads the config.json of a model of the given type. Absent keys
// take Transformers' defaults.
func ParseConfig(modelType string, data []byte) (Config, error) {
	c := Config{
		Type: modelType, Vocabulary: 30522, Width: 768, Heads: 12, HiddenWidth: 3072, Layers: 12,
		Activation: model.Activation{Activation: tensor.GELU}, Epsilon: 1e-12, Positions: 512, Segments: 2,
		Padding: 1, Tied: true, EmbeddingWidth: 128, Groups: 1, GroupSize: 1, PositionKind: "absolute",
	}
	var target any = &c
	switch modelType {
	case RoBERTa:
		c.Vocabulary = 50265
	case ALBERT:
		c.Vocabulary, c.Width, c.Heads, c.HiddenWidth, c.Activation.Activation = 30000, 4096, 64, 16384, tensor.GELUTanh
	case DistilBERT:
		c.Layers, c.Segments = 6, 0
		target = &struct {
			*Config
			Width       *int              `json:"dim"`
			Heads       *int              `json:"n_heads"`
			HiddenWidth *int              `json:"hidden_dim"`
			Layers      *int              `json:"n_layers"`
			Activation  *model.Activation `json:"activation"`

			// DistilBERT pays these no heed.
			Epsilon   any `json:"layer_norm_eps"`
			HiddenAct any `json:"hidden_act"`
			Segments  any `json:"type_vocab_size"`
		}{Config: &c, Width: &c.Width, Heads: &c.Heads, HiddenWidth: &c.HiddenWidth, Layers: &c.Layers, Activation: &c.Activation}
	}
	if err := json.Unmarshal(data, target); err != nil {
		return Config{}, err
	}
	if modelType != ALBERT {
		c.EmbeddingWidth = c.Width
	}
	return c, c.validate()
}

func (c Config) validate() error {
	switch {
	case c.PositionKind != "absolute":
		return fmt.Errorf(`position_embedding_type is %q, want "absolute"`, c.PositionKind)
	case c.Decoder:
		return errors.New("is_decoder is true, and Lory runs this family only as an encoder")
	}
	return cmp.Or(
		model.Within("vocab_size", c.Vocabulary, 2, model.MaxVocabulary),
		model.Within("hidden_size", c.Width, 1, model.MaxSize),
		model.CheckHeads("num_attention_heads", c.Heads, c.Width),
		model.Within("intermediate_size", c.HiddenWidth, 1, model.MaxSize),
		model.Within("num_hidden_layers", c.Layers, 1, model.MaxCount),
		model.Within("pad_token_id", c.Padding, 0, c.Vocabulary-1),
		model.Within("max_position_embeddings", c.Positions, c.firstPosition()+1, model.MaxSize),
		model.Within("type_vocab_size", c.Segments, 0, model.MaxCount),
		model.Within("embedding_size", c.EmbeddingWidth, 1, model.MaxSize),
		model.Within("num_hidden_groups", c.Groups, 1, c.Layers),
		model.Within("inner_group_num", c.GroupSize, 1, model.MaxCount),
	)
}

// Shape returns the model's size.
func (c Config) Shape() model.Shape {
	shape := model.Shape{Vocabulary: c.Vocabulary, Width: c.Width, Window: c.Positions - c.firstPosition()}
	if c.Segments > 1 {
		shape.Segments = c.Segments
	}
	return shape
}

// family returns the type under whose names the weights are stored.
func (c Config) family() string {
	if c.Type == XLMRoBERTa {
		return RoBERTa
	}
	return c.Type
}

// firstPosition is past the padding token's id in RoBERTa, which gives padding
// that position.
func (c Config) firstPosition() int {
	if c.family() == RoBERTa {
		return c.Padding + 1
	}
	return 0
}
