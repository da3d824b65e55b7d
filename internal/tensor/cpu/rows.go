package cpu

import (
	"math"

	"github.com/lory-qa/lory/internal/tensor"
)

// Embed implements [tensor.Device].
func (d *Device) Embed(y, table *tensor.Tensor, ids []int32) {
	d.team.eachRow(y.Rows, y.Cols, func(_ *worker, i int) {
		copy(row(y, i), row(table, int(ids[i])))
	})
}

// EmbedGrad implements [tensor.Device].
func (*Device) EmbedGrad(y, table *tensor.Tensor, ids []int32) {
	for i, id := range ids {
		sums := row(table.Grad, int(id))
		for j, g := range row(y.Grad, i) {
			sums[j] += g
		}
	}
}

// RMSNorm implements [tensor.Device].
func (d *Device) RMSNorm(y, x, gain *tensor.Tensor, norm tensor.Norm) {
	d.team.eachRow(y.Rows, y.Cols, func(w *worker, i int) {
		w.Scale(row(y, i), row(x, i), values(gain), norm.Scale*w.inverseRMS(row(x, i), norm))
	})
}

// RMSNormGrad implements [tensor.Device].
func (d *Device) RMSNormGrad(y, x, gain *tensor.Tensor, norm tensor.Norm) {
	w := &d.team.workers[0] // every row adds to the gain's gradient
	for i := range x.Rows {
		in, dy := row(x, i), row(y.Grad, i)
		r := w.inverseRMS(in, norm)
		if gain.Grad != nil {
			dGain := values(gain.Grad)
			for j := range in {
				dGain[j] += norm.Scale * r * in[j] * dy[j]
			}
		}
		if x.Grad != nil {
			// Normalising cancels the part of the gradient that lies along x.
			dx, plain := row(x.Grad, i), w.line.sized(x.Cols)
			w.Scale(plain, dy, values(gain), norm.Scale*r)
			along := w.Dot(plain, in) * r * r / float32(x.Cols)
			for j := range in {
				dx[j] += plain[j] - along*in[j]
			}
		}
	}
}

func (w *worker) inverseRMS(x []float32, norm tensor.Norm) float32 {
	return float32(1 / math.Sqrt(float64(w.Dot(x, x)/float32(len(x))+norm.Epsilon)))
}
