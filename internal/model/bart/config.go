package bart

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/lory-qa/lory/internal/model"
	"github.com/lory-qa/lory/internal/tensor"
)

// Config mirrors a checkpoint's config.json.
type Config struct {
	Vocabulary         int              `json:"vocab_size"`
	Width              int              `json:"d_model"`
	EncoderLayers      int              `json:"encoder_layers"`
	EncoderHeads       int              `json:"encoder_attention_heads"`
	EncoderHiddenWidth int              `json:"encoder_ffn_dim"`
	DecoderLayers      int              `json:"decoder_layers"`
	DecoderHeads       int              `json:"decoder_attention_heads"`
	DecoderHiddenWidth int              `json:"decoder_ffn_dim"`
	Activation         model.Activation `json:"activation_function"`
	Positions          int              `json:"max_position_embeddings"`
	Start              int32            `json:"decoder_start_token_id"`
	ScaleEmbedding     bool             `json:"scale_embedding"`
	Tied               bool             `json:"tie_word_embeddings"`
}

// ParseConfig reads config.json. Absent keys take Transformers' defaults.
func ParseConfig(data []byte) (Config, error) {
	c := Config{
		Vocabulary: 50265, Width: 1024, EncoderLayers: 12, EncoderHeads: 16, EncoderHiddenWidth: 4096,
		DecoderLayers: 12, DecoderHeads: 16, DecoderHiddenWidth: 4096,
		Activation: model.Activation{Activation: tensor.GELU}, Positions: 1024, Start: 2, Tied: true,
	}
	if err := json.Unmarshal(data, &c); err != nil {
		return Config{}, err
	}
	if c.ScaleEmbedding || !c.Tied {
		return Config{}, errors.New("only a BART with scale_embedding false and tie_word_embeddings true is supported")
	}
	return c, cmp.Or(
		model.Within("vocab_size", c.Vocabulary, 2, model.MaxVocabulary),
		model.Within("d_model", c.Width, 1, model.MaxSize),
		model.Within("encoder_layers", c.EncoderLayers, 1, model.MaxCount),
		model.CheckHeads("encoder_attention_heads", c.EncoderHeads, c.Width),
		model.Within("encoder_ffn_dim", c.EncoderHiddenWidth, 1, model.MaxSize),
		model.Within("decoder_layers", c.DecoderLayers, 1, model.MaxCount),
		model.CheckHeads("decoder_attention_heads", c.DecoderHeads, c.Width),
		model.Within("decoder_ffn_dim", c.DecoderHiddenWidth, 1, model.MaxSize),
		model.Within("max_position_embeddings", c.Positions, 1, model.MaxSize),
		model.Within("decoder_start_token_id", int(c.Start), 0, c.Vocabulary-1),
	)
}

// Shape returns the model's size.
func (c Config) Shape() model.Shape {
	return model.Shape{Vocabulary: c.Vocabulary, Width: c.Width, Window: c.Positions}
}
