package kernel

import "math"

// A pair is two bfloat16s in the bits of one float32, the first in the low half.
// A matrix of pairs has half the depth of the matrix that it stands for.

func pair(first, second float32) float32 {
	const half = 1 << 15
	return math.Float32frombits((math.Float32bits(first)+half)>>16 | (math.Float32bits(second)+half)&0xffff0000)
}

func unpair(p float32) (first, second float32) {
	bits := math.Float32bits(p)
	return math.Float32frombits(bits << 16), math.Float32frombits(bits & 0xffff0000)
}

// PairColumns pairs neighbours within each row of src, whose cols must be even.
// dst may be src.
func (s *Set) PairColumns(dst, src View, rows, cols int) {
	dst.mustHold(rows, cols/2)
	src.mustHold(rows, cols)
	n := whole(cols)
	if n > 0 && rows > 0 {
		s.pairColumns(dst, src, rows, n)
	}
	if n < cols {
		pairColumnsGo(dst.From(0, n/2), src.From(0, n), rows, cols-n)
	}
}

func pairColumnsGo(dst, src View, rows, cols int) {
	for i := range rows {
		to, from := dst.Line(i, cols/2), src.Line(i, cols)
		for j := range to {
			to[j] = pair(from[2*j], from[2*j+1])
		}
	}
}

// PairRows stores the rows of src in a matrix that pairs each even row with the
// next, as its rows from first on. A row with no next yet is paired with itself.
func (s *Set) PairRows(dst View, first int, src View, rows, cols int) {
	dst.mustHold((first+rows+1)/2, cols)
	src.mustHold(rows, cols)
	done := first % 2
	if done == 1 {
		line := dst.Line(first/2, cols)
		for j, second := range src.Line(0, cols) {
			kept, _ := unpair(line[j])
			line[j] = pair(kept, second)
		}
	}
	combine := func(pairs, apart int) {
		to, low, high := dst.From((first+done)/2, 0), src.From(done, 0), src.From(done+apart, 0)
		low.Row, high.Row = 2*src.Row, 2*src.Row
		n := whole(cols)
		if n > 0 {
			s.pairRows(to, low, high, pairs, n)
		}
		if n < cols {
			pairRowsGo(to.From(0, n), low.From(0, n), high.From(0, n), pairs, cols-n)
		}
		done += 2 * pairs
	}
	if rows-done >= 2 {
		combine((rows-done)/2, 1)
	}
	if done < rows {
		combine(1, 0)
	}
}

func pairRowsGo(dst, low, high View, rows, cols int) {
	for i := range rows {
		to, first, second := dst.Line(i, cols), low.Line(i, cols), high.Line(i, cols)
		for j := range to {
			to[j] = pair(first[j], second[j])
		}
	}
}

// MulPairs is [Set.MulFloats] for matrices of pairs. The result is float32.
func (s *Set) MulPairs(c, a View, b Strips, rows, strips, depth int, add bool) {
	mustMultiply(c, a, b, rows, strips, depth)
	s.mulPairs(c, a, b, rows, strips, depth, add)
}

func mulPairsGo(c, a View, b Strips, rows, strips, depth int, add bool) {
	for i := range rows {
		line := c.Line(i, strips*StripWidth)
		if !add {
			clear(line)
		}
		for j := range line {
			for k := range depth {
				x0, x1 := unpair(a.Data[i*a.Row+k*a.Col])
				w0, w1 := unpair(b.Data[k*b.Row+j/StripWidth*b.Strip+j%StripWidth])
				line[j] = line[j] + x1*w1 + x0*w0
			}
		}
	}
}
