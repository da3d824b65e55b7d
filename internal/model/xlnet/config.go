package xlnet

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/lory-qa/lory/internal/model"
	"github.com/lory-qa/lory/internal/tensor"
)

// window is the length that XLNet was trained on. Its positions have no limit.
const window = 512

// Config mirrors a checkpoint's config.json.
type Config struct {
	Vocabulary        int               `json:"vocab_size"`
	Width             int               `json:"d_model"`
	Heads             int               `json:"n_head"`
	HiddenWidth       int               `json:"d_inner"`
	Layers            int               `json:"n_layer"`
	Activation        model.Activation  `json:"ff_activation"`
	Epsilon           float32           `json:"layer_norm_eps"`
	MaxDistance       int               `json:"clamp_len"` // none, unless positive
	SummaryActivation *model.Activation `json:"summary_activation"`

	variant
}

// variant holds the keys whose other values make another architecture.
type variant struct {
	Direction string `json:"attn_type"`
	Mirrored  bool   `json:"bi_data"`
	Summary   string `json:"summary_type"`
	Projected bool   `json:"summary_use_proj"`
}

// ParseConfig reads config.json. Absent keys take Transformers' defaults.
func ParseConfig(data []byte) (Config, error) {
	released := variant{Direction: "bi", Summary: "last", Projected: true}
	c := Config{
		Vocabulary: 32000, Width: 1024, Heads: 16, HiddenWidth: 4096, Layers: 24, Epsilon: 1e-12, variant: released,
		Activation: model.Activation{Activation: tensor.GELU}, SummaryActivation: &model.Activation{Activation: tensor.Tanh},
	}
	if err := json.Unmarshal(data, &c); err != nil {
		return Config{}, err
	}
	c.SummaryActivation = cmp.Or(c.SummaryActivation, new(model.Activation)) // null is none
	if c.variant != released {
		return Config{}, errors.New(`only an XLNet with attn_type "bi", bi_data false, summary_type "last" and summary_use_proj true is supported`)
	}
	if c.Width%2 != 0 {
		return Config{}, errors.New("d_model is odd")
	}
	return c, cmp.Or(
		model.Within("vocab_size", c.Vocabulary, 2, model.MaxVocabulary),
		model.Within("d_model", c.Width, 2, model.MaxSize),
		model.CheckHeads("n_head", c.Heads, c.Width),
		model.Within("d_inner", c.HiddenWidth, 1, model.MaxSize),
		model.Within("n_layer", c.Layers, 1, model.MaxCount),
	)
}

// Shape returns the model's size.
func (c Config) Shape() model.Shape {
	return model.Shape{Vocabulary: c.Vocabulary, Width: c.Width, Window: window}
}
