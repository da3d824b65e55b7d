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
		w.End(b.of(view(y)), ending(end).From(b.row, b.col), b.rows, b.cols)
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

func ending(end tensor.Ending) kernel.Ending {
	bias := view(end.Bias)
	bias.Row = 0
	return kernel.Ending{Bias: bias, Times: view(end.Times), Plus: view(end.Plus), Activation: end.Activation}
}

// End implements [tensor.Device].
func (d *Device) End(y, x *tensor.Tensor, end tensor.Ending) {
	e := ending(end)
	d.team.eachRow(y.Rows, y.Cols, func(w *worker, i int) {
		copy(row(y, i), row(x, i))
		w.End(view(y).From(i, 0), e.From(i, 0), 1, y.Cols)
	})
}

// EndGrad implements [tensor.Device].
func (d *Device) EndGrad(y, x *tensor.Tensor, end tensor.Ending) {
	in, bias, times := values(x), view(end.Bias).Data, view(end.Times).Data
	dy, dx := gradient(y).Data, gradient(x).Data
	dBias, dTimes, dPlus := gradient(end.Bias).Data, gradient(end.Times).Data, gradient(end.Plus).Data
	// A task takes its columns through every row: they share a bias.
	d.team.eachBlock(y.Rows, y.Cols, allRows, func(_ *worker, b block) {
		for r := range b.rows {
			for j := b.col; j < b.col+b.cols; j++ {
				i := r*y.Cols + j
				sum := in[i]
				if bias != nil {
					sum += bias[j]
				}
				value, slope := kernel.Activate(end.Activation, sum)
				if times != nil {
					slope *= times[i]
				}
				addTo(dx, i, dy[i]*slope)
				addTo(dBias, j, dy[i]*slope)
				addTo(dTimes, i, dy[i]*value)
				addTo(dPlus, i, dy[i])
			}
		}
	})
}

// addTo adds to an element of a gradient, if one is wanted.
func addTo(gradient []float32, i int, value float32) {
	if gradient != nil {
		gradient[i] += value
	}
}
