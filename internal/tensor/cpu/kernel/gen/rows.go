package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (s *isa) dot() {
	s.function("dot", "func(x, y []float32) float32")
	x, y, sum := integer(Param("x").Base()), integer(Param("y").Base()), s.vector()
	VXORPS(sum, sum, sum)
	s.sweep(integer(Param("x").Len()), s.lanes, func(at func(reg.Register) Mem) {
		PREFETCHT0(at(y).Offset(2048))
		VFMADD231PS(at(y), s.load(at(x)), sum)
	})
	s.reduce(VADDPS, sum)
	VMOVSS(sum.AsX(), argument(ReturnIndex(0)))
	s.leave()
}

func (s *isa) centre() {
	s.function("centre", "func(dst, x []float32) float32")
	dst, x, n := integer(Param("dst").Base()), integer(Param("x").Base()), integer(Param("x").Len())
	mean, squares, count := s.vector(), s.vector(), XMM()
	VXORPS(mean, mean, mean)
	VXORPS(squares, squares, squares)
	VCVTSI2SSQ(n, squares.AsX(), count)
	s.sweep(n, s.lanes, func(at func(reg.Register) Mem) {
		PREFETCHT0(at(dst))
		PREFETCHT0(at(x).Offset(4096))
		VADDPS(at(x), mean, mean)
	})
	s.reduce(VADDPS, mean)
	VDIVPS(s.broadcast(count), mean, mean)
	s.sweep(n, s.lanes, func(at func(reg.Register) Mem) {
		v := s.load(at(x))
		VSUBPS(mean, v, v)
		VMOVUPS(v, at(dst))
		VFMADD231PS(v, v, squares)
	})
	s.reduce(VADDPS, squares)
	VMOVSS(squares.AsX(), argument(ReturnIndex(0)))
	s.leave()
}

func (s *isa) scale() {
	s.function("scale", "func(dst, x, gain, bias []float32, factor float32)")
	dst, x, gain := integer(Param("dst").Base()), integer(Param("x").Base()), integer(Param("gain").Base())
	bias, factor := integer(Param("bias").Base()), s.broadcast(argument(Param("factor")))
	s.sweep(integer(Param("x").Len()), s.lanes, func(at func(reg.Register) Mem) {
		v := s.vector()
		PREFETCHT0(at(dst).Offset(2048))
		VMULPS(at(x), factor, v)
		VMULPS(at(gain), v, v)
		s.when(bias, U8(0), false, func() { VADDPS(at(bias), v, v) })
		VMOVUPS(v, at(dst))
	})
	s.leave()
}

func (s *isa) softmax() {
	s.function("softmax", "func(x, bias []float32, scale float32) (peak, sum float32)")
	x, n := integer(Param("x").Base()), integer(Param("x").Len())

	bias, peak := integer(Param("bias").Base()), s.load(s.constant(math.Inf(-1)))
	s.sweep(n, s.lanes, func(at func(reg.Register) Mem) {
		v := s.load(at(x))
		s.when(bias, U8(0), false, func() {
			VADDPS(at(bias), v, v)
			VMOVUPS(v, at(x))
		})
		VMAXPS(v, peak, peak)
	})
	s.reduce(VMAXPS, peak)

	scale, sum := s.broadcast(argument(Param("scale"))), s.vector()
	VXORPS(sum, sum, sum)
	s.sweep(n, s.lanes, func(at func(reg.Register) Mem) {
		v := s.load(at(x))
		VSUBPS(peak, v, v)
		VMULPS(scale, v, v)
		v = s.exp(v)
		VADDPS(v, sum, sum)
		VMOVUPS(v, at(x))
	})
	s.reduce(VADDPS, sum)

	share := s.load(s.constant(1))
	VDIVPS(sum, share, share)
	s.sweep(n, s.lanes, func(at func(reg.Register) Mem) {
		v := s.vector()
		VMULPS(at(x), share, v)
		VMOVUPS(v, at(x))
	})
	VMOVSS(peak.AsX(), argument(Return("peak")))
	VMOVSS(sum.AsX(), argument(Return("sum")))
	s.leave()
}

// exp overwrites x, which must be at most 88, and returns e^x as 2^n·e^r with r
// small. Far below zero it returns exactly 0, and NaN stays NaN.
func (s *isa) exp(x reg.VecVirtual) reg.VecVirtual {
	// Adding this rounds to an integer and leaves n+127 in the lowest bits.
	const rounder = 3<<22 + 127
	const ln2High = 355.0 / 512 // exact when multiplied by n

	VMAXPS(x, s.load(s.constant(-127*math.Ln2)), x)
	power, n := s.load(s.constant(rounder)), s.vector()
	VFMADD231PS(s.constant(math.Log2E), x, power)
	VSUBPS(s.constant(rounder), power, n)
	VFNMADD231PS(s.constant(ln2High), n, x)
	VFNMADD231PS(s.constant(math.Ln2-ln2High), n, x)
	VPSLLD(U8(23), power, power)

	series := s.load(s.constant(1.0 / 720))
	for _, factorial := range []float64{120, 24, 6, 2, 1, 1} {
		VFMADD213PS(s.constant(1/factorial), x, series)
	}
	VMULPS(power, series, series)
	return series
}

func (s *isa) skipUpTo() {
	const greater = 0x1e
	s.function("skipUpTo", "func(x []float32, limit float32) int")
	x, limit := integer(Param("x").Base()), s.broadcast(argument(Param("limit")))
	skipped, found := GP64(), s.label("found")
	XORQ(skipped, skipped)
	s.sweep(integer(Param("x").Len()), s.lanes, func(at func(reg.Register) Mem) {
		v := s.load(at(x))
		if s.wide() {
			above := K()
			VCMPPS(U8(greater), limit, v, above)
			KORTESTW(above, above)
		} else {
			VCMPPS(U8(greater), limit, v, v)
			VTESTPS(v, v)
		}
		JNZ(found)
		ADDQ(U8(s.lanes), skipped)
	})
	Label(string(found))
	Store(skipped, ReturnIndex(0))
	s.leave()
}
