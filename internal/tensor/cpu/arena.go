package cpu

import "math/bits"

// arena recycles memory in power-of-two sizes, latest first, so that passes
// allocate nothing new and mostly touch what is already in the cache. Go aligns
// such sizes to cache lines.
type arena struct {
	free [bits.UintSize][][]float32
}

// take returns n floats with undefined values.
func (a *arena) take(n int) []float32 {
	if n == 0 {
		return nil
	}
	class := bits.Len(uint(n - 1))
	free := a.free[class]
	if len(free) == 0 {
		return make([]float32, n, 1<<class)
	}
	a.free[class] = free[:len(free)-1]
	return free[len(free)-1][:n]
}

// give takes back the result of take.
func (a *arena) give(block []float32) {
	if cap(block) > 0 {
		class := bits.Len(uint(cap(block) - 1))
		a.free[class] = append(a.free[class], block)
	}
}

// scratch is one thread's memory for one purpose.
type scratch []float32

// sized returns n floats with undefined values.
func (s *scratch) sized(n int) []float32 {
	if n > len(*s) {
		*s = make([]float32, 1<<bits.Len(uint(n-1)))
	}
	return (*s)[:n]
}
