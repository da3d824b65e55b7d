package load

import (
	"fmt"
	"slices"

	"github.com/lory-qa/lory/internal/checkpoint"
	"github.com/lory-qa/lory/internal/model/t5"
	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
)

// weight is a parameter of a model and the checkpoint's tensor for it.
type weight struct {
	*nn.Param
	name string
}

func (w weight) read(source *checkpoint.Checkpoint) ([]float32, error) {
	return source.Read(w.name, w.Shape...)
}

// match pairs a model's parameters with a checkpoint's tensors. Either side
// having one left over is an error: the result would be some other model.
func match(model *t5.Model, source *checkpoint.Checkpoint) ([]weight, error) {
	var weights []weight
	known := make(map[string]bool)
	for name, param := range nn.Params(model) {
		names := append([]string{name}, param.Aliases...)
		found := max(slices.IndexFunc(names, source.Has), 0)
		if err := source.Check(names[found], param.Shape...); err != nil {
			return nil, err
		}
		weights = append(weights, weight{param, names[found]})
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

// upload gives a float32 value to each weight that has none yet. Weights read
// from one tensor share it.
func upload(weights []weight, source *checkpoint.Checkpoint, device tensor.Device) error {
	uploaded := make(map[string]*tensor.Tensor)
	for _, w := range weights {
		if w.Value != nil {
			continue
		}
		if uploaded[w.name] == nil {
			values, err := w.read(source)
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
