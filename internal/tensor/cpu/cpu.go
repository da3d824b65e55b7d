// Package cpu is the [tensor.Device] that computes on the machine's processors.
//
// Tensors are float32. A weight may also be packed as 8-bit codes, and a product
// with one rounds its other side too. Either way a row's result is the
// same to the bit whatever rows surround it and however many threads there are.
package cpu

import (
	"slices"

	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
)

// Device implements [tensor.Device].
type Device struct {
	// RoundAttention lets attention round to bfloat16, if that is faster here.
	RoundAttention bool

	kernels *kernel.Set
	team    *team
	arena   arena
}

// New returns a device that runs the given kernels on so many threads.
func New(kernels *kernel.Set, threads int) *Device {
	return &Device{kernels: kernels, team: newTeam(kernels, threads)}
}

// Close ends the device's threads.
func (d *Device) Close() error {
	d.team.close()
	return nil
}

// FreeRows implements [tensor.Device].
func (d *Device) FreeRows() int {
	return d.kernels.FreeRows
}

// dense is the Data of every tensor but a packed weight.
type dense struct {
	values []float32 // row-major

	// codes is the 8-bit form of values. The first product with a packed weight
	// makes it, and later ones that encode alike share it.
	codes      kernel.Codes
	encodedFor *packed
	memory     []float32 // that codes lies in

	// origin is set on a product of codes whose elements can be had exactly.
	origin *product
}

// values returns the elements of t.
func values(t *tensor.Tensor) []float32 {
	return t.Data.(*dense).values
}

// view returns t as a matrix, which is absent if t is.
func view(t *tensor.Tensor) kernel.View {
	if t == nil {
		return kernel.View{}
	}
	return kernel.Rows(values(t), t.Cols)
}

func row(t *tensor.Tensor, i int) []float32 {
	return values(t)[i*t.Cols:][:t.Cols]
}

// gradient returns the gradient of t, if there is a t and it has one.
func gradient(t *tensor.Tensor) kernel.View {
	if t == nil {
		return kernel.View{}
	}
	return view(t.Grad)
}

// Alloc implements [tensor.Device].
func (d *Device) Alloc(rows, cols int) *tensor.Tensor {
	return &tensor.Tensor{Rows: rows, Cols: cols, Data: &dense{values: d.arena.take(rows * cols)}}
}

// Free implements [tensor.Device].
func (d *Device) Free(t *tensor.Tensor) {
	data := t.Data.(*dense)
	d.arena.give(data.values)
	d.arena.give(data.memory)
	t.Data = nil // so that a later use panics
}

// Zero implements [tensor.Device].
func (*Device) Zero(t *tensor.Tensor) {
	clear(values(t))
}

// Upload implements [tensor.Device]. It shares values.
func (*Device) Upload(values []float32, rows, cols int) *tensor.Tensor {
	return &tensor.Tensor{Rows: rows, Cols: cols, Data: &dense{values: values[:rows*cols]}}
}

// Download implements [tensor.Device].
func (*Device) Download(t *tensor.Tensor) []float32 {
	return slices.Clone(values(t))
}

func ceilDiv(n, d int) int {
	return (n + d - 1) / d
}

// inStrips rounds n up to whole strips.
func inStrips(n int) int {
	return ceilDiv(n, kernel.StripWidth) * kernel.StripWidth
}
