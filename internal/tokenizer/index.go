package tokenizer

import "math/bits"

// A pieceIndex finds the pieces that start a text, one byte at a time. It does
// the work of a trie but is far quicker to build, which every process start pays
// for: a hash table finds pieces, and a filter says when no longer one can match.
type pieceIndex struct {
	pieces   []string
	slots    []int32  // id+1, or 0 if free; open addressing, at most half full
	prefixes []uint64 // a bit for the hash of each prefix of each piece
}

// A prefixHash is the hash of a string, extended byte by byte from zero.
type prefixHash uint64

func (h prefixHash) next(b byte) prefixHash {
	const goldenRatio = 0x9e3779b97f4a7c15
	return ((h ^ prefixHash(b)) + 1) * goldenRatio
}

// below scales h to the range [0, n).
func (h prefixHash) below(n int) int {
	scaled, _ := bits.Mul64(uint64(h), uint64(n))
	return int(scaled)
}

func newPieceIndex(pieces []string) pieceIndex {
	x := pieceIndex{
		pieces:   pieces,
		slots:    make([]int32, 2*len(pieces)+1),
		prefixes: make([]uint64, len(pieces)/2+1),
	}
	for id, piece := range pieces {
		var h prefixHash
		for i := range len(piece) {
			h = h.next(piece[i])
			word, bit := x.filterBit(h)
			*word |= bit
		}
		x.slots[x.slot(h, []byte(piece))] = int32(id) + 1
	}
	return x
}

func (x *pieceIndex) filterBit(h prefixHash) (word *uint64, bit uint64) {
	i := uint(h.below(64 * len(x.prefixes)))
	return &x.prefixes[i/64], 1 << (i % 64)
}

// mayStartPiece is false only if no piece starts with the text whose hash is h.
func (x *pieceIndex) mayStartPiece(h prefixHash) bool {
	word, bit := x.filterBit(h)
	return *word&bit != 0
}

// find returns the id of text, whose hash is h, or -1 if it is not a piece.
func (x *pieceIndex) find(h prefixHash, text []byte) int32 { return x.slots[x.slot(h, text)] - 1 }

// lookup is find for a text that has not been hashed.
func (x *pieceIndex) lookup(text []byte) int32 {
	var h prefixHash
	for _, b := range text {
		h = h.next(b)
	}
	return x.find(h, text)
}

// slot returns the slot that holds text, or else the free one where it belongs.
func (x *pieceIndex) slot(h prefixHash, text []byte) int {
	i := h.below(len(x.slots))
	for x.slots[i] != 0 && x.pieces[x.slots[i]-1] != string(text) {
		if i++; i == len(x.slots) {
			i = 0
		}
	}
	return i
}
