package cpu

import (
	"math"

	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
)

// shape is the size of a product: [rows, depth] times [depth, cols].
type shape struct {
	rows, cols, depth int
}

// What a product does with the values already in its destination.
const (
	overwrite  = false
	accumulate = true
)

// maxDepth keeps a copied panel within the second-level cache.
const maxDepth = 1024

// multiply computes c = a·b for any layout of a and b, copying b a panel at a
// time into the layout that tiles read.
func (w *worker) multiply(c, a, b kernel.View, s shape, add bool) {
	for j := 0; j < s.cols; j += kernel.PanelWidth {
		for k := 0; k < s.depth; k += maxDepth {
			part := shape{s.rows, min(kernel.PanelWidth, s.cols-j), min(maxDepth, s.depth-k)}
			panel := kernel.Strips{Row: kernel.StripWidth, Strip: part.depth * kernel.StripWidth}
			panel.Data = w.panel.sized(part.depth * inStrips(part.cols))
			w.setColumns(panel, 0, b.From(k, j), part.depth, part.cols)
			w.multiplyStrips(w.MulFloats, c.From(0, j), a.From(0, k), panel, part, add || k > 0)
		}
	}
}

// setColumns copies b into dst, from column first on. The rest of the last
// strip is left undefined.
func (w *worker) setColumns(dst kernel.Strips, first int, b kernel.View, depth, cols int) {
	const width = kernel.StripWidth
	for j := 0; j < cols; {
		lane := (first + j) % width
		strip, from := dst.From((first + j) / width).Data[lane:], b.From(0, j)
		n := min(width-lane, cols-j)
		j += n
		switch {
		case b.Row == 1 && n == width:
			w.Transpose(strip, from.Data, from.Col, depth)
		case b.Row == 1 && lane == 0:
			padded := w.strip.sized(width * depth)
			for i := range n {
				copy(padded[i*depth:], from.T().Line(i, depth))
			}
			w.Transpose(strip, padded, depth, depth)
		default:
			for i := range n {
				for k := range depth {
					strip[k*width+i] = from.Data[k*from.Row+i*from.Col]
				}
			}
		}
	}
}

// multiplier is a kernel's MulFloats or MulPairs.
type multiplier func(c, a kernel.View, b kernel.Strips, rows, strips, depth int, add bool)

// multiplyStrips computes c = a·b, where b holds whole strips even if c ends
// within one.
func (w *worker) multiplyStrips(mul multiplier, c, a kernel.View, b kernel.Strips, s shape, add bool) {
	for j := 0; j < s.cols; j += kernel.PanelWidth {
		cols := min(kernel.PanelWidth, s.cols-j)
		out, panel, strips := c.From(0, j), b.From(j/kernel.StripWidth), ceilDiv(cols, kernel.StripWidth)
		if cols%kernel.StripWidth == 0 {
			mul(out, a, panel, s.rows, strips, s.depth, add)
			continue
		}
		wide := kernel.Rows(w.tile.sized(s.rows*kernel.PanelWidth), kernel.PanelWidth)
		copyRows(wide, out, s.rows, cols)
		mul(wide, a, panel, s.rows, strips, s.depth, add)
		copyRows(out, wide, s.rows, cols)
	}
}

func copyRows(dst, src kernel.View, rows, cols int) {
	for i := range rows {
		copy(dst.Line(i, cols), src.Line(i, cols))
	}
}

// block is the part of a matrix that one task computes: some rows of a panel.
type block struct {
	row, col   int
	rows, cols int
}

// of returns the block's part of a matrix.
func (b block) of(v kernel.View) kernel.View {
	return v.From(b.row, b.col)
}

const (
	// allRows is the maxRows of blocks that must take their columns whole.
	allRows = math.MaxInt32

	// ownRows is how many rows repay a thread for reading all the weights. Given so
	// many each, threads keep to their own rows from one operation to the next, and
	// activations need not cross between their caches.
	ownRows = 40
)

// eachBlock spreads a matrix over the team in blocks of at most maxRows rows.
// Consecutive tasks share their rows and read consecutive panels.
func (t *team) eachBlock(rows, cols, maxRows int, run func(*worker, block)) {
	if rows == 0 {
		return
	}
	bands, panels := 1+(rows-1)/maxRows, ceilDiv(cols, kernel.PanelWidth)
	if threads := len(t.workers); rows >= ownRows*threads && maxRows != allRows {
		bands = ceilDiv(bands, threads) * threads
	}
	t.each(bands*panels, func(w *worker, task int) {
		band, col := task/panels, task%panels*kernel.PanelWidth
		first, end := band*rows/bands, (band+1)*rows/bands
		run(w, block{first, col, end - first, min(kernel.PanelWidth, cols-col)})
	})
}
