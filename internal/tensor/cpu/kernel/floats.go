package kernel

// Strips is a matrix cut into strips of [StripWidth] adjacent columns. Element
// (k, s*StripWidth+j) is Data[k*Row+s*Strip+j].
type Strips struct {
	Data       []float32
	Row, Strip int
}

// From returns the part of b that starts at a strip.
func (b Strips) From(strip int) Strips {
	b.Data = b.Data[strip*b.Strip:]
	return b
}

// MulFloats sets c to a·b, or adds that to it. c is at most a panel wide, in
// whole strips of adjacent columns. Each element is summed in order of depth.
func (s *Set) MulFloats(c, a View, b Strips, rows, strips, depth int, add bool) {
	mustMultiply(c, a, b, rows, strips, depth)
	s.mulFloats(c, a, b, rows, strips, depth, add)
}

func mustMultiply(c, a View, b Strips, rows, strips, depth int) {
	if rows < 1 || strips < 1 || strips*StripWidth > PanelWidth || depth < 1 || c.Col != 1 {
		panic("kernel: not a panel")
	}
	c.mustHold(rows, strips*StripWidth)
	a.mustHold(rows, depth)
	_ = b.Data[(depth-1)*b.Row+(strips-1)*b.Strip+StripWidth-1]
}

func mulFloatsGo(c, a View, b Strips, rows, strips, depth int, add bool) {
	const n = 8 // sums at a time, so that they stay in registers
	for i := range rows {
		line := c.Line(i, strips*StripWidth)
		if !add {
			clear(line)
		}
		for j := 0; j < len(line); j += n {
			sums := (*[n]float32)(line[j:])
			s0, s1, s2, s3, s4, s5, s6, s7 := sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[6], sums[7]
			right := b.Data[j/StripWidth*b.Strip+j%StripWidth:]
			for k := range depth {
				x, w := a.Data[i*a.Row+k*a.Col], (*[n]float32)(right[k*b.Row:])
				s0, s1, s2, s3 = s0+x*w[0], s1+x*w[1], s2+x*w[2], s3+x*w[3]
				s4, s5, s6, s7 = s4+x*w[4], s5+x*w[5], s6+x*w[6], s7+x*w[7]
			}
			*sums = [n]float32{s0, s1, s2, s3, s4, s5, s6, s7}
		}
	}
}

// Transpose makes a strip of depth rows from [StripWidth] rows of src, which
// are a stride apart: strip[k*StripWidth+j] = src[j*stride+k].
func (s *Set) Transpose(strip, src []float32, stride, depth int) {
	_, _ = strip[depth*StripWidth-1], src[(StripWidth-1)*stride+depth-1]
	n := whole(depth)
	if n > 0 {
		s.transpose(strip, src, stride, n)
	}
	if n < depth {
		transposeGo(strip[n*StripWidth:], src[n:], stride, depth-n)
	}
}

func transposeGo(strip, src []float32, stride, depth int) {
	for j := range StripWidth {
		for k, x := range src[j*stride:][:depth] {
			strip[k*StripWidth+j] = x
		}
	}
}
