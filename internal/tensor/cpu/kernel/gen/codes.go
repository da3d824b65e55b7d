package main

import (
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// groupBytes is the size of four inputs' weights for a whole panel, and also of
// the scales that open it.
const groupBytes = 4 * panelWidth

func (s *isa) mulCodes() {
	s.function("mulCodes", "func(c %s, a %s, panel []byte, rows int, fetch %s, bias []float32, plus %s)",
		viewType, codesType, prefetchType, viewType)
	ahead := integer(Param("panel").Base())
	ADDQ(argument(Param("fetch").Field("From")), ahead)
	s.eachTile(func(rows int) {
		prefetchTile(Param("c"), rows)
		s.given(Param("fetch").Field("Beside").Field("Data"), func() { prefetchTile(Param("fetch").Field("Beside"), rows) })
		width := panelWidth / s.lanes
		for !s.wide() && rows*width > 12 {
			width /= 2 // AVX2 has 16 registers, and its product takes four
		}
		offset, passes := GP64(), panelWidth/s.lanes/width
		XORQ(offset, offset)
		s.repeat(U32(passes), func() {
			s.mulColumns(offset, ahead, rows, width, 4/passes)
			ADDQ(U32(width*s.bytes()), offset)
		})
	}, func() {
		for _, view := range []gotypes.Component{Param("c"), Param("fetch").Field("Beside"), Param("plus")} {
			skipTile(view.Field("Data"), stride(view.Field("Row")))
		}
		skipTile(Param("a").Field("Data"), integer(Param("a").Field("Row")))
		ADDQ(U8(4*tileRows), argument(Param("a").Field("Scales").Base()))
		ADDQ(U8(4*tileRows), argument(Param("a").Field("Sums").Base()))
	})
}

// prefetchTile asks for a tile of a view. It arrives while the tile's
// sums are being made.
func prefetchTile(view gotypes.Component, rows int) {
	row, step := integer(view.Field("Data").Base()), stride(view.Field("Row"))
	for range rows {
		for line := 0; line < 4*panelWidth; line += 64 {
			PREFETCHT0(Mem{Base: row, Disp: line})
		}
		ADDQ(step, row)
	}
}

func prefetchWeights(at reg.Register, rows int) {
	if rows < tileRows {
		PREFETCHNTA(Mem{Base: at}) // decoding reads each weight once
	} else {
		PREFETCHT1(Mem{Base: at})
	}
}

// mulColumns computes width vectors of each row of the tile, from offset bytes
// into the panel's rows. Each group of inputs prefetches some lines at ahead.
func (s *isa) mulColumns(offset, ahead reg.Register, rows, width, prefetches int) {
	sums := s.vectors(rows * width)
	rowSums := integer(Param("a").Field("Sums").Base())
	for i, sum := range sums {
		switch {
		case !s.wide():
			VPXOR(sum, sum, sum)
		case i%width == 0:
			// Weights are stored 128 too high, which adds 128 times the row's sum.
			VPBROADCASTD(Mem{Base: rowSums, Disp: 4 * (i / width)}, sum)
			VPMULLD(s.table(math.MaxUint32-127), sum, sum)
		default:
			VMOVAPS(sums[i-i%width], sum)
		}
	}

	scales := integer(Param("panel").Base())
	ADDQ(offset, scales)
	weights := clone(scales)
	a := newRows(integer(Param("a").Field("Data").Base()), integer(Param("a").Field("Row")), rows)
	step, groups := integer(Param("fetch").Field("Step")), clone(a.stride)
	doublings := 0
	if s.wide() && rows == tileRows {
		doublings = 2 // unrolled, the loop is short enough for its end to be predicted
	}
	SHRQ(U8(2+doublings), groups)
	s.repeat(groups, func() {
		for range 1 << doublings {
			ADDQ(U32(groupBytes), weights)
			for range prefetches {
				prefetchWeights(ahead, rows)
				ADDQ(step, ahead)
			}
			if s.wide() {
				s.addProductsVNNI(sums, a, weights, width)
			} else {
				s.addProductsAVX2(sums, a, weights, width)
			}
			a.advance(U8(4))
		}
	})

	s.finishTile(sums, width, scales, offset)
}

// finishTile scales a tile's sums, adds what there is to add, and stores them.
func (s *isa) finishTile(sums []reg.VecVirtual, width int, scales, offset reg.Register) {
	rowScales := integer(Param("a").Field("Scales").Base())
	for i, line := range slices.Collect(slices.Chunk(sums, width)) {
		rowScale := s.broadcast(Mem{Base: rowScales, Disp: 4 * i})
		for j, sum := range line {
			VCVTDQ2PS(sum, sum)
			VMULPS(Mem{Base: scales, Disp: j * s.bytes()}, sum, sum)
			VMULPS(rowScale, sum, sum)
		}
	}
	each := func(data gotypes.Component, rowBytes Op, do func(at Mem, sum reg.VecVirtual)) {
		row := integer(data.Base())
		for line := range slices.Chunk(sums, width) {
			for j, sum := range line {
				do(Mem{Base: row, Index: offset, Scale: 1, Disp: j * s.bytes()}, sum)
			}
			ADDQ(rowBytes, row)
		}
	}
	add := func(at Mem, sum reg.VecVirtual) { VADDPS(at, sum, sum) }
	bias, plus, c := Param("bias"), Param("plus"), Param("c")
	s.given(bias, func() { each(bias, U8(0), add) })
	s.given(plus.Field("Data"), func() { each(plus.Field("Data"), stride(plus.Field("Row")), add) })
	each(c.Field("Data"), stride(c.Field("Row")), func(at Mem, sum reg.VecVirtual) { VMOVUPS(sum, at) })
}

func (s *isa) addProductsVNNI(sums []reg.VecVirtual, a rows, weights reg.Register, width int) {
	w := s.vectors(width)
	for j, v := range w {
		VMOVUPS(Mem{Base: weights, Disp: j * s.bytes()}, v)
	}
	for i := range len(sums) / width {
		codes := s.broadcast(a.at(i))
		for j, v := range w {
			VPDPBUSD(codes, v, sums[i*width+j])
		}
	}
}

// addProductsAVX2 moves each weight's sign over to the input. Both factors are
// then at most 127, so VPMADDUBSW cannot saturate and the sums equal VNNI's.
func (s *isa) addProductsAVX2(sums []reg.VecVirtual, a rows, weights reg.Register, width int) {
	ones := s.load(s.table(0x00010001))
	for j := range width {
		signed, size := s.load(Mem{Base: weights, Disp: j * s.bytes()}), s.vector()
		VPXOR(s.table(0x80808080), signed, signed)
		VPABSB(signed, size)
		for i := range len(sums) / width {
			t := s.broadcast(a.at(i))
			VPSIGNB(signed, t, t)
			VPMADDUBSW(t, size, t)
			VPMADDWD(ones, t, t)
			VPADDD(t, sums[i*width+j], sums[i*width+j])
		}
	}
}
