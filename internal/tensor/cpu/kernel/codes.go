package kernel

import (
	"crypto/sha256"
	"encoding/binary"
	"math"

	"github.com/lory-qa/lory/internal/tensor"
)

// Codes is a matrix of 8-bit integers with a scale for each row.
//
// A row is rotated before it is rounded. T5's activations have a few values
// thousands of times larger than the rest, which would leave the rest no bits;
// a Hadamard rotation shares them out. Weights get the same rotation, so
// products are unchanged.
type Codes struct {
	Data   []int8
	Row    int // codes in a row: see [CodeWidth]
	Scales []float32
	Sums   []int32 // of each row's codes
}

// From returns the rows from i on.
func (c Codes) From(i int) Codes {
	return Codes{c.Data[i*c.Row:], c.Row, c.Scales[i:], c.Sums[i:]}
}

// CodeWidth returns the number of codes in a row of n values.
func CodeWidth(n int) int {
	return (n + BlockWidth - 1) / BlockWidth * BlockWidth
}

// Factors returns what to multiply a row by before its rotation: the given scales,
// with arbitrary signs so that no pattern in the row, such as being all positive,
// lines up with the rotation's own. With scales of 1, the rotation preserves length.
func Factors(scales []float32) []float32 {
	flips := sha256.Sum256(nil)
	factors := make([]float32, CodeWidth(len(scales)))
	for i, scale := range scales {
		flip := flips[i%BlockWidth/8] >> (i % 8) & 1
		factors[i] = scale * (1 - 2*float32(flip)) / float32(math.Sqrt(BlockWidth))
	}
	return factors
}

// Encode sets the first rows of c to terms that add up to x, rotated after
// multiplying by [Factors]. Each term after the first holds what rounding has lost
// so far, and so adds 8 bits. scratch must hold c.Row values.
func (s *Set) Encode(c Codes, terms int, x, factors, scratch []float32) {
	scratch = scratch[:c.Row]
	if len(x) != c.Row {
		clear(scratch[copy(scratch, x):])
		x = scratch
	}
	const top, least = math.MaxInt8, 1e-30
	peak := max(s.rotate(scratch, x, factors[:c.Row]), least)
	scale, factor := peak/top, top/peak
	for i := range terms {
		c.Scales[i], c.Sums[i] = scale, s.quantize(c.Data[i*c.Row:][:c.Row], scratch, factor, i+1 < terms)
		factor = 2 * top // a remainder is at most a half
		scale /= factor
	}
}

// rotateGo returns the size of the largest result.
func rotateGo(dst, src, factors []float32) (peak float32) {
	for start := 0; start < len(src); start += BlockWidth {
		block := (*[BlockWidth]float32)(dst[start:])
		for i := range block {
			block[i] = src[start+i] * factors[start+i]
		}
		for distance := 1; distance < BlockWidth; distance *= 2 {
			for first := 0; first < BlockWidth; first += 2 * distance {
				for i := first; i < first+distance; i++ {
					block[i], block[i+distance] = block[i]+block[i+distance], block[i]-block[i+distance]
				}
			}
		}
		for _, x := range block {
			peak = max(peak, x, -x)
		}
	}
	return peak
}

// quantizeGo rounds src times factor. If more terms follow, it leaves the
// remainders in src.
func quantizeGo(dst []int8, src []float32, factor float32, more bool) (sum int32) {
	for i, x := range src {
		scaled := float32(x * factor) // the conversion forbids fusing with the subtraction
		dst[i] = int8(math.RoundToEven(float64(scaled)))
		if more {
			src[i] = scaled - float32(dst[i])
		}
		sum += int32(dst[i])
	}
	return sum
}

// A panel holds the weights of [PanelWidth] outputs, in groups of four bytes an
// output. The first group is the outputs' scales. Each later one has their codes
// for four inputs, raised by 128 because VNNI wants one side unsigned.
const (
	groupBytes = 4 * PanelWidth
	codeOffset = 128
)

// PanelBytes returns the size of a panel for rows of so many codes.
func PanelBytes(codes int) int {
	return groupBytes + codes*PanelWidth
}

// SetColumn makes the first row of c the weights of a panel's output j.
func SetColumn(panel []byte, j int, c Codes) {
	binary.LittleEndian.PutUint32(panel[4*j:], math.Float32bits(c.Scales[0]))
	for k := 0; k < c.Row; k += 4 {
		to, from := panel[groupBytes+k*PanelWidth+4*j:][:4], c.Data[k:][:4]
		for i, code := range from {
			to[i] = byte(code) + codeOffset
		}
	}
}

// Prefetch is what a product should bring into the cache as it works. Addresses
// that belong to nothing are harmless.
type Prefetch struct {
	// From is where to start, in bytes after the start of the panel. Each tile then
	// fetches Step bytes for every 64 of the panel.
	From, Step int

	// Beside is an optional matrix shaped like the result.
	Beside View
}

// MulCodes sets c to a times a panel of weights, with an ending applied.
func (s *Set) MulCodes(c View, a Codes, panel []byte, rows int, fetch Prefetch, e Ending) {
	if rows < 1 || a.Row < 1 || a.Row%BlockWidth != 0 || c.Col != 1 {
		panic("kernel: not a panel")
	}
	c.mustHold(rows, PanelWidth)
	_, _, _, _ = a.Data[rows*a.Row-1], a.Scales[rows-1], a.Sums[rows-1], panel[PanelBytes(a.Row)-1]
	if e.Activation == tensor.Identity && e.Times.Data == nil { // sums alone are done in registers
		e.mustHold(rows, PanelWidth)
		s.mulCodes(c, a, panel, rows, fetch, e.Bias.Data, e.Plus)
		return
	}
	s.mulCodes(c, a, panel, rows, fetch, nil, View{})
	s.End(c, e, rows, PanelWidth)
}

func mulCodesGo(c View, a Codes, panel []byte, rows int, _ Prefetch, bias []float32, plus View) {
	for i := range rows {
		var sums [PanelWidth]int32
		for k := 0; k < a.Row; k += 4 {
			x, group := (*[4]int8)(a.Data[i*a.Row+k:]), (*[groupBytes]byte)(panel[groupBytes+k*PanelWidth:])
			x0, x1, x2, x3 := int32(x[0]), int32(x[1]), int32(x[2]), int32(x[3])
			for j := range PanelWidth {
				sums[j] += x0*int32(group[4*j]) + x1*int32(group[4*j+1]) + x2*int32(group[4*j+2]) + x3*int32(group[4*j+3])
			}
		}
		for j, sum := range sums {
			scale := math.Float32frombits(binary.LittleEndian.Uint32(panel[4*j:]))
			c.Data[i*c.Row+j] = float32(sum-codeOffset*a.Sums[i]) * scale * a.Scales[i]
		}
	}
	endGo(c, Ending{Bias: View{Data: bias}, Plus: plus}, rows, PanelWidth)
}
