package kernel

import (
	"math"
	"slices"
)

// Dot returns the sum of x[i]*y[i].
func (s *Set) Dot(x, y []float32) float32 {
	n := whole(len(x))
	sum := dotGo(x[n:], y[n:len(x)])
	if n > 0 {
		sum += s.dot(x[:n], y)
	}
	return sum
}

func dotGo(x, y []float32) (sum float32) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

// Centre sets dst to x less its mean, and returns the sum of the result's squares.
func (s *Set) Centre(dst, x []float32) float32 {
	if len(x) == 0 || whole(len(x)) < len(x) {
		return centreGo(dst, x)
	}
	return s.centre(dst[:len(x)], x)
}

func centreGo(dst, x []float32) float32 {
	var sum float32
	for _, v := range x {
		sum += v
	}
	mean := sum / float32(len(x))
	for i, v := range x {
		dst[i] = v - mean
	}
	return dotGo(dst[:len(x)], dst)
}

// Scale sets dst[i] to x[i]*factor*gain[i], plus bias[i] if there is a bias.
func (s *Set) Scale(dst, x, gain, bias []float32, factor float32) {
	n := whole(len(x))
	var rest []float32
	if bias != nil {
		rest = bias[n:len(x)]
	}
	scaleGo(dst[n:len(x)], x[n:], gain[n:len(x)], rest, factor)
	if n > 0 {
		s.scale(dst, x[:n], gain, bias, factor)
	}
}

func scaleGo(dst, x, gain, bias []float32, factor float32) {
	for i := range x {
		dst[i] = x[i] * factor * gain[i]
		if bias != nil {
			dst[i] += bias[i]
		}
	}
}

// Softmax adds an optional bias to x, then replaces x with
// exp(scale*(x-peak))/sum, where peak is its largest element.
// The length of x must be whole strips. Entries of -Inf become exactly 0 and
// have no effect on the others, so they serve as padding and as a mask.
func (s *Set) Softmax(x, bias []float32, scale float32) (peak, sum float32) {
	if len(x) == 0 || len(x)%StripWidth != 0 || bias != nil && len(bias) < len(x) {
		panic("kernel: softmax of a partial strip")
	}
	return s.softmax(x, bias, scale)
}

func softmaxGo(x, bias []float32, scale float32) (peak, sum float32) {
	for i := range min(len(x), len(bias)) {
		x[i] += bias[i]
	}
	peak = slices.Max(x)
	var total float64
	for i := range x {
		e := math.Exp(float64(scale * (x[i] - peak)))
		x[i] = float32(e)
		total += e
	}
	sum = float32(total)
	for i := range x {
		x[i] /= sum
	}
	return peak, sum
}

// SkipUpTo returns how many leading elements of x are not above limit.
func (s *Set) SkipUpTo(x []float32, limit float32) (skipped int) {
	if n := whole(len(x)); n > 0 {
		skipped = s.skipUpTo(x[:n], limit) // stops at the start of a vector
	}
	return skipped + skipUpToGo(x[skipped:], limit)
}

func skipUpToGo(x []float32, limit float32) int {
	for i := range x {
		if x[i] > limit {
			return i
		}
	}
	return len(x)
}
