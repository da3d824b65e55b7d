// Package nn holds the layers that models are made of.
//
// A model is a struct of layers. Its tags spell the names that a checkpoint
// uses, so [Params] can list every weight for loading, saving or training
// without the model's help. A tag's key is `weight`, or, where families of
// checkpoints name one layer differently, the family.
package nn

import (
	"iter"
	"reflect"
	"strconv"

	"github.com/lory-qa/lory/internal/tensor"
)

// Model is a pointer to a struct of layers.
type Model interface {
	// Families returns the tag keys that name the model's weights, most specific
	// first. A field with none of them goes by `weight`.
	Families() []string

	// Ignores reports whether a checkpoint may hold a tensor that has no use.
	Ignores(name string) bool
}

// Param is one weight of a model. Constructors set all but Value, which is the
// loader's to fill.
type Param struct {
	Shape  []int // as a checkpoint stores it
	Layout Layout

	// Aliases are other full names to load it from, if its own is absent. Weights
	// loaded from one name are tied.
	Aliases []string

	Use   Use
	Value *tensor.Tensor
}

// Layout says how a stored tensor becomes a matrix.
type Layout int

// The layouts.
const (
	ByRows    Layout = iota // its first axis counts the rows
	ByColumns               // its first axis counts the columns
	OneRow
)

// Use tells a loader how a weight is used, and so how it may be stored.
type Use int

// The uses of a weight.
const (
	Any     Use = iota
	Product     // only as the matrix of a [tensor.Pass.Linear]
	Logits      // likewise, and the result goes straight to [tensor.Pass.Predict]
)

// Vector returns a weight that serves as one row.
func Vector(shape ...int) *Param {
	return &Param{Shape: shape, Layout: OneRow}
}

// Dims returns the shape of Value.
func (p *Param) Dims() (rows, cols int) {
	first, rest := p.Shape[0], 1
	for _, n := range p.Shape[1:] {
		rest *= n
	}
	switch p.Layout {
	case ByColumns:
		return rest, first
	case OneRow:
		return 1, first * rest
	}
	return first, rest
}

// value returns the tensor of an optional weight.
func (p *Param) value() *tensor.Tensor {
	if p == nil {
		return nil
	}
	return p.Value
}

// Params yields every weight of a model with its name: the tags on the way to it
// and its place in any slice, joined by dots. Untagged fields and nil pointers
// are skipped.
func Params(model Model) iter.Seq2[string, *Param] {
	return func(yield func(string, *Param) bool) {
		walker{append(model.Families(), "weight"), yield}.walk(reflect.ValueOf(model), "")
	}
}

type walker struct {
	keys  []string
	yield func(string, *Param) bool
}

func (w walker) walk(v reflect.Value, path string) bool {
	switch v.Kind() {
	case reflect.Pointer:
		return v.IsNil() || w.walk(v.Elem(), path)
	case reflect.Slice:
		for i := range v.Len() {
			if !w.walk(v.Index(i), join(path, strconv.Itoa(i))) {
				return false
			}
		}
	case reflect.Struct:
		if param, ok := reflect.TypeAssert[*Param](v.Addr()); ok {
			return w.yield(path, param)
		}
		for field, value := range v.Fields() {
			if name, ok := w.name(field.Tag); ok && !w.walk(value, join(path, name)) {
				return false
			}
		}
	}
	return true
}

func (w walker) name(tag reflect.StructTag) (string, bool) {
	for _, key := range w.keys {
		if name, ok := tag.Lookup(key); ok {
			return name, true
		}
	}
	return "", false
}

func join(path, name string) string {
	if path == "" || name == "" {
		return path + name
	}
	return path + "." + name
}
