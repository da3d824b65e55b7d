package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (s *isa) rotate() {
	const part = 64 // floats that AVX2's registers can transform at once
	s.function("rotate", "func(dst, src, factors []float32) float32")
	dst, src, factors := integer(Param("dst").Base()), integer(Param("src").Base()), integer(Param("factors").Base())
	peak := s.vector()
	VXORPS(peak, peak, peak)
	s.sweep(integer(Param("src").Len()), blockWidth, func(at func(reg.Register) Mem) {
		for start := 0; start < 4*blockWidth; start += 4 * part {
			vs := s.vectors(part / s.lanes)
			for i, v := range vs {
				if offset := start + i*s.bytes(); offset%64 == 0 {
					PREFETCHT0(at(src).Offset(offset + 2*4*blockWidth))
				}
				VMOVUPS(at(src).Offset(start+i*s.bytes()), v)
				VMULPS(at(factors).Offset(start+i*s.bytes()), v, v)
				s.mixLanes(v)
			}
			for i, v := range s.mixVectors(vs) {
				VMOVUPS(v, at(dst).Offset(start+i*s.bytes()))
			}
		}
		for start := 0; start < 4*part; start += s.bytes() {
			vs := s.vectors(blockWidth / part)
			for i, v := range vs {
				VMOVUPS(at(dst).Offset(start+4*i*part), v)
			}
			for i, v := range s.mixVectors(vs) {
				VMOVUPS(v, at(dst).Offset(start+4*i*part))
				// Sizes compare as integers, where NaN is the largest and is not lost.
				VANDPS(s.table(math.MaxInt32), v, v)
				VPMAXSD(v, peak, peak)
			}
		}
	})
	s.reduce(VPMAXSD, peak)
	VMOVSS(peak.AsX(), argument(ReturnIndex(0)))
	s.leave()
}

// mixLanes is the Hadamard transform of one vector's lanes.
func (s *isa) mixLanes(v reg.VecVirtual) {
	for distance := 1; distance < s.lanes; distance *= 2 {
		pattern := make([]uint32, 2*distance)
		for lane := range pattern {
			pattern[lane] = math.Float32bits(float32(1 - 2*(lane/distance)))
		}
		VFMADD132PS(s.table(pattern...), s.swapped(v, distance), v)
	}
}

// mixVectors is the Hadamard transform across vectors, lane by lane.
func (s *isa) mixVectors(vs []reg.VecVirtual) []reg.VecVirtual {
	for distance := 1; distance < len(vs); distance *= 2 {
		for i, v := range vs {
			if i&distance == 0 {
				vs[i] = s.vector()
				VADDPS(vs[i+distance], v, vs[i])
				VSUBPS(vs[i+distance], v, vs[i+distance])
			}
		}
	}
	return vs
}

func (s *isa) quantize() {
	s.function("quantize", "func(dst []int8, src []float32, factor float32) int32")
	dst, src := integer(Param("dst").Base()), integer(Param("src").Base())
	factor, total := s.broadcast(argument(Param("factor"))), s.vector()
	VXORPS(total, total, total)
	s.sweep(integer(Param("src").Len()), s.lanes, func(at func(reg.Register) Mem) {
		PREFETCHT0(Mem{Base: dst, Disp: 4 * blockWidth})
		scaled, v, rounded := s.vector(), s.vector(), s.vector()
		VMULPS(at(src), factor, scaled)
		VCVTPS2DQ(scaled, v)
		VCVTDQ2PS(v, rounded)
		VSUBPS(rounded, scaled, scaled)
		VMOVUPS(scaled, at(src))
		VPADDD(v, total, total)
		if s.wide() {
			VPMOVSDB(v, Mem{Base: dst})
		} else {
			high := XMM()
			VEXTRACTI128(U8(1), v, high)
			VPACKSSDW(high, v.AsX(), high)
			VPACKSSWB(high, high, high)
			VMOVQ(high, Mem{Base: dst})
		}
		ADDQ(U8(s.lanes), dst)
	})
	s.reduce(VPADDD, total)
	VMOVSS(total.AsX(), argument(ReturnIndex(0)))
	s.leave()
}
