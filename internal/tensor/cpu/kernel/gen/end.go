package main

import (
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Both forms of GELU are x·σ(p(x)) for a polynomial p with odd powers only. These
// are its coefficients, lowest first. The exact form's are a minimax fit to the
// logit of the normal distribution, which leaves GELU within 1e-7.
var (
	geluTanh  = []float64{2 * math.Sqrt2 / math.SqrtPi, 2 * math.Sqrt2 / math.SqrtPi * 0.044715}
	geluExact = []float64{1.59576898, 7.26678306e-2, -6.59160448e-5, -1.10553711e-4, 7.94589552e-6, -2.67271001e-7, 3.61816151e-9}
)

func (s *isa) end() {
	// In the order of tensor.Activation.
	activations := []func(x reg.VecVirtual){
		func(reg.VecVirtual) {},
		func(x reg.VecVirtual) { VMAXPS(x, s.load(s.constant(0)), x) },
		func(x reg.VecVirtual) { VDIVPS(s.inverseSigmoid(x, geluTanh), x, x) },
		func(x reg.VecVirtual) { VDIVPS(s.inverseSigmoid(x, geluExact), x, x) },
		func(x reg.VecVirtual) { // tanh x = 2σ(2x) - 1
			VDIVPS(s.inverseSigmoid(x, []float64{2}), s.load(s.constant(2)), x)
			VSUBPS(s.constant(1), x, x)
		},
	}
	s.function("end", "func(y %s, e %s, rows, cols int)", viewType, endingType)
	e := Param("e")
	for number, activate := range activations {
		s.when(argument(e.Field("Activation")), U8(number), true, func() {
			cols, bias := integer(Param("cols")), integer(e.Field("Bias").Field("Data").Base())
			hasTimes, hasPlus := integer(e.Field("Times").Field("Data").Len()), integer(e.Field("Plus").Field("Data").Len())
			s.eachRow([]gotypes.Component{Param("y"), e.Field("Times"), e.Field("Plus")}, func(row []reg.Register) {
				y, times, plus := row[0], row[1], row[2]
				s.sweep(cols, s.lanes, func(at func(reg.Register) Mem) {
					v := s.load(at(y))
					s.when(bias, U8(0), false, func() { VADDPS(at(bias), v, v) })
					activate(v)
					s.when(hasTimes, U8(0), false, func() { VMULPS(at(times), v, v) })
					s.when(hasPlus, U8(0), false, func() { VADDPS(at(plus), v, v) })
					VMOVUPS(v, at(y))
				})
			})
		})
	}
	s.leave()
}

// inverseSigmoid returns 1/σ(p(x)), where p has the given odd coefficients.
func (s *isa) inverseSigmoid(x reg.VecVirtual, odd []float64) reg.VecVirtual {
	square, t := s.vector(), s.load(s.constant(-odd[len(odd)-1]))
	VMULPS(x, x, square)
	for _, coefficient := range slices.Backward(odd[:len(odd)-1]) {
		VFMADD213PS(s.constant(-coefficient), square, t)
	}
	VMULPS(x, t, t)
	VMINPS(t, s.load(s.constant(60)), t) // keeps a quotient clear of slow subnormals
	t = s.exp(t)
	VADDPS(s.constant(1), t, t)
	return t
}
