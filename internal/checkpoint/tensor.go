package checkpoint

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"
)

// maxRepeated bounds a tensor that has more elements than its storage, as one
// made by PyTorch's expand does: its size is not limited by the file's.
const maxRepeated = 1 << 24

// The element types that can be read, named as in safetensors.
const (
	f64  = "F64"
	f32  = "F32"
	f16  = "F16"
	bf16 = "BF16"
)

// A tensor is a strided view of a mapped file. Its fields are as the file gave
// them, and are checked when it is read.
type tensor struct {
	dtype   string
	shape   []int
	strides []int // in elements; nil means row-major and filling data exactly
	offset  int   // in elements
	data    []byte
}

// floats returns the elements in row-major order, without copying if it can.
func (t tensor) floats() ([]float32, error) {
	width, decode := decoder(t.dtype)
	if decode == nil {
		return nil, fmt.Errorf("its type is %s, but only float32, float16, bfloat16 and float64 can be read", t.dtype)
	}
	count, err := t.count(width)
	if err != nil || count == 0 {
		return nil, err
	}
	data := t.data[t.offset*width:]
	contiguous := t.contiguous()
	// Every platform that Lory supports is little-endian, like the files, and reads
	// from any address. Flan-T5's own tensors start at odd ones.
	if t.dtype == f32 && contiguous {
		return unsafe.Slice((*float32)(unsafe.Pointer(&data[0])), count), nil
	}
	values := make([]float32, count)
	if contiguous {
		decode(values, data, width)
		return values, nil
	}
	// Decode row by row; within a row, elements lie one stride apart.
	last := len(t.shape) - 1
	for row := range count / t.shape[last] {
		start := 0
		for axis, rest := last-1, row; axis >= 0; axis-- {
			start += rest % t.shape[axis] * t.strides[axis]
			rest /= t.shape[axis]
		}
		decode(values[row*t.shape[last]:][:t.shape[last]], data[start*width:], t.strides[last]*width)
	}
	return values, nil
}

// count returns the number of elements, having checked that all lie in t.data.
func (t tensor) count(width int) (int, error) {
	if slices.Contains(t.shape, 0) {
		return 0, nil
	}
	stored := len(t.data) / width
	misfit := func() error {
		return fmt.Errorf("the file is damaged: shape %v does not fit its %d bytes", t.shape, len(t.data))
	}
	count := 1
	for _, size := range t.shape {
		if size < 0 || size > max(stored, maxRepeated)/count {
			return 0, misfit()
		}
		count *= size
	}
	if t.strides == nil {
		if count*width != len(t.data) {
			return 0, misfit()
		}
		return count, nil
	}
	room := stored - 1 - t.offset // elements stored after the first
	if t.offset < 0 || room < 0 {
		return 0, errors.New("the file is damaged: the tensor starts outside its storage")
	}
	for axis, stride := range t.strides {
		steps := t.shape[axis] - 1
		if stride < 0 || steps > 0 && stride > room/steps {
			return 0, misfit()
		}
		room -= steps * stride
	}
	return count, nil
}

func (t tensor) contiguous() bool {
	dense := 1
	for axis, stride := range slices.Backward(t.strides) {
		if t.shape[axis] > 1 && stride != dense {
			return false
		}
		dense *= t.shape[axis]
	}
	return true
}

// decoder returns the width of a type in bytes, and a function that fills dst
// from elements step bytes apart in src. The function is nil for other types.
func decoder(dtype string) (width int, decode func(dst []float32, src []byte, step int)) {
	switch dtype {
	case f64:
		return 8, func(dst []float32, src []byte, step int) {
			for i := range dst {
				dst[i] = float32(math.Float64frombits(binary.LittleEndian.Uint64(src[i*step:])))
			}
		}
	case f32:
		return 4, func(dst []float32, src []byte, step int) {
			for i := range dst {
				dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(src[i*step:]))
			}
		}
	case f16:
		return 2, func(dst []float32, src []byte, step int) {
			for i := range dst {
				dst[i] = fromFloat16(binary.LittleEndian.Uint16(src[i*step:]))
			}
		}
	case bf16:
		return 2, func(dst []float32, src []byte, step int) {
			for i := range dst {
				dst[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(src[i*step:])) << 16)
			}
		}
	}
	return 0, nil
}

// fromFloat16 widens an IEEE 754 half, which is always exact.
func fromFloat16(half uint16) float32 {
	sign, magnitude := uint32(half&0x8000)<<16, uint32(half&0x7fff)
	switch {
	case magnitude < 0x0400: // zero or subnormal
		magnitude = math.Float32bits(float32(magnitude) * 0x1p-24)
	case magnitude < 0x7c00: // normal: move the exponent's bias from 15 to 127
		magnitude = magnitude<<13 + (127-15)<<23
	default: // infinity or NaN
		magnitude = magnitude<<13 | 0xff<<23
	}
	return math.Float32frombits(sign | magnitude)
}
