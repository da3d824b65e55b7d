// Package model holds what the architectures below it share in reading a
// checkpoint's config.json.
package model

import (
	"fmt"

	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
)

// Limits on a configuration. The largest T5s have 24 layers, 128 heads, a
// feed-forward width of 65,536 and 250,112 tokens.
const (
	MaxCount      = 1 << 8  // layers, heads and a head's width
	MaxSize       = 1 << 17 // sums of 8-bit products fit 32 bits up to here
	MaxVocabulary = 1 << 22
)

// Within returns an error unless the value of a key is from lo to hi.
func Within(key string, value, lo, hi int) error {
	if value < lo || value > hi {
		return fmt.Errorf("%s is %d, want %d to %d", key, value, lo, hi)
	}
	return nil
}

// CheckHeads returns an error unless so many heads, the value of a key, share a
// width evenly.
func CheckHeads(key string, heads, width int) error {
	if heads < 1 || heads > MaxCount || width%heads != 0 {
		return fmt.Errorf("%s is %d, want a divisor of the width, %d, up to %d", key, heads, width, MaxCount)
	}
	return nil
}

// Activation reads the name that Transformers gives an activation.
type Activation struct{ tensor.Activation }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (a *Activation) UnmarshalText(name []byte) error {
	switch string(name) {
	case "gelu", "gelu_python":
		a.Activation = tensor.GELU
	case "gelu_new", "gelu_fast", "gelu_pytorch_tanh":
		a.Activation = tensor.GELUTanh
	case "relu":
		a.Activation = tensor.ReLU
	case "tanh":
		a.Activation = tensor.Tanh
	default:
		return fmt.Errorf("the activation %q is not supported: Lory has gelu, gelu_new, relu and tanh", name)
	}
	return nil
}

// Task is what an encoder's head does.
type Task struct {
	Head nn.Head

	// Outputs is the number of logits in a row, for any head but [nn.MaskHead].
	Outputs int
}

// Shape is what a loader needs to know of a model's size.
type Shape struct {
	Vocabulary int
	Width      int
	Window     int // the most tokens in one input
	Segments   int // how many segment ids it takes; 0 for any number
}
