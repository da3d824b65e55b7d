package cpu

import (
	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
)

// format is how attention keeps a head's numbers.
type format struct {
	width int  // of a head
	pairs bool // bfloat16 rather than float32
}

// words returns how many floats' worth of memory n numbers take.
func (f format) words(n int) int {
	if f.pairs {
		return (n + 1) / 2
	}
	return n
}

// size returns the floats in a store. Slots come in whole strips.
func (f format) size(slots int) int {
	return f.words(slots * (f.width + inStrips(f.width)))
}

// store holds one head's keys and values, laid out as its two products read them.
type store struct {
	keys   kernel.Strips // [width, slots]
	values kernel.Strips // [slots, width]
}

func (f format) storeIn(memory []float32, slots int) store {
	depth := f.words(f.width)
	return store{
		keys:   kernel.Strips{Data: memory[:slots*depth], Row: kernel.StripWidth, Strip: depth * kernel.StripWidth},
		values: kernel.Strips{Data: memory[slots*depth : f.size(slots)], Row: inStrips(f.width), Strip: kernel.StripWidth},
	}
}

// put stores n keys and values from a slot on.
func (w *worker) put(s store, f format, slot int, keys, values kernel.View, n int) {
	w.setColumns(s.keys, slot, w.inFormat(f, keys, n).T(), f.words(f.width), n)
	if rows := kernel.Rows(s.values.Data, s.values.Row); f.pairs {
		w.PairRows(rows, slot, values, n, f.width)
	} else {
		copyRows(rows.From(slot, 0), values, n, f.width)
	}
}

// inFormat returns n queries or keys as a product in that format takes them.
func (w *worker) inFormat(f format, v kernel.View, n int) kernel.View {
	if !f.pairs {
		return v
	}
	paired := kernel.Rows(w.pairs.sized(n*f.width/2), f.width/2)
	w.PairColumns(paired, v, n, f.width)
	return paired
}

// cache implements [tensor.Cache] as one store for each head.
type cache struct {
	arena  *arena
	memory []float32
	slots  int
}

// NewCache implements [tensor.Device].
func (d *Device) NewCache() tensor.Cache {
	return &cache{arena: &d.arena}
}

func (c *cache) Free() {
	c.arena.give(c.memory)
	c.memory, c.slots = nil, 0
}

func (c *cache) store(f format, head int) store {
	return f.storeIn(c.memory[head*f.size(c.slots):], c.slots)
}

// reserve makes room for so many slots, keeping what is stored.
func (c *cache) reserve(f format, slots, heads int) {
	if slots <= c.slots {
		return
	}
	old := *c
	c.slots = max(inStrips(slots), 2*c.slots)
	c.memory = c.arena.take(heads * f.size(c.slots))
	for head := range heads {
		from, to := old.store(f, head), c.store(f, head)
		copy(to.keys.Data, from.keys.Data)
		copy(to.values.Data, from.values.Data)
	}
	old.Free()
}
