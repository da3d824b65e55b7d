package main

import (
	"fmt"
	"math"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These mirror package kernel's constants and types, whose declarations go vet
// checks the assembly against.
const (
	stripWidth = 16
	tileRows   = 6
	panelWidth = 64
	blockWidth = 256

	viewType     = "struct{Data []float32; Row, Col int}"
	stripsType   = "struct{Data []float32; Row, Strip int}"
	codesType    = "struct{Data []int8; Row int; Scales []float32; Sums []int32}"
	endingType   = "struct{Bias, Times, Plus " + viewType + "; Activation int}"
	prefetchType = "struct{From, Step int; Beside " + viewType + "}"
)

// isa hides the width of a vector, so that each kernel is written once.
type isa struct {
	name      string
	lanes     int // float32s in a vector
	constants map[string]Mem
	labels    int
}

func (s *isa) wide() bool { return s.lanes == 16 }
func (s *isa) bytes() int { return 4 * s.lanes }

func (s *isa) function(name, signature string, args ...any) {
	TEXT(name+s.name, NOSPLIT, fmt.Sprintf(signature, args...))
	s.labels = 0
}

func (s *isa) leave() {
	VZEROUPPER()
	RET()
}

func (s *isa) label(name string) LabelRef {
	s.labels++
	return LabelRef(fmt.Sprintf("%s%d", name, s.labels))
}

func (s *isa) vector() reg.VecVirtual {
	if s.wide() {
		return ZMM()
	}
	return YMM()
}

func (s *isa) vectors(n int) []reg.VecVirtual {
	vs := make([]reg.VecVirtual, n)
	for i := range vs {
		vs[i] = s.vector()
	}
	return vs
}

func (s *isa) load(from Op) reg.VecVirtual {
	v := s.vector()
	VMOVUPS(from, v)
	return v
}

func (s *isa) broadcast(from Op) reg.VecVirtual {
	v := s.vector()
	VBROADCASTSS(from, v)
	return v
}

// table returns a vector in read-only memory that repeats the given words.
func (s *isa) table(words ...uint32) Mem {
	name := strings.NewReplacer("[", "words_", " ", "_", "]", "").Replace(fmt.Sprintf("%x", words))
	if m, ok := s.constants[name]; ok {
		return m
	}
	m := GLOBL(name, RODATA|NOPTR)
	for i := 0; i < s.lanes; i += 2 {
		DATA(4*i, U64(uint64(words[i%len(words)])|uint64(words[(i+1)%len(words)])<<32))
	}
	if s.constants == nil {
		s.constants = make(map[string]Mem)
	}
	s.constants[name] = m
	return m
}

func (s *isa) constant(value float64) Mem {
	return s.table(math.Float32bits(float32(value)))
}

// reduce folds the lanes of v with op, leaving the result in all of them.
func (s *isa) reduce(op func(...Op), v reg.VecVirtual) {
	for distance := s.lanes / 2; distance > 0; distance /= 2 {
		op(s.swapped(v, distance), v, v)
	}
}

// swapped returns v with lane i moved to lane i^distance.
func (s *isa) swapped(v reg.VecVirtual, distance int) reg.VecVirtual {
	const neighbours, halves = 0b10_11_00_01, 0b01_00_11_10
	t := s.vector()
	switch {
	case distance == 1:
		VPERMILPS(U8(neighbours), v, t)
	case distance == 2:
		VPERMILPS(U8(halves), v, t)
	case !s.wide():
		VPERM2F128(U8(1), v, v, t)
	case distance == 4:
		VSHUFF32X4(U8(neighbours), v, v, t)
	default:
		VSHUFF32X4(U8(halves), v, v, t)
	}
	return t
}

// repeat runs body count times, which must be at least once.
func (s *isa) repeat(count Op, body func()) {
	left, loop := GP64(), s.label("loop")
	MOVQ(count, left)
	Label(string(loop))
	body()
	DECQ(left)
	JNZ(loop)
}

// sweep runs body for each step of n floats, of which there must be at least
// one. at addresses the step's first float in any slice.
func (s *isa) sweep(n reg.Register, step int, body func(at func(base reg.Register) Mem)) {
	i, loop := GP64(), s.label("sweep")
	XORQ(i, i)
	Label(string(loop))
	body(func(base reg.Register) Mem { return Mem{Base: base, Index: i, Scale: 4} })
	ADDQ(U32(step), i)
	CMPQ(i, n)
	JL(loop)
}

// when runs body only if the two operands are equal, or, negated, differ.
func (s *isa) when(a, b Op, equal bool, body func()) {
	skip := s.label("skip")
	CMPQ(a, b)
	if equal {
		JNE(skip)
	} else {
		JE(skip)
	}
	body()
	Label(string(skip))
}

// given runs body only if an optional slice argument is not empty.
func (s *isa) given(slice gotypes.Component, body func()) {
	s.when(argument(slice.Len()), U8(0), false, body)
}

// eachRow runs body for the argument rows of some views, with a pointer to each.
func (s *isa) eachRow(views []gotypes.Component, body func(row []reg.Register)) {
	var row, strides []reg.Register
	for _, view := range views {
		row, strides = append(row, integer(view.Field("Data").Base())), append(strides, stride(view.Field("Row")))
	}
	s.repeat(argument(Param("rows")), func() {
		body(row)
		for i := range row {
			ADDQ(strides[i], row[i])
		}
	})
	s.leave()
}

// eachTile runs body for tiles of as many rows as possible, until the argument
// rows is used up. Between tiles, next must move the other arguments on.
func (s *isa) eachTile(body func(rows int), next func()) {
	rows, tile, done := argument(Param("rows")), s.label("tile"), s.label("done")
	Label(string(tile))
	for n := 1; n < tileRows; n++ {
		s.when(rows, U8(n), true, func() {
			body(n)
			JMP(done)
		})
	}
	body(tileRows)
	next()
	SUBQ(U8(tileRows), rows)
	JNZ(tile)
	Label(string(done))
	s.leave()
}

// skipTile moves a slice argument on by a tile's rows, of the given size in bytes.
func skipTile(slice gotypes.Component, rowBytes reg.Register) {
	IMUL3Q(U8(tileRows), rowBytes, rowBytes)
	ADDQ(rowBytes, argument(slice.Base()))
}

// argument returns where a scalar argument lies on the stack.
func argument(c gotypes.Component) Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func integer(c gotypes.Component) reg.Register {
	return Load(c, GP64())
}

// stride loads a count of floats as a count of bytes.
func stride(c gotypes.Component) reg.Register {
	r := integer(c)
	SHLQ(U8(2), r)
	return r
}

// rows addresses n rows, a stride apart, with one register for every three.
type rows struct {
	bases  []reg.Register
	stride reg.Register
}

func newRows(first, stride reg.Register, n int) rows {
	r := rows{[]reg.Register{first}, stride}
	for len(r.bases)*3 < n {
		next := GP64()
		LEAQ(r.at(len(r.bases)*3-1), next)
		ADDQ(stride, next)
		r.bases = append(r.bases, next)
	}
	return r
}

func (r rows) at(i int) Mem {
	if i%3 == 0 {
		return Mem{Base: r.bases[i/3]}
	}
	return Mem{Base: r.bases[i/3], Index: r.stride, Scale: uint8(i % 3)}
}

func (r rows) advance(bytes Op) {
	for _, base := range r.bases {
		ADDQ(bytes, base)
	}
}
