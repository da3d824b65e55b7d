package tokenizer

import (
	"bytes"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// byteLevel is GPT-2's pre-tokeniser and decoder. It spells each byte as a
// visible letter, so that a space is Ġ.
type byteLevel struct {
	prefixSpace bool // whether a text's first word gets a space, like the others
}

// Bytes that are visible in Latin-1 stand for themselves. The rest, in order,
// take the letters from U+0100 on.
const (
	lowLetters     = 0x100             // for 0x00 to 0x20
	highLetters    = lowLetters + 0x21 // for 0x7f to 0xa0
	softHyphenMark = highLetters + 0x22
)

func letterOf(b byte) rune {
	switch {
	case b <= ' ':
		return lowLetters + rune(b)
	case 0x7f <= b && b <= 0xa0:
		return highLetters + rune(b-0x7f)
	case b == 0xad:
		return softHyphenMark
	}
	return rune(b)
}

// byteOf inverts letterOf.
func byteOf(letter rune) (b byte, ok bool) {
	switch {
	case letter == softHyphenMark:
		b = 0xad
	case letter >= highLetters:
		b = byte(letter - highLetters + 0x7f)
	default:
		b = byte(letter)
	}
	return b, letterOf(b) == letter
}

func (l byteLevel) words(text aligned) iter.Seq[aligned] {
	return func(yield func(aligned) bool) {
		if l.prefixSpace && text.bytes[0] != ' ' {
			spaced := newAligned(1 + len(text.bytes))
			spaced.write(" ", text.spans[0])
			spaced.extend(text)
			text = spaced
		}
		word := newAligned(typicalWordBytes)
		for start := 0; start < len(text.bytes); {
			word = word.slice(0, 0)
			for end := start + wordLen(text.bytes[start:]); start < end; start++ {
				word.write(string(letterOf(text.bytes[start])), text.spans[start])
			}
			if !yield(word) {
				return
			}
		}
	}
}

// wordLen returns the length of the first word of text, which is not empty. It
// is this pattern, whose lookahead package regexp lacks:
//
//	's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+
func wordLen(text []byte) int {
	if text[0] == '\'' {
		for _, ending := range []string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
			if bytes.HasPrefix(text, []byte(ending)) {
				return len(ending)
			}
		}
	}
	end := 0
	if text[0] == ' ' && len(text) > 1 {
		end = 1
	}
	class, size := classify(text[end:])
	for end += size; end < len(text); end += size {
		next, nextSize := classify(text[end:])
		if next != class {
			break
		}
		size = nextSize
	}
	if class == spaceClass && end < len(text) && end > size {
		return end - size // the last space is left for the next word
	}
	return end
}

type charClass int

const (
	letterClass charClass = iota
	numberClass
	spaceClass
	otherClass
)

// classify returns the class and the size of the first character of text.
func classify(text []byte) (charClass, int) {
	r, size := utf8.DecodeRune(text)
	switch {
	case unicode.IsLetter(r):
		return letterClass, size
	case unicode.IsNumber(r):
		return numberClass, size
	case unicode.IsSpace(r):
		return spaceClass, size
	}
	return otherClass, size
}

func (byteLevel) decode(pieces []string) string {
	var text []byte
	for _, piece := range pieces {
		start := len(text)
		for _, letter := range piece {
			b, ok := byteOf(letter)
			if !ok { // an added token, which is spelled as it is
				text = append(text[:start], piece...)
				break
			}
			text = append(text, b)
		}
	}
	return strings.ToValidUTF8(string(text), string(utf8.RuneError))
}

// trimSpans takes the spaces off both ends of each token's span in text.
func trimSpans(tokens []Token, text string) {
	for i, token := range tokens {
		rest := strings.TrimLeft(text[token.Start:token.End], " ")
		tokens[i].Start = token.End - len(rest)
		tokens[i].End = tokens[i].Start + len(strings.TrimRight(rest, " "))
	}
}
