package cpu

import (
	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
)

// store holds one head's keys and values, laid out as its two products read them.
type store struct {
	keys   kernel.Strips // [width, slots]
	values kernel.Strips // [slots, width]
}

// storeSize returns the floats in a store. Slots come in whole strips.
func storeSize(slots, width int) int {
	return slots * (width + inStrips(width))
}

func storeIn(memory []float32, slots, width int) store {
	return store{
		keys:   kernel.Strips{Data: memory[:slots*width], Row: kernel.StripWidth, Strip: width * kernel.StripWidth},
		values: kernel.Strips{Data: memory[slots*width : storeSize(slots, width)], Row: inStrips(width), Strip: kernel.StripWidth},
	}
}

// put stores n keys and values from a slot on.
func (w *worker) put(s store, slot int, keys, values kernel.View, n, width int) {
	w.setColumns(s.keys, slot, keys.T(), width, n)
	copyRows(kernel.Rows(s.values.Data, s.values.Row).From(slot, 0), values, n, width)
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

func (c *cache) store(head, width int) store {
	return storeIn(c.memory[head*storeSize(c.slots, width):], c.slots, width)
}

// reserve makes room for so many slots, keeping what is stored.
func (c *cache) reserve(slots, heads, width int) {
	if slots <= c.slots {
		return
	}
	old := *c
	c.slots = max(inStrips(slots), 2*c.slots)
	c.memory = c.arena.take(heads * storeSize(c.slots, width))
	for head := range heads {
		from, to := old.store(head, width), c.store(head, width)
		copy(to.keys.Data, from.keys.Data)
		copy(to.values.Data, from.values.Data)
	}
	old.Free()
}
