package t5

import (
	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
)

// state holds one sequence's keys and values, for each decoder layer.
type state struct {
	self, cross []tensor.Cache
	encoded     bool // cross is filled
}

// NewState returns the state of a sequence that has not been fed yet.
func (m *Model) NewState(d tensor.Device) nn.State {
	s := new(state)
	for range m.Decoder.Blocks {
		s.self = append(s.self, d.NewCache())
		s.cross = append(s.cross, d.NewCache())
	}
	return s
}

func (s *state) Free() {
	for layer := range s.self {
		s.self[layer].Free()
		s.cross[layer].Free()
	}
}

// batch lays feeds out as rows, and tells each kind of attention whose rows are
// whose.
type batch struct {
	inputs, outputs       []int32
	encoding, self, cross []tensor.Sequence
	states                []*state // nil for a feed with none
}

func newBatch(feeds []nn.Feed) *batch {
	b := new(batch)
	for _, feed := range feeds {
		s, _ := feed.State.(*state)
		in, out := len(feed.Input), len(feed.Tokens)

		cross := tensor.Sequence{Queries: out, Cached: in}
		if s == nil || !s.encoded {
			cross = tensor.Sequence{Queries: out, Keys: in}
			b.inputs = append(b.inputs, feed.Input...)
			b.encoding = append(b.encoding, tensor.Sequence{Queries: in, Keys: in})
		}
		if s != nil {
			s.encoded = true
		}
		b.outputs = append(b.outputs, feed.Tokens...)
		b.self = append(b.self, tensor.Sequence{Queries: out, Keys: out, Cached: len(feed.Parents) - out, Parents: feed.Parents})
		b.cross = append(b.cross, cross)
		b.states = append(b.states, s)
	}
	return b
}

// decoding returns the sequences of one decoder layer's two attentions. They
// are valid until the next call.
func (b *batch) decoding(layer int) (self, cross []tensor.Sequence) {
	for i, s := range b.states {
		if s != nil {
			b.self[i].Cache, b.cross[i].Cache = s.self[layer], s.cross[layer]
		}
	}
	return b.self, b.cross
}
