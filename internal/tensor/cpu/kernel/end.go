package kernel

import (
	"math"

	"github.com/lory-qa/lory/internal/tensor"
)

// Ending is a [tensor.Ending] for part of a matrix. Its views may be absent, and
// have adjacent columns. The rows of Bias are no distance apart.
type Ending struct {
	Bias, Times, Plus View
	Activation        tensor.Activation
}

// From returns the ending of the part that starts at (i, j).
func (e Ending) From(i, j int) Ending {
	return Ending{e.Bias.From(i, j), e.Times.From(i, j), e.Plus.From(i, j), e.Activation}
}

func (e Ending) mustHold(rows, cols int) {
	for _, v := range []View{e.Bias, e.Times, e.Plus} {
		if v.Data != nil {
			v.mustHold(rows, cols)
		}
	}
}

// End applies an ending to y, in place.
func (s *Set) End(y View, e Ending, rows, cols int) {
	if e.Activation == tensor.Identity && e.Bias.Data == nil && e.Times.Data == nil && e.Plus.Data == nil {
		return
	}
	e.mustHold(rows, cols)
	y.mustHold(rows, cols)
	n := whole(cols)
	if n > 0 && rows > 0 {
		s.end(y, e, rows, n)
	}
	if n < cols {
		endGo(y.From(0, n), e.From(0, n), rows, cols-n)
	}
}

func endGo(y View, e Ending, rows, cols int) {
	for i := range rows {
		line := y.Line(i, cols)
		for j, x := range line {
			if e.Bias.Data != nil {
				x += e.Bias.Data[j]
			}
			x, _ = Activate(e.Activation, x)
			if e.Times.Data != nil {
				x *= e.Times.Data[i*e.Times.Row+j]
			}
			if e.Plus.Data != nil {
				x += e.Plus.Data[i*e.Plus.Row+j]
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
	case tensor.GELU:
		z := float64(x)
		gate := math.Erfc(-z/math.Sqrt2) / 2
		return float32(z * gate), float32(gate + z*math.Exp(-z*z/2)/(math.Sqrt2*math.SqrtPi))
	case tensor.Tanh:
		t := math.Tanh(float64(x))
		return float32(t), float32(1 - t*t)
	}
	return x, 1
}
