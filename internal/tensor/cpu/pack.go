package cpu

import (
	"math"
	"slices"
	"unsafe"

	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
)

// PackVersion changes whenever the bytes that [Device.Pack] writes do, so that
// stored ones are made again. Every instruction set reads the same bytes.
const PackVersion = 3

// packed is the Data of a weight stored as panels of 8-bit codes.
type packed struct {
	factors []float32 // for encoding the input; stored before the panels
	panels  []byte
	terms   int         // rows of codes for each row of the input
	exact   kernel.View // optional
}

// PackedSize returns the size of a packed weight.
func PackedSize(rows, cols int) int {
	width := kernel.CodeWidth(cols)
	return 4*width + ceilDiv(rows, kernel.PanelWidth)*kernel.PanelBytes(width)
}

func packedIn(data []byte, rows, cols int) *packed {
	width := kernel.CodeWidth(cols)
	return &packed{
		factors: unsafe.Slice((*float32)(unsafe.Pointer(&data[0])), width),
		panels:  data[4*width : PackedSize(rows, cols)],
		terms:   1,
	}
}

// Pack rounds a row-major weight to 8 bits. It reuses dst if that is large enough.
// powers is optional: each input's typical square, in any unit.
func (d *Device) Pack(dst []byte, weight []float32, rows, cols int, powers []float32) []byte {
	dst = slices.Grow(dst[:0], PackedSize(rows, cols))[:PackedSize(rows, cols)]
	p, width := packedIn(dst, rows, cols), kernel.CodeWidth(cols)
	ofInput, ofWeight := balance(powers, cols)
	copy(p.factors, kernel.Factors(ofInput))
	factors, size := kernel.Factors(ofWeight), kernel.PanelBytes(width)
	d.team.eachBlock(1, rows, 1, func(w *worker, outputs block) {
		panel := p.panels[outputs.col/kernel.PanelWidth*size:][:size]
		clear(panel)
		codes := codesIn(w.tile.sized(codesSize(1, width)), 1, width)
		for j := range outputs.cols {
			w.Encode(codes, 1, weight[(outputs.col+j)*cols:][:cols], factors, w.line.sized(width))
			kernel.SetColumn(panel, j, codes)
		}
	})
	return dst
}

// balance returns scales that shrink the large inputs and grow their weights to
// match. Rounding's error goes with the length of a row of inputs times that of a
// row of weights, which is least when the two share the difference.
func balance(powers []float32, cols int) (ofInput, ofWeight []float32) {
	const floor, share = 0.3, 0.25
	ofInput, ofWeight = slices.Repeat([]float32{1}, cols), slices.Repeat([]float32{1}, cols)
	var mean float64
	for _, power := range powers {
		mean += float64(power) / float64(cols)
	}
	if !(mean > 0) || math.IsInf(mean, 0) {
		return ofInput, ofWeight
	}
	for i, power := range powers {
		scale := math.Pow(floor+float64(power)/mean, share)
		ofInput[i], ofWeight[i] = float32(1/scale), float32(scale)
	}
	return ofInput, ofWeight
}

// Packing says how products with a packed weight round their input.
type Packing struct {
	// Fine gives the input 16 bits rather than 8. That takes twice the arithmetic,
	// and reads no more weights.
	Fine bool

	// Exact is optional: the weight before rounding, which [Device.Predict] then
	// uses for the few logits that matter. Only those rows of it are read.
	Exact []float32
}

// Packed returns the weight that [Device.Pack] wrote, sharing its bytes. It
// serves only as the matrix of a Linear, and has no gradient.
func (*Device) Packed(data []byte, rows, cols int, how Packing) *tensor.Tensor {
	weight := packedIn(data, rows, cols)
	weight.exact = kernel.Rows(how.Exact, cols)
	if how.Fine {
		weight.terms = 2
	}
	return &tensor.Tensor{Rows: rows, Cols: cols, Data: weight}
}
