package cpu

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
)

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
	codes := d.encode(x, weight)
	size := kernel.PanelBytes(codes.Row)
	out, e := view(y), ending(end)
	beside := view(cmp.Or(end.Times, end.Plus))
	d.team.eachBlock(y.Rows, y.Cols, packedRows/weight.terms, func(w *worker, b block) {
		panel := weight.panels[b.col/kernel.PanelWidth*size:][:size]
		fetch := prefetchPlan(b.rows*weight.terms, size)
		if weight.terms == 1 && b.cols == kernel.PanelWidth {
			fetch.Beside = b.of(beside)
			w.MulCodes(b.of(out), codes.From(b.row), panel, b.rows, fetch, e.From(b.row, b.col))
			return
		}
		terms := kernel.Rows(w.tile.sized(b.rows*weight.terms*kernel.PanelWidth), kernel.PanelWidth)
		w.MulCodes(terms, codes.From(b.row*weight.terms), panel, b.rows*weight.terms, fetch, kernel.Ending{})
		w.addTerms(b.of(out), terms, weight.terms, b)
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

// encode returns the codes of x for a product with a weight.
func (d *Device) encode(x *tensor.Tensor, weight *packed) kernel.Codes {
	data, terms := x.Data.(*dense), weight.terms
	if last := data.encodedFor; last == nil || last.terms != terms || !slices.Equal(last.factors, weight.factors) {
		width := kernel.CodeWidth(x.Cols)
		d.arena.give(data.memory)
		data.memory = d.arena.take(codesSize(terms*x.Rows, width))
		data.codes, data.encodedFor = codesIn(data.memory, terms*x.Rows, width), weight
		d.team.eachRow(x.Rows, x.Cols, func(w *worker, i int) {
			w.Encode(data.codes.From(terms*i), terms, row(x, i), weight.factors, w.line.sized(width))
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
