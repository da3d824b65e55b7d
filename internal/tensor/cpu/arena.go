package cpu

import (
	"math/bits"
	"sync"
	"unsafe"
)

// arena recycles memory in power-of-two sizes, latest first, so that passes
// allocate nothing new and mostly touch what is already in the cache. Go aligns
// such sizes to cache lines, and collects what lies unused.
type arena struct {
	free [bits.UintSize]sync.Pool // of pointers to a block's first element
}

// take returns n floats with undefined values.
func (a *arena) take(n int) []float32 {
	if n == 0 {
		return nil
	}
	class := bits.Len(uint(n - 1))
	if first, ok := a.free[class].Get().(*float32); ok {
		return unsafe.Slice(first, 1<<class)[:n]
	}
	return make([]float32, n, 1<<class)
}

// give takes back the result of take.
func (a *arena) give(block []float32) {
	if cap(block) > 0 {
		a.free[bits.Len(uint(cap(block)))-1].Put(unsafe.SliceData(block))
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
