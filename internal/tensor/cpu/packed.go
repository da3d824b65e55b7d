package cpu

import (
	"slices"
	"unsafe"

	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
)

// PackVersion changes whenever the bytes that [Device.Pack] writes do, so that
// stored ones are made again. Every instruction set reads the same bytes.
const PackVersion = 1

// packed is the Data of a weight stored as panels of 8-bit codes.
type packed struct {
	panels []byte
	exact  kernel.View // optional
}

// PackedSize returns the size of a packed weight.
func PackedSize(rows, cols int) int {
	return ceilDiv(rows, kernel.PanelWidth) * kernel.PanelBytes(kernel.CodeWidth(cols))
}

// Pack rounds a row-major weight to 8 bits. It reuses dst if that is large enough.
func (d *Device) Pack(dst []byte, weight []float32, rows, cols int) []byte {
	dst = slices.Grow(dst[:0], PackedSize(rows, cols))[:PackedSize(rows, cols)]
	width := kernel.CodeWidth(cols)
	size := kernel.PanelBytes(width)
	d.team.each(ceilDiv(rows, kernel.PanelWidth), func(w *worker, p int) {
		panel := dst[p*size:][:size]
		clear(panel)
		codes := codesIn(w.tile.sized(codesSize(1, width)), 1, width)
		for j := range min(kernel.PanelWidth, rows-p*kernel.PanelWidth) {
			w.Encode(codes, weight[(p*kernel.PanelWidth+j)*cols:][:cols], w.line.sized(width))
			kernel.SetColumn(panel, j, codes)
		}
	})
	return dst
}

// Packed returns the weight that [Device.Pack] wrote, sharing its bytes. It
// serves only as the matrix of a Linear, and has no gradient.
//
// exact is optional: the weight before rounding, which [Device.Predict] then
// uses for the few logits that matter. Only those rows of it are read.
func (*Device) Packed(panels []byte, exact []float32, rows, cols int) *tensor.Tensor {
	return &tensor.Tensor{Rows: rows, Cols: cols, Data: &packed{panels[:PackedSize(rows, cols)], kernel.Rows(exact, cols)}}
}

// product is the two sides of x·weightᵀ.
type product struct {
	x      *tensor.Tensor
	weight kernel.View
}

// packedRows is the height of an 8-bit block: its codes stay in the
// second-level cache while panels stream past them.
const packedRows = 192

func (d *Device) linearPacked(y, x *tensor.Tensor, weight *packed, end tensor.Ending) {
	codes := d.encode(x)
	size := kernel.PanelBytes(codes.Row)
	d.team.eachBlock(y.Rows, y.Cols, packedRows, func(w *worker, b block) {
		panel := weight.panels[b.col/kernel.PanelWidth*size:][:size]
		fetch, stride := prefetchPlan(b.rows, size)
		w.eachTile(view(y).From(b.row, b.col), b.rows, b.cols, kernel.PanelWidth, func(tile kernel.View, i, rows int) {
			w.MulCodes(tile, codes.From(b.row+i), panel, rows, fetch)
			fetch.From += stride
		})
		w.endBlock(y, end, b)
	})
	if weight.exact.Data != nil && end == (tensor.Ending{}) {
		y.Data.(*dense).origin = &product{x, weight.exact}
	}
}

// prefetchPlan keeps memory busy while tiles compute. A lone tile reads a little
// ahead of itself. Several tiles each fetch a part of the next panel, a stride
// further on than the last.
func prefetchPlan(rows, panelSize int) (first kernel.Prefetch, stride int) {
	const line, lead = 64, 4096
	tiles := ceilDiv(rows, kernel.TileRows)
	if tiles == 1 {
		return kernel.Prefetch{From: lead, Step: line}, 0
	}
	return kernel.Prefetch{From: panelSize, Step: ceilDiv(line, tiles)}, panelSize / tiles
}

// encode returns the codes of x.
func (d *Device) encode(x *tensor.Tensor) kernel.Codes {
	data := x.Data.(*dense)
	if data.codes.Row == 0 {
		width := kernel.CodeWidth(x.Cols)
		data.memory = d.arena.take(codesSize(x.Rows, width))
		data.codes = codesIn(data.memory, x.Rows, width)
		d.team.eachRow(x.Rows, x.Cols, func(w *worker, i int) {
			w.Encode(data.codes.From(i), row(x, i), w.line.sized(width))
		})
	}
	return data.codes
}

// codesSize returns how many floats' worth of memory codesIn needs.
func codesSize(rows, width int) int {
	return rows * (width/4 + 2)
}

// codesIn lays codes out in memory that came from an arena or a scratch.
func codesIn(memory []float32, rows, width int) kernel.Codes {
	data, rest := memory[:rows*width/4], memory[rows*width/4:]
	return kernel.Codes{Data: recast[int8](data), Row: width, Scales: rest[:rows], Sums: recast[int32](rest[rows:])}
}

func recast[T int8 | int32](memory []float32) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), 4*len(memory)/int(unsafe.Sizeof(T(0))))
}
