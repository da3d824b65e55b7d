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

// Normalize implements [tensor.Device].
func (d *Device) Normalize(y, x *tensor.Tensor, norm tensor.Norm) {
	gain, bias := values(norm.Gain), view(norm.Bias).Data
	d.team.eachRow(y.Rows, y.Cols, func(w *worker, i int) {
		in, r := w.measure(row(y, i), row(x, i), norm)
		w.Scale(row(y, i), in, gain, bias, norm.Scale*r)
	})
}

// NormalizeGrad implements [tensor.Device].
func (d *Device) NormalizeGrad(y, x *tensor.Tensor, norm tensor.Norm) {
	w := &d.team.workers[0] // every row adds to the gain's gradient
	dGain, dBias := gradient(norm.Gain).Data, gradient(norm.Bias).Data
	for i := range x.Rows {
		in, r := w.measure(w.strip.sized(x.Cols), row(x, i), norm)
		dy := row(y.Grad, i)
		for j := range in {
			addTo(dGain, j, norm.Scale*r*in[j]*dy[j])
			addTo(dBias, j, dy[j])
		}
		if x.Grad == nil {
			continue
		}
		// Normalising cancels the part of the gradient that lies along x, and
		// centring cancels its mean.
		dx, plain := row(x.Grad, i), w.line.sized(x.Cols)
		w.Scale(plain, dy, values(norm.Gain), nil, norm.Scale*r)
		if norm.Bias != nil {
			w.Centre(plain, plain)
		}
		along := w.Dot(plain, in) * r * r / float32(x.Cols)
		for j := range in {
			dx[j] += plain[j] - along*in[j]
		}
	}
}

// measure returns the row that a norm scales, which is x or, in room, x centred,
// and the inverse of its root mean square.
func (w *worker) measure(room, x []float32, norm tensor.Norm) (in []float32, inverseRMS float32) {
	var squares float32
	if norm.Bias == nil {
		in, squares = x, w.Dot(x, x)
	} else {
		in, squares = room, w.Centre(room, x)
	}
	return in, float32(1 / math.Sqrt(float64(squares/float32(len(x))+norm.Epsilon)))
}
