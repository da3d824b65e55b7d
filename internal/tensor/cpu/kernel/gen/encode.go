package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (s *isa) rotate() {
	part := 64 // floats that the registers can transform at once
	if s.wide() {
		part = blockWidth
	}
	s.function("rotate", "func(dst, src, factors []float32) float32")
	dst, src, factors := integer(Param("dst").Base()), integer(Param("src").Base()), integer(Param("factors").Base())
	peak := s.vector()
	VXORPS(peak, peak, peak)
	s.sweep(integer(Param("src").Len()), blockWidth, func(at func(reg.Register) Mem) {
		store := func(vs []reg.VecVirtual, start, apart int, finished bool) {
			for i, v := range vs {
				VMOVUPS(v, at(dst).Offset(start+i*apart))
				if finished {
					// Sizes compare as integers, where NaN is the largest and is not lost.
					VANDPS(s.table(math.MaxInt32), v, v)
					VPMAXSD(v, peak, peak)
				}
			}
		}
		for start := 0; start < 4*blockWidth; start += 4 * part {
			vs := s.vectors(part / s.lanes)
			for i, v := range vs {
				if offset := start + i*s.bytes(); offset%64 == 0 {
					PREFETCHT0(at(src).Offset(offset + 4*4*blockWidth))
				}
				VMOVUPS(at(src).Offset(start+i*s.bytes()), v)
				VMULPS(at(factors).Offset(start+i*s.bytes()), v, v)
				s.mixLanes(v)
			}
			store(s.mixVectors(vs), start, s.bytes(), part == blockWidth)
		}
		for start := 0; start < 4*part && part < blockWidth; start += s.bytes() {
			vs := s.vectors(blockWidth / part)
			for i, v := range vs {
				VMOVUPS(at(dst).Offset(start+4*i*part), v)
			}
			store(s.mixVectors(vs), start, 4*part, true)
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
	s.function("quantize", "func(dst []int8, src []float32, factor float32, more bool) int32")
	dst, src, more := integer(Param("dst").Base()), integer(Param("src").Base()), GP64()
	MOVBQZX(argument(Param("more")), more)
	factor, total := s.broadcast(argument(Param("factor"))), s.vector()
	VXORPS(total, total, total)

	// Packing works within each four lanes, and so interleaves the four vectors.
	order := make([]uint32, s.lanes)
	for i := range order {
		order[i] = uint32(i%(s.lanes/4)*4 + i/(s.lanes/4))
	}
	unshuffle := s.load(s.table(order...))

	s.sweep(integer(Param("src").Len()), 4*s.lanes, func(at func(reg.Register) Mem) {
		PREFETCHT0(Mem{Base: dst, Disp: 4 * blockWidth})
		scaled, codes := s.vectors(4), s.vectors(4)
		for i, v := range codes {
			VMULPS(at(src).Offset(i*s.bytes()), factor, scaled[i])
			VCVTPS2DQ(scaled[i], v)
			VPADDD(v, total, total)
		}
		s.when(more, U8(0), false, func() {
			for i, v := range codes {
				rounded := s.vector()
				VCVTDQ2PS(v, rounded)
				VSUBPS(rounded, scaled[i], rounded)
				VMOVUPS(rounded, at(src).Offset(i*s.bytes()))
			}
		})
		VPACKSSDW(codes[1], codes[0], codes[0])
		VPACKSSDW(codes[3], codes[2], codes[2])
		VPACKSSWB(codes[2], codes[0], codes[0])
		VPERMD(codes[0], unshuffle, codes[0])
		VMOVUPS(codes[0], Mem{Base: dst})
		ADDQ(U8(s.bytes()), dst)
	})
	s.reduce(VPADDD, total)
	VMOVSS(total.AsX(), argument(ReturnIndex(0)))
	s.leave()
}
