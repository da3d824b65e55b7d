package cpu

import (
	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
)

// exactRows is the height of a float32 block: enough to repay copying a panel.
const exactRows = 512

// Linear implements [tensor.Device].
func (d *Device) Linear(y, x, weight *tensor.Tensor, end tensor.Ending) {
	if p, ok := weight.Data.(*packed); ok {
		d.linearPacked(y, x, p, end)
		return
	}
	d.team.eachBlock(y.Rows, y.Cols, exactRows, func(w *worker, b block) {
		w.multiplyBlock(view(y), view(x), view(weight).T(), b, x.Cols, overwrite)
		w.endBlock(y, end, b)
	})
}

// LinearGrad implements [tensor.Device].
func (d *Device) LinearGrad(y, x, weight *tensor.Tensor) {
	if x.Grad != nil {
		d.team.eachBlock(x.Rows, x.Cols, exactRows, func(w *worker, b block) {
			w.multiplyBlock(gradient(x), gradient(y), view(weight), b, y.Cols, accumulate)
		})
	}
	if weight.Grad != nil && x.Rows > 0 {
		d.team.eachBlock(weight.Rows, weight.Cols, exactRows, func(w *worker, b block) {
			w.multiplyBlock(gradient(weight), gradient(y).T(), view(x), b, x.Rows, accumulate)
		})
	}
}

// multiplyBlock computes one block of c = left·right.
func (w *worker) multiplyBlock(c, left, right kernel.View, b block, depth int, add bool) {
	w.multiply(b.of(c), left.From(b.row, 0), right.From(0, b.col), shape{b.rows, b.cols, depth}, add)
}

// endBlock applies an ending to one block of y, in place.
func (w *worker) endBlock(y *tensor.Tensor, end tensor.Ending, b block) {
	w.End(b.of(view(y)), b.of(view(end.Times)), b.of(view(end.Plus)), b.rows, b.cols, end.Activation)
}

// End implements [tensor.Device].
func (d *Device) End(y, x *tensor.Tensor, end tensor.Ending) {
	d.team.eachRow(y.Rows, y.Cols, func(w *worker, i int) {
		copy(row(y, i), row(x, i))
		w.endBlock(y, end, block{row: i, rows: 1, cols: y.Cols})
	})
}

// EndGrad implements [tensor.Device].
func (d *Device) EndGrad(y, x *tensor.Tensor, end tensor.Ending) {
	in, times := values(x), view(end.Times).Data
	dy, dx, dTimes, dPlus := gradient(y).Data, gradient(x).Data, gradient(end.Times).Data, gradient(end.Plus).Data
	d.team.eachRow(y.Rows, y.Cols, func(_ *worker, r int) {
		for i := r * y.Cols; i < (r+1)*y.Cols; i++ {
			value, slope := kernel.Activate(end.Activation, in[i])
			if times != nil {
				slope *= times[i]
			}
			if dx != nil {
				dx[i] += dy[i] * slope
			}
			if dTimes != nil {
				dTimes[i] += dy[i] * value
			}
			if dPlus != nil {
				dPlus[i] += dy[i]
			}
		}
	})
}
