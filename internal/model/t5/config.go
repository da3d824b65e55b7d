package t5

import (
	"encoding/json"
	"fmt"

	"github.com/lory-qa/lory/internal/tensor"
)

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

// Limits on a configuration. The largest T5s have 24 layers, 128 heads, a
// feed-forward width of 65,536 and 250,112 tokens.
const (
	maxCount      = 1 << 8  // layers, heads and a head's width
	maxSize       = 1 << 17 // sums of 8-bit products fit 32 bits up to here
	maxVocabulary = 1 << 22
)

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
	for _, field := range []struct {
		key           string
		value, lo, hi int
	}{
		{"vocab_size", c.Vocabulary, 2, maxVocabulary},
		{"d_model", c.Width, 1, maxSize},
		{"d_kv", c.HeadWidth, 1, maxCount},
		{"num_heads", c.Heads, 1, maxCount},
		{"d_ff", c.HiddenWidth, 1, maxSize},
		{"num_layers", c.Layers, 1, maxCount},
		{"num_decoder_layers", c.DecoderLayers, 1, maxCount},
		{"relative_attention_num_buckets", c.Buckets, 4, maxSize},
		{"relative_attention_max_distance", c.MaxDistance, c.Buckets/2 + 1, maxSize},
		{"decoder_start_token_id", int(c.Start), 0, c.Vocabulary - 1},
		{"eos_token_id", int(c.End), 0, c.Vocabulary - 1},
	} {
		if field.value < field.lo || field.value > field.hi {
			return fmt.Errorf("%s is %d, want %d to %d", field.key, field.value, field.lo, field.hi)
		}
	}
	if _, ok := feedForwards[c.FeedForward]; !ok {
		return fmt.Errorf(`feed_forward_proj is %q, want "relu" or "gated-gelu"`, c.FeedForward)
	}
	return nil
}
