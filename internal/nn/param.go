// Package nn holds the layers that models are made of.
//
// A model is a struct of layers. Its `weight` tags spell the names that a
// checkpoint uses, so [Params] can list every weight for loading, saving or
// training without the model's help.
package nn

import (
	"iter"
	"reflect"
	"strconv"

	"github.com/lory-qa/lory/internal/tensor"
)

// Param is one weight of a model. Constructors set all but Value, which is the
// loader's to fill.
type Param struct {
	Shape []int // as a checkpoint stores it

	// Aliases are other full names to load it from, if its own is absent. Weights
	// loaded from one name are tied.
	Aliases []string

	Use   Use
	Value *tensor.Tensor
}

// Use tells a loader how a weight is used, and so how it may be stored.
type Use int

// The uses of a weight.
const (
	Any     Use = iota
	Product     // only as the matrix of a [tensor.Pass.Linear]
	Logits      // likewise, and the result goes straight to [tensor.Pass.Predict]
)

// Dims returns the shape as a matrix, in which a vector is one row.
func (p *Param) Dims() (rows, cols int) {
	if len(p.Shape) == 1 {
		return 1, p.Shape[0]
	}
	return p.Shape[0], p.Shape[1]
}

// Params yields every weight of a model, which must be a pointer to a struct,
// with its name: the tags on the way to it and its place in any slice, joined
// by dots. Untagged fields and nil pointers are skipped.
func Params(model any) iter.Seq2[string, *Param] {
	return func(yield func(string, *Param) bool) {
		walk(reflect.ValueOf(model), "", yield)
	}
}

func walk(v reflect.Value, path string, yield func(string, *Param) bool) bool {
	switch v.Kind() {
	case reflect.Pointer:
		return v.IsNil() || walk(v.Elem(), path, yield)
	case reflect.Slice:
		for i := range v.Len() {
			if !walk(v.Index(i), join(path, strconv.Itoa(i)), yield) {
				return false
			}
		}
	case reflect.Struct:
		if param, ok := reflect.TypeAssert[*Param](v.Addr()); ok {
			return yield(path, param)
		}
		for field, value := range v.Fields() {
			if name, ok := field.Tag.Lookup("weight"); ok && !walk(value, join(path, name), yield) {
				return false
			}
		}
	}
	return true
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}
