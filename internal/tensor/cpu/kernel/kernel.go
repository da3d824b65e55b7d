// Package kernel holds the CPU's inner loops: in generated assembly where the
// machine allows, and in plain Go twins that define what the assembly does.
//
// A [Set]'s methods check bounds, give the assembly whole vectors, and leave
// ragged ends to the twin. Every kernel computes an element the same way
// wherever its row falls in a tile, which is why batching changes no result.
package kernel

import (
	"fmt"
	"os"
	"strings"
)

//go:generate go run -C gen . -isa AVX2 -out ../avx2_amd64.s
//go:generate go run -C gen . -isa AVX512 -out ../avx512_amd64.s

// The shapes that kernels work in.
const (
	StripWidth = 16  // columns in a strip; also a whole number of vectors
	PanelWidth = 64  // columns in a panel
	TileRows   = 6   // rows of a panel that a product computes at once
	BlockWidth = 256 // inputs that are rotated together
)

// Set is the kernels of one instruction set.
type Set struct {
	Name string

	// FreeRows is how many rows MulCodes multiplies as fast as memory supplies panels.
	FreeRows int

	// FastPairs reports that MulPairs outruns MulFloats.
	FastPairs bool

	mulFloats func(c, a View, b Strips, rows, strips, depth int, add bool)
	mulCodes  func(c View, a Codes, panel []byte, rows int, fetch Prefetch, bias []float32, plus View)
	transpose func(strip, src []float32, stride, depth int)
	rotate    func(dst, src, factors []float32) float32
	quantize  func(dst []int8, src []float32, factor float32, more bool) int32
	dot       func(x, y []float32) float32
	centre    func(dst, x []float32) float32
	scale     func(dst, x, gain, bias []float32, factor float32)
	softmax   func(x, bias []float32, scale float32) (peak, sum float32)
	end       func(y View, e Ending, rows, cols int)
	skipUpTo  func(x []float32, limit float32) int

	mulPairs    func(c, a View, b Strips, rows, strips, depth int, add bool)
	pairColumns func(dst, src View, rows, cols int)
	pairRows    func(dst, low, high View, rows, cols int)
}

// Available returns the sets that this machine can run, fastest first.
func Available() []*Set {
	return append(assembled(), &Set{
		Name: "portable", FreeRows: 1,
		mulFloats: mulFloatsGo, mulCodes: mulCodesGo, transpose: transposeGo, rotate: rotateGo, quantize: quantizeGo,
		dot: dotGo, centre: centreGo, scale: scaleGo, softmax: softmaxGo, end: endGo, skipUpTo: skipUpToGo,
		mulPairs: mulPairsGo, pairColumns: pairColumnsGo, pairRows: pairRowsGo,
	})
}

// Choose returns the set that the environment variable LORY_CPU names, or else
// the fastest.
func Choose() (*Set, error) {
	name := os.Getenv("LORY_CPU")
	var names []string
	for _, s := range Available() {
		if name == "" || strings.EqualFold(name, s.Name) {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return nil, fmt.Errorf("LORY_CPU is %q, but this machine runs only: %s", name, strings.Join(names, ", "))
}

// View is a matrix whose element (i, j) is Data[i*Row+j*Col].
type View struct {
	Data     []float32
	Row, Col int
}

// Rows returns the view of a row-major matrix.
func Rows(data []float32, cols int) View {
	return View{data, cols, 1}
}

// From returns the part of v that starts at (i, j).
// An absent view, having no strides, stays absent.
func (v View) From(i, j int) View {
	v.Data = v.Data[i*v.Row+j*v.Col:]
	return v
}

// T returns the transpose of v.
func (v View) T() View {
	return View{v.Data, v.Col, v.Row}
}

// Line returns the first n elements of row i, which must be adjacent.
func (v View) Line(i, n int) []float32 {
	return v.Data[i*v.Row:][:n]
}

// mustHold panics unless v has so many rows and columns.
func (v View) mustHold(rows, cols int) {
	_ = v.Data[(rows-1)*v.Row+(cols-1)*v.Col]
}

// whole returns how many of n elements fill whole vectors.
func whole(n int) int {
	return n - n%StripWidth
}
