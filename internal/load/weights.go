package load

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/lory-qa/lory/internal/checkpoint"
	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
)

// weight is a parameter of a model and the checkpoint's tensor for it.
type weight struct {
	*nn.Param
	name string
	read func() ([]float32, error)
}

// formerNames are those that checkpoints converted from TensorFlow use.
var formerNames = strings.NewReplacer("LayerNorm.weight", "LayerNorm.gamma", "LayerNorm.bias", "LayerNorm.beta")

// match pairs a model's parameters with a checkpoint's tensors. Either side
// having one left over is an error: the result would be some other model.
func match(model nn.Model, source *checkpoint.Checkpoint) ([]weight, error) {
	var weights []weight
	known := make(map[string]bool)
	for name, param := range nn.Params(model) {
		names := append([]string{name, formerNames.Replace(name)}, param.Aliases...)
		found := names[max(slices.IndexFunc(names, source.Has), 0)]
		if err := source.Check(found, param.Shape...); err != nil {
			return nil, err
		}
		w := weight{param, found, func() ([]float32, error) { return read(source, found, param) }}
		if tied := slices.IndexFunc(weights, func(other weight) bool { return other.name == found }); tied >= 0 {
			w.read = sync.OnceValues(w.read) // converting from another type makes a copy
			weights[tied].read = w.read
		}
		weights = append(weights, w)
		for _, name := range names {
			known[name] = true
		}
	}
	for _, name := range source.Names() {
		if !known[name] && !model.Ignores(name) {
			return nil, fmt.Errorf("tensor %q has no place in the model that config.json describes", name)
		}
	}
	return weights, nil
}

// read returns a parameter's matrix, row by row.
func read(source *checkpoint.Checkpoint, name string, param *nn.Param) ([]float32, error) {
	stored, err := source.Read(name, param.Shape...)
	if err != nil || param.Layout != nn.ByColumns {
		return stored, err
	}
	rows, cols := param.Dims()
	values := make([]float32, len(stored))
	for j := range cols {
		for i, value := range stored[j*rows:][:rows] {
			values[i*cols+j] = value
		}
	}
	return values, nil
}

// upload gives a float32 value to each weight that has none yet. Weights read
// from one tensor share it.
func upload(weights []weight, device tensor.Device) error {
	uploaded := make(map[string]*tensor.Tensor)
	for _, w := range weights {
		if w.Value != nil {
			continue
		}
		if uploaded[w.name] == nil {
			values, err := w.read()
			if err != nil {
				return err
			}
			rows, cols := w.Dims()
			uploaded[w.name] = device.Upload(values, rows, cols)
		}
		w.Value = uploaded[w.name]
	}
	return nil
}
