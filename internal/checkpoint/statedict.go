package checkpoint

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/nlpodyssey/gopickle/types"
)

// maxRank bounds the number of a tensor's axes.
const maxRank = 16

// A stateDict is the table of contents of a PyTorch file: named views of
// storages, whose bytes lie elsewhere in the file.
type stateDict struct {
	views    []view
	storages map[string]*storage
}

type view struct {
	name    string
	tensor  tensor // without its data
	storage *storage
}

type storage struct {
	storageType
	size uint64 // in bytes
	data []byte // nil until found
}

type storageType struct {
	dtype string
	width int
}

// readStateDict decodes the pickle at the start of data, and returns what
// follows it. Entries that are not tensors are left out.
func readStateDict(data []byte) (*stateDict, []byte, error) {
	d := &stateDict{storages: map[string]*storage{}}
	value, rest, err := unpickle(data, d.loadStorage)
	if err != nil {
		return nil, nil, err
	}
	switch dict := value.(type) {
	case *types.Dict:
		for _, entry := range *dict {
			d.add(entry.Key, entry.Value)
		}
	case *types.OrderedDict:
		for e := dict.List.Front(); e != nil; e = e.Next() {
			entry := e.Value.(*types.OrderedDictEntry)
			d.add(entry.Key, entry.Value)
		}
	}
	if len(d.views) == 0 {
		return nil, nil, errors.New("the file holds no named tensors: save the model's state_dict()")
	}
	return d, rest, nil
}

func (d *stateDict) add(key, value any) {
	name, named := key.(string)
	if v, ok := value.(*view); ok && named {
		d.views = append(d.views, view{name, v.tensor, v.storage})
	}
}

// loadStorage resolves a reference: ("storage", type, key, device, length). The
// legacy format adds a sixth item, which has been None since PyTorch 0.4.
func (d *stateDict) loadStorage(id any) (any, error) {
	ref, ok := id.(*types.Tuple)
	if !ok || ref.Len() < 5 || ref.Len() > 5 && ref.Get(5) != nil {
		return nil, errors.New("unknown kind of storage reference")
	}
	kind, hasKind := ref.Get(1).(storageType)
	key, hasKey := ref.Get(2).(string)
	length, hasLength := ref.Get(4).(int)
	if !hasKind || !hasKey || !hasLength || length < 0 || length > math.MaxInt/kind.width {
		return nil, errors.New("malformed storage reference")
	}
	if d.storages[key] == nil {
		d.storages[key] = &storage{storageType: kind, size: uint64(length * kind.width)}
	}
	return d.storages[key], nil
}

// firstUser names the first tensor that views s, if any does.
func (d *stateDict) firstUser(s *storage) string {
	for _, v := range d.views {
		if v.storage == s {
			return v.name
		}
	}
	return ""
}

// tensors joins the views to their storages' bytes.
func (d *stateDict) tensors() (map[string]tensor, error) {
	tensors := make(map[string]tensor, len(d.views))
	for _, v := range d.views {
		if uint64(len(v.storage.data)) != v.storage.size {
			return nil, fmt.Errorf("the file is damaged: tensor %q has %d of its %d bytes", v.name, len(v.storage.data), v.storage.size)
		}
		v.tensor.data = v.storage.data
		tensors[v.name] = v.tensor
	}
	return tensors, nil
}

// findGlobal stands in for the few Python names that describe tensors.
func findGlobal(module, name string) (any, error) {
	switch module + "." + name {
	case "torch._utils._rebuild_tensor", "torch._utils._rebuild_tensor_v2", "torch._utils._rebuild_tensor_v3":
		return function(rebuildTensor), nil
	case "torch._utils._rebuild_parameter", "torch._utils._rebuild_parameter_with_state":
		return function(rebuildParameter), nil
	case "torch.DoubleStorage":
		return storageType{f64, 8}, nil
	case "torch.FloatStorage":
		return storageType{f32, 4}, nil
	case "torch.HalfStorage":
		return storageType{f16, 2}, nil
	case "torch.BFloat16Storage":
		return storageType{bf16, 2}, nil
	case "torch.ComplexDoubleStorage":
		return storageType{name, 16}, nil
	case "torch.LongStorage", "torch.ComplexFloatStorage":
		return storageType{name, 8}, nil
	case "torch.IntStorage":
		return storageType{name, 4}, nil
	case "torch.ShortStorage":
		return storageType{name, 2}, nil
	case "torch.CharStorage", "torch.ByteStorage", "torch.BoolStorage", "torch.storage.UntypedStorage":
		return storageType{name, 1}, nil
	}
	if module == "torch" && (strings.HasPrefix(name, "float") || strings.HasPrefix(name, "uint")) {
		return newerType(name), nil
	}
	return nil, fmt.Errorf("it needs Python's %s.%s, but only plain tensors can be read: save the model as safetensors", module, name)
}

// newerType names an element type, such as float8, that has no storage class.
type newerType string

// A function is a Python callable, for the pickle library.
type function func(args []any) (any, error)

// Call implements [types.Callable].
func (f function) Call(args ...any) (any, error) { return f(args) }

// rebuildTensor takes (storage, offset, shape, strides, ...). The seventh
// argument of version 3 is the element type.
func rebuildTensor(args []any) (any, error) {
	if len(args) < 4 {
		return nil, errors.New("malformed tensor")
	}
	s, hasStorage := args[0].(*storage)
	offset, hasOffset := args[1].(int)
	shape, hasShape := axes(args[2])
	strides, hasStrides := axes(args[3])
	if !hasStorage || !hasOffset || !hasShape || !hasStrides || len(shape) != len(strides) {
		return nil, errors.New("malformed tensor")
	}
	t := tensor{dtype: s.dtype, shape: shape, strides: strides, offset: offset}
	if len(args) > 6 {
		if dtype, ok := args[6].(newerType); ok {
			t.dtype = string(dtype)
		}
	}
	return &view{tensor: t, storage: s}, nil
}

// rebuildParameter takes (tensor, ...).
func rebuildParameter(args []any) (any, error) {
	if len(args) == 0 {
		return nil, errors.New("malformed parameter")
	}
	return args[0], nil
}

// axes converts a tuple with one integer for each axis.
func axes(value any) ([]int, bool) {
	tuple, ok := value.(*types.Tuple)
	if !ok || tuple.Len() > maxRank {
		return nil, false
	}
	ints := make([]int, tuple.Len())
	for i, item := range *tuple {
		if ints[i], ok = item.(int); !ok {
			return nil, false
		}
	}
	return ints, true
}
