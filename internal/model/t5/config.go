package t5

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/lory-qa/lory/internal/model"
	"github.com/lory-qa/lory/internal/tensor"
)

// window is the input length that T5 was trained on.
const window = 512

// Config mirrors a checkpoint's config.json.
type Config struct {
	Vocabulary    int     `json:"vocab_size"`
	Width         int     `json:"d_model"`
	HeadWidth     int     `json:"d_kv"`
	Heads         int     `json:"num_heads"`
	HiddenWidth   int     `json:"d_ff"`
	Layers        int     `json:"num_layers"`
	DecoderLayers int     `json:"num_decoder_layers"`
	Buckets       int     `json:"relative_attention_num_buckets"`
	MaxDistance   int     `json:"relative_attention_max_distance"`
	Epsilon       float32 `json:"layer_norm_epsilon"`
	FeedForward   string  `json:"feed_forward_proj"`
	Start         int32   `json:"decoder_start_token_id"`
	End           int32   `json:"eos_token_id"`

	// Tied lets the output layer fall back on the embedding's weights.
	Tied bool `json:"tie_word_embeddings"`

	// ScaleOutputs divides the decoder's output by √Width. Transformers 5 marks
	// every T5 as tied and writes this key; without it, Tied decides.
	ScaleOutputs *bool `json:"scale_decoder_outputs"`
}

// feedForwards holds the values of Config.FeedForward.
var feedForwards = map[string]struct {
	activation tensor.Activation
	gated      bool
}{
	"relu":       {tensor.ReLU, false},    // T5 1.0
	"gated-gelu": {tensor.GELUTanh, true}, // T5 1.1
}

// ParseConfig reads config.json. Absent keys take Transformers' defaults.
func ParseConfig(data []byte) (Config, error) {
	c := Config{
		Vocabulary: 32128, Width: 512, HeadWidth: 64, Heads: 8, HiddenWidth: 2048, Layers: 6,
		Buckets: 32, MaxDistance: 128, Epsilon: 1e-6, FeedForward: "relu", End: 1, Tied: true,
	}
	if err := json.Unmarshal(data, &c); err != nil {
		return Config{}, err
	}
	if c.DecoderLayers == 0 {
		c.DecoderLayers = c.Layers
	}
	if c.ScaleOutputs == nil {
		c.ScaleOutputs = new(c.Tied)
	}
	return c, c.validate()
}

func (c Config) validate() error {
	if _, ok := feedForwards[c.FeedForward]; !ok {
		return fmt.Errorf(`feed_forward_proj is %q, want "relu" or "gated-gelu"`, c.FeedForward)
	}
	return cmp.Or(
		model.Within("vocab_size", c.Vocabulary, 2, model.MaxVocabulary),
		model.Within("d_model", c.Width, 1, model.MaxSize),
		model.Within("d_kv", c.HeadWidth, 1, model.MaxCount),
		model.Within("num_heads", c.Heads, 1, model.MaxCount),
		model.Within("d_ff", c.HiddenWidth, 1, model.MaxSize),
		model.Within("num_layers", c.Layers, 1, model.MaxCount),
		model.Within("num_decoder_layers", c.DecoderLayers, 1, model.MaxCount),
		model.Within("relative_attention_num_buckets", c.Buckets, 4, model.MaxSize),
		model.Within("relative_attention_max_distance", c.MaxDistance, c.Buckets/2+1, model.MaxSize),
		model.Within("decoder_start_token_id", int(c.Start), 0, c.Vocabulary-1),
		model.Within("eos_token_id", int(c.End), 0, c.Vocabulary-1),
	)
}

// Shape returns the model's size.
func (c Config) Shape() model.Shape {
	return model.Shape{Vocabulary: c.Vocabulary, Width: c.Width, Window: window}
}
