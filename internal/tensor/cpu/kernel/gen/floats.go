package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// multiply writes a matrix product around an instruction that multiplies and adds.
func (s *isa) multiply(name string, op func(...Op)) {
	s.function(name, "func(c, a %s, b %s, rows, strips, depth int, add bool)", viewType, stripsType)
	s.eachTile(func(rows int) {
		prefetchTile(Param("c"), rows)
		c, b := integer(Param("c").Field("Data").Base()), integer(Param("b").Field("Data").Base())
		if s.wide() {
			for strips := 1; strips <= panelWidth/stripWidth; strips++ {
				s.when(argument(Param("strips")), U8(strips), true, func() { s.mulStrips(op, clone(c), clone(b), rows, strips) })
			}
			return
		}
		// Sixteen registers hold the sums of one strip only.
		s.repeat(argument(Param("strips")), func() {
			s.mulStrips(op, clone(c), clone(b), rows, 1)
			ADDQ(U8(4*stripWidth), c)
			ADDQ(stride(Param("b").Field("Strip")), b)
		})
	}, func() {
		skipTile(Param("c").Field("Data"), stride(Param("c").Field("Row")))
		skipTile(Param("a").Field("Data"), stride(Param("a").Field("Row")))
	})
}

func clone(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

// lead is how far ahead a product prefetches its right side, in bytes. A decoding
// step reads each cache of keys and values once, in order, from main memory.
const lead = 8192

// mulStrips keeps a tile of sums in registers for the whole depth.
func (s *isa) mulStrips(op func(...Op), cBase, bBase reg.Register, rows, strips int) {
	perStrip := stripWidth / s.lanes
	width := strips * perStrip
	sums := s.vectors(rows * width)
	c := newRows(cBase, stride(Param("c").Field("Row")), rows)
	inC := func(i int) Mem { return c.at(i / width).Offset(i % width * s.bytes()) }

	for _, sum := range sums {
		VXORPS(sum, sum, sum)
	}
	add := GP64()
	MOVBQZX(argument(Param("add")), add)
	s.when(add, U8(0), false, func() {
		for i, sum := range sums {
			VMOVUPS(inC(i), sum)
		}
	})

	a := newRows(integer(Param("a").Field("Data").Base()), stride(Param("a").Field("Row")), rows)
	b := newRows(bBase, stride(Param("b").Field("Strip")), strips)
	aStep, bStep := stride(Param("a").Field("Col")), stride(Param("b").Field("Row"))
	s.repeat(argument(Param("depth")), func() {
		for strip := range strips {
			PREFETCHT1(b.at(strip).Offset(lead))
		}
		right := s.vectors(width)
		for j, v := range right {
			VMOVUPS(b.at(j/perStrip).Offset(j%perStrip*s.bytes()), v)
		}
		for i := range rows {
			left := s.broadcast(a.at(i))
			for j, v := range right {
				op(v, left, sums[i*width+j])
			}
		}
		a.advance(aStep)
		b.advance(bStep)
	})

	for i, sum := range sums {
		VMOVUPS(sum, inC(i))
	}
}

func (s *isa) transpose() {
	s.function("transpose", "func(strip, src []float32, stride, depth int)")
	rowStride := stride(Param("stride"))
	for firstRow := 0; firstRow < stripWidth; firstRow += s.lanes {
		dst, first := integer(Param("strip").Base()), GP64()
		IMUL3Q(U8(firstRow), rowStride, first)
		ADDQ(argument(Param("src").Base()), first)
		src := newRows(first, rowStride, s.lanes)
		s.sweep(integer(Param("depth")), s.lanes, func(func(reg.Register) Mem) {
			square := s.vectors(s.lanes)
			for i, v := range square {
				VMOVUPS(src.at(i), v)
			}
			for k, v := range s.transposed(square) {
				VMOVUPS(v, Mem{Base: dst, Disp: 4 * (k*stripWidth + firstRow)})
			}
			src.advance(U8(s.bytes()))
			ADDQ(U32(stripWidth*s.bytes()), dst)
		})
	}
	s.leave()
}

// transposed interleaves ever larger pieces of a square of vectors.
func (s *isa) transposed(square []reg.VecVirtual) []reg.VecVirtual {
	// exchange replaces each two vectors, a distance apart, with two mixtures of them.
	exchange := func(distance int, low, high func(b, a, dst Op)) {
		for i, a := range square {
			if i&distance == 0 {
				b := square[i+distance]
				square[i], square[i+distance] = s.vector(), s.vector()
				low(b, a, square[i])
				high(b, a, square[i+distance])
			}
		}
	}
	plain := func(op func(...Op)) func(b, a, dst Op) {
		return func(b, a, dst Op) { op(b, a, dst) }
	}
	quarters := func(pick U8) func(b, a, dst Op) {
		if s.wide() {
			return func(b, a, dst Op) { VSHUFF32X4(pick, b, a, dst) }
		}
		return func(b, a, dst Op) { VPERM2F128(pick, b, a, dst) }
	}

	exchange(1, plain(VUNPCKLPS), plain(VUNPCKHPS))
	exchange(2, plain(VUNPCKLPD), plain(VUNPCKHPD))
	for i := 0; i < len(square); i += 4 {
		square[i+1], square[i+2] = square[i+2], square[i+1]
	}
	if s.wide() {
		const even, odd = 0b10_00_10_00, 0b11_01_11_01
		exchange(4, quarters(even), quarters(odd))
		exchange(8, quarters(even), quarters(odd))
	} else {
		exchange(4, quarters(0x20), quarters(0x31))
	}
	return square
}
