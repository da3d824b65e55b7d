package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Neither avo nor Go's assembler knows VDPBF16PS. VPDPWSSD has the same operands,
// so it stands in until registers are allocated, and encodePairs then spells the
// real instruction out in bytes.
const standIn = "VPDPWSSD"

func encodePairs(i *ir.Instruction) error {
	if i.Opcode != standIn {
		return nil
	}
	number := func(operand int) uint64 { return uint64(i.Operands[operand].(reg.Register).ID().Index()) }
	inverse := func(n uint64, bit int) uint64 { return ^n >> bit & 1 }
	rm, v, r := number(0), number(1), number(2)

	// EVEX.512.F3.0F38.W0 52 /r
	registers := inverse(r, 3)<<7 | inverse(rm, 4)<<6 | inverse(rm, 3)<<5 | inverse(r, 4)<<4 | 0b0010
	source, length := (^v&15)<<3|0b110, 0x40|inverse(v, 4)<<3
	i.Opcode = fmt.Sprintf("LONG $0x%02x%02x%02x62; WORD $0x%02x52 // VDPBF16PS", length, source, registers, 0xc0|(r&7)<<3|rm&7)
	return nil
}

// rounded loads floats whose upper halves are the nearest bfloat16s. It asks for
// the same place in a later row, which a head's stride hides from the hardware.
func (s *isa) rounded(from Mem, ahead reg.Register) reg.VecVirtual {
	v, later := s.load(from), GP64()
	LEAQ(from, later)
	PREFETCHT0(Mem{Base: later, Index: ahead, Scale: 8})
	VPADDD(s.table(0x8000), v, v)
	return v
}

func (s *isa) pairColumns() {
	s.function("pairColumns", "func(dst, src %s, rows, cols int)", viewType)
	cols, ahead := integer(Param("cols")), stride(Param("src").Field("Row"))
	s.eachRow([]gotypes.Component{Param("dst"), Param("src")}, func(row []reg.Register) {
		s.sweep(cols, s.lanes, func(at func(reg.Register) Mem) {
			v, half := s.rounded(at(row[1]), ahead), at(row[0])
			half.Scale = 2
			VPSRLD(U8(16), v, v)
			VPMOVDW(v, half)
		})
	})
}

func (s *isa) pairRows() {
	s.function("pairRows", "func(dst, low, high %s, rows, cols int)", viewType)
	cols, ahead := integer(Param("cols")), stride(Param("low").Field("Row"))
	s.eachRow([]gotypes.Component{Param("dst"), Param("low"), Param("high")}, func(row []reg.Register) {
		s.sweep(cols, s.lanes, func(at func(reg.Register) Mem) {
			low, high := s.rounded(at(row[1]), ahead), s.rounded(at(row[2]), ahead)
			VPSRLD(U8(16), low, low)
			VANDPS(s.table(0xffff0000), high, high)
			VORPS(low, high, high)
			VMOVUPS(high, at(row[0]))
		})
	})
}
