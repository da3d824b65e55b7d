package tokenizer

import (
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// A charsmap is SentencePiece's precompiled normaliser: a double-array trie, in
// the layout of Darts-clone, from characters to their replacements.
type charsmap struct {
	units        []byte // little-endian trieUnits
	replacements string // each ends in NUL
}

// A trieUnit is either a node or, as the child of a node that ends a key, the
// offset of that key's replacement.
type trieUnit uint32

const (
	unitBytes = 4
	valueFlag = 1 << 31
)

func (u trieUnit) isValue() bool       { return u&valueFlag != 0 }
func (u trieUnit) value() int          { return int(u &^ valueFlag) }
func (u trieUnit) matches(b byte) bool { return u&(valueFlag|0xff) == trieUnit(b) }
func (u trieUnit) endsKey() bool       { return u&(1<<8) != 0 }
func (u trieUnit) offset() int         { return int(u >> 10 << (u & (1 << 9) >> 6)) }

var errCharsmap = errors.New("the precompiled charsmap is damaged")

// parseCharsmap reads the trie's size in bytes, the trie and the replacements.
// Empty data is the map that changes nothing.
func parseCharsmap(data []byte) (*charsmap, error) {
	if len(data) == 0 {
		return &charsmap{}, nil
	}
	if len(data) < unitBytes {
		return nil, errCharsmap
	}
	size, data := int(binary.LittleEndian.Uint32(data)), data[unitBytes:]
	if size < unitBytes || size > len(data) {
		return nil, errCharsmap
	}
	c := &charsmap{units: data[:size], replacements: string(data[size:])}
	if !c.valid() {
		return nil, errCharsmap
	}
	return c, nil
}

// valid reports whether every lookup stays in bounds.
func (c *charsmap) valid() bool {
	count := len(c.units) / unitBytes
	for i := range count {
		u := c.unit(i)
		if u.isValue() {
			continue
		}
		children := i ^ u.offset()
		if children|0xff >= count || u.endsKey() && c.unit(children).value() >= len(c.replacements) {
			return false
		}
	}
	return !c.unit(0).isValue()
}

func (c *charsmap) unit(i int) trieUnit {
	return trieUnit(binary.LittleEndian.Uint32(c.units[i*unitBytes:]))
}

// lookup returns the replacement for the shortest key that starts s.
func (c *charsmap) lookup(s string) (replacement string, ok bool) {
	if len(c.units) == 0 {
		return "", false
	}
	node := c.unit(0).offset()
	for i := 0; i < len(s) && s[i] != 0; i++ {
		node ^= int(s[i])
		u := c.unit(node)
		if !u.matches(s[i]) {
			break
		}
		node ^= u.offset()
		if u.endsKey() {
			replacement, _, _ = strings.Cut(c.replacements[c.unit(node).value():], "\x00")
			return replacement, true
		}
	}
	return "", false
}

// normalize follows Transformers, not SentencePiece's longest match: a short
// grapheme is replaced whole if it can be, and any other rune by rune.
func (c *charsmap) normalize(text string) aligned {
	const maxWholeGrapheme = 5 // bytes
	out := newAligned(len(text))
	for start := 0; start < len(text); {
		end := start + graphemeLen(text[start:])
		if size := end - start; size > 1 && size <= maxWholeGrapheme {
			if replacement, ok := c.lookup(text[start:end]); ok {
				out.write(replacement, span{start, end})
				start = end
			}
		}
		for start < end {
			_, size := utf8.DecodeRuneInString(text[start:end])
			replacement, ok := c.lookup(text[start : start+size])
			if !ok {
				replacement = text[start : start+size]
			}
			out.write(replacement, span{start, start + size})
			start += size
		}
	}
	return out
}

// graphemeLen returns the length of the first grapheme of s, which is not empty.
func graphemeLen(s string) int {
	if len(s) == 1 || s[0]|s[1] < utf8.RuneSelf && s[0] != '\r' {
		return 1
	}
	return len(graphemes.FromString(s).First())
}
