package kernel

import (
	"math"

	"github.com/lory-qa/lory/internal/tensor"
)

// End sets y to activation(y)*times + plus, where times and plus may be absent.
// All three have adjacent columns.
func (s *Set) End(y, times, plus View, rows, cols int, activation tensor.Activation) {
	if activation == tensor.Identity && times.Data == nil && plus.Data == nil {
		return
	}
	y.mustHold(rows, cols)
	if times.Data != nil {
		times.mustHold(rows, cols)
	}
	if plus.Data != nil {
		plus.mustHold(rows, cols)
	}
	n := whole(cols)
	if n > 0 && rows > 0 {
		s.end(y, times, plus, rows, n, activation)
	}
	if n < cols {
		endGo(y.From(0, n), times.From(0, n), plus.From(0, n), rows, cols-n, activation)
	}
}

func endGo(y, times, plus View, rows, cols int, activation tensor.Activation) {
	for i := range rows {
		line := y.Line(i, cols)
		for j := range line {
			x, _ := Activate(activation, line[j])
			if times.Data != nil {
				x *= times.Data[i*times.Row+j]
			}
			if plus.Data != nil {
				x += plus.Data[i*plus.Row+j]
			}
			line[j] = x
		}
	}
}

// Activate returns an activation's value and slope at x.
func Activate(activation tensor.Activation, x float32) (value, slope float32) {
	switch activation {
	case tensor.ReLU:
		if x <= 0 {
			return 0, 0
		}
	case tensor.GELUTanh:
		// x·σ(2u) equals the usual x·(1+tanh u)/2.
		const scale, cubic = 2 * math.Sqrt2 / math.SqrtPi, 0.044715
		z := float64(x)
		gate := 1 / (1 + math.Exp(-scale*(z+cubic*z*z*z)))
		return float32(z * gate), float32(gate + z*gate*(1-gate)*scale*(1+3*cubic*z*z))
	}
	return x, 1
}
