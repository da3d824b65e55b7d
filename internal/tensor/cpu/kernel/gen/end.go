package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An activation loads its constants, and returns what applies it in place.
type activation func() func(x reg.VecVirtual)

func (s *isa) end() {
	activations := []activation{ // in the order of tensor.Activation
		func() func(reg.VecVirtual) { return func(reg.VecVirtual) {} },
		func() func(reg.VecVirtual) { return s.relu },
		s.gelu(func(x float64) float64 { return (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x))) / 2 }),
		s.gelu(func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }),
		func() func(reg.VecVirtual) { return s.tanh },
	}
	s.function("end", "func(y %s, e %s, rows, cols int)", viewType, endingType)
	e := Param("e")
	for number, prepare := range activations {
		s.when(argument(e.Field("Activation")), U8(number), true, func() {
			activate, cols, bias := prepare(), integer(Param("cols")), integer(e.Field("Bias").Field("Data").Base())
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

// relu keeps NaN, which VMAXPS passes on only from its first operand.
func (s *isa) relu(x reg.VecVirtual) {
	zero := s.vector()
	VXORPS(zero, zero, zero)
	VMAXPS(x, zero, x)
}

// tanh computes 2/(1+exp(-2x)) - 1.
func (s *isa) tanh(x reg.VecVirtual) {
	VMULPS(s.constant(-2), x, x)
	VMINPS(x, s.load(s.constant(60)), x) // keeps the quotient clear of slow subnormals
	t := s.exp(x)
	VADDPS(s.constant(1), t, t)
	VDIVPS(t, s.load(s.constant(2)), x)
	VSUBPS(s.constant(1), x, x)
}

// gelu computes x·gate(x) as ReLU less a bump, |x|·gate(-|x|). The bump is cut into
// as many pieces as a vector has lanes, so that one permutation looks up a
// coefficient of every element's polynomial. That is several times as fast as an
// exponential and a division, and within 5e-7.
func (s *isa) gelu(gate func(float64) float64) activation {
	const reach = 5.75      // the bump is under 3e-8 from here on
	const rounder = 3 << 22 // adding it leaves the nearest integer in the lowest bits
	degree, step := 6, reach/(float64(s.lanes)-0.5)
	if s.wide() {
		degree = 4
	}
	words := make([][]uint32, degree+1) // by power, then by piece
	for piece := range s.lanes {
		for power, c := range interpolate(degree, func(t float64) float64 {
			x := (float64(piece) + t) * step
			return x * gate(-x)
		}) {
			words[power] = append(words[power], math.Float32bits(float32(c)))
		}
	}
	return func() func(reg.VecVirtual) {
		var coefficients []reg.VecVirtual
		for _, byPiece := range words {
			coefficients = append(coefficients, s.load(s.table(byPiece...)))
		}
		perStep, round := s.load(s.constant(1/step)), s.load(s.constant(rounder))
		return func(x reg.VecVirtual) {
			t, piece, bump, c := s.vector(), s.vector(), s.vector(), s.vector()
			VANDPS(s.table(math.MaxInt32), x, t)
			VMINPS(s.constant(reach*0.9999), t, t)
			VMOVAPS(round, piece)
			VFMADD231PS(perStep, t, piece)
			VSUBPS(round, piece, c)
			VFMSUB213PS(c, perStep, t) // from -½ to ½ within the piece
			VPERMPS(coefficients[degree], piece, bump)
			for power := degree - 1; power >= 0; power-- {
				VPERMPS(coefficients[power], piece, c)
				VFMADD213PS(c, t, bump)
			}
			s.relu(x)
			VSUBPS(bump, x, x)
		}
	}
}

// interpolate returns the coefficients, lowest first, of the polynomial that meets
// f at the Chebyshev nodes from -½ to ½.
func interpolate(degree int, f func(float64) float64) []float64 {
	nodes, c := make([]float64, degree+1), make([]float64, degree+1)
	for i := range nodes {
		nodes[i] = math.Cos(math.Pi*(float64(i)+0.5)/float64(degree+1)) / 2
		c[i] = f(nodes[i])
	}
	for k := range degree { // Newton's divided differences
		for i := degree; i > k; i-- {
			c[i] = (c[i] - c[i-1]) / (nodes[i] - nodes[i-k-1])
		}
	}
	for k := degree - 1; k >= 0; k-- { // multiplied out
		for i := k; i < degree; i++ {
			c[i] -= nodes[k] * c[i+1]
		}
	}
	return c
}
