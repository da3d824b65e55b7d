package cpu

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
)

// PackVersion changes whenever the bytes that [Device.Pack] writes do, so that
// stored ones are made again. Every instruction set reads the same bytes.
const PackVersion = 2

// packed is the Data of a weight stored as panels of 8-bit codes.
type packed struct {
	panels []byte
	terms  int         // rows of codes for each row of the input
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
	d.team.eachBlock(1, rows, 1, func(w *worker, outputs block) {
		panel := dst[outputs.col/kernel.PanelWidth*size:][:size]
		clear(panel)
		codes := codesIn(w.tile.sized(codesSize(1, width)), 1, width)
		for j := range outputs.cols {
			w.Encode(codes, 1, weight[(outputs.col+j)*cols:][:cols], w.line.sized(width))
			kernel.SetColumn(panel, j, codes)
		}
	})
	return dst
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
func (*Device) Packed(panels []byte, rows, cols int, how Packing) *tensor.Tensor {
	weight := &packed{panels: panels[:PackedSize(rows, cols)], terms: 1, exact: kernel.Rows(how.Exact, cols)}
	if how.Fine {
		weight.terms = 2
	}
	return &tensor.Tensor{Rows: rows, Cols: cols, Data: weight}
}

// product is the parts of x·weightᵀ + bias.
type product struct {
	x      *tensor.Tensor
	weight kernel.View
	bias   []float32 // optional
}

// packedRows is the height of an 8-bit block: its codes stay in the
// second-level cache while panels stream past them.
const packedRows = 192

func (d *Device) linearPacked(y, x *tensor.Tensor, weight *packed, end tensor.Ending) {
	codes := d.encode(x, weight.terms)
	size := kernel.PanelBytes(codes.Row)
	out, e := view(y), ending(end)
	beside := view(cmp.Or(end.Times, end.Plus))
	d.team.eachBlock(y.Rows, y.Cols, packedRows/weight.terms, func(w *worker, b block) {
		panel := weight.panels[b.col/kernel.PanelWidth*size:][:size]
		fetch := prefetchPlan(b.rows*weight.terms, size)
		if weight.terms == 1 && b.cols == kernel.PanelWidth {
			fetch.Beside = b.of(beside)
			w.MulCodes(b.of(out), codes.From(b.row), panel, b.rows, fetch)
		} else {
			terms := kernel.Rows(w.tile.sized(b.rows*weight.terms*kernel.PanelWidth), kernel.PanelWidth)
			w.MulCodes(terms, codes.From(b.row*weight.terms), panel, b.rows*weight.terms, fetch)
			w.addTerms(b.of(out), terms, weight.terms, b)
		}
		w.End(b.of(out), e.From(b.row, b.col), b.rows, b.cols)
	})
	if weight.exact.Data != nil && end == (tensor.Ending{Bias: end.Bias}) {
		y.Data.(*dense).origin = &product{x, weight.exact, e.Bias.Data}
	}
}

// addTerms sets each row of a block to the sum of n consecutive rows of terms.
func (w *worker) addTerms(dst, terms kernel.View, n int, b block) {
	term := func(i int) kernel.View { return kernel.Rows(terms.From(i, 0).Data, n*terms.Row) }
	copyRows(dst, term(0), b.rows, b.cols)
	for i := 1; i < n; i++ {
		w.End(dst, kernel.Ending{Plus: term(i)}, b.rows, b.cols)
	}
}

// prefetchPlan keeps memory busy while tiles compute. A lone tile reads a little
// ahead of itself. Several tiles share the fetching of the next panel.
func prefetchPlan(rows, panelSize int) kernel.Prefetch {
	const line, lead = 64, 8192
	tiles := ceilDiv(rows, kernel.TileRows)
	if tiles == 1 {
		return kernel.Prefetch{From: lead, Step: line}
	}
	return kernel.Prefetch{From: panelSize, Step: ceilDiv(line, tiles)}
}

// encode returns the codes of x, with so many terms for each row.
func (d *Device) encode(x *tensor.Tensor, terms int) kernel.Codes {
	data := x.Data.(*dense)
	if data.terms != terms {
		width := kernel.CodeWidth(x.Cols)
		d.arena.give(data.memory)
		data.memory = d.arena.take(codesSize(terms*x.Rows, width))
		data.codes, data.terms = codesIn(data.memory, terms*x.Rows, width), terms
		d.team.eachRow(x.Rows, x.Cols, func(w *worker, i int) {
			w.Encode(data.codes.From(terms*i), terms, row(x, i), w.line.sized(width))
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
