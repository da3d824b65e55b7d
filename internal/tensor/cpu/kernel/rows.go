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

// Scale sets dst[i] to x[i]*factor*gain[i].
func (s *Set) Scale(dst, x, gain []float32, factor float32) {
	n := whole(len(x))
	scaleGo(dst[n:len(x)], x[n:], gain[n:len(x)], factor)
	if n > 0 {
		s.scale(dst, x[:n], gain, factor)
	}
}

func scaleGo(dst, x, gain []float32, factor float32) {
	for i := range x {
		dst[i] = x[i] * factor * gain[i]
	}
}

// Softmax adds an optional bias to x, then replaces x with exp(x-peak)/sum, where
// peak is its largest element.
// The length of x must be whole strips. Entries of -Inf become exactly 0 and
// have no effect on the others, so they serve as padding and as a mask.
func (s *Set) Softmax(x, bias []float32) (peak, sum float32) {
	if len(x) == 0 || len(x)%StripWidth != 0 || bias != nil && len(bias) < len(x) {
		panic("kernel: softmax of a partial strip")
	}
	return s.softmax(x, bias)
}

func softmaxGo(x, bias []float32) (peak, sum float32) {
	for i := range min(len(x), len(bias)) {
		x[i] += bias[i]
	}
	peak = slices.Max(x)
	var total float64
	for i := range x {
		e := math.Exp(float64(x[i] - peak))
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
