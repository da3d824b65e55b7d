package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// unchanged is the normaliser that changes nothing.
type unchanged struct{}

func (unchanged) normalize(text string) aligned {
	out := newAligned(len(text))
	for start := 0; start < len(text); {
		_, size := utf8.DecodeRuneInString(text[start:])
		out.write(text[start:start+size], span{start, start + size})
		start += size
	}
	return out
}

// A chain applies one normaliser after another.
type chain struct{ first, second normalizer }

func (c chain) normalize(text string) aligned {
	middle := c.first.normalize(text)
	out := c.second.normalize(string(middle.bytes))
	for i, s := range out.spans {
		out.spans[i] = middle.origin(s.start, s.end)
	}
	return out
}

// A bertNormalizer drops control characters and makes all white space plain.
type bertNormalizer struct{ isolateHan, stripAccents, lower bool }

func (n bertNormalizer) normalize(text string) aligned {
	f := folder{aligned: newAligned(len(text)), form: norm.NFD, lower: n.lower}
	if n.stripAccents {
		f.accents = unicode.Mn
	}
	for start := 0; start < len(text); {
		r, size := utf8.DecodeRuneInString(text[start:])
		char, origin := text[start:start+size], span{start, start + size}
		switch {
		case isControl(r), char == "\ufffd":
		case unicode.IsSpace(r):
			f.write(" ", origin)
		case n.isolateHan && isHan(r):
			f.write(" ", origin)
			f.fold(char, origin)
			f.write(" ", origin)
		default:
			f.fold(char, origin)
		}
		start += size
	}
	return f.aligned
}

func isControl(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r'
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co)
}

// isHan reports whether r is in the blocks that Transformers takes for Chinese.
func isHan(r rune) bool {
	return 0x3400 <= r && r <= 0x4dbf || 0x4e00 <= r && r <= 0x9fff || 0xf900 <= r && r <= 0xfaff ||
		0x20000 <= r && r <= 0x2a6df || 0x2a700 <= r && r <= 0x2b81f || 0x2b920 <= r && r <= 0x2ceaf ||
		0x2f800 <= r && r <= 0x2fa1f
}

// An albertNormalizer is the clean-up that ALBERT and XLNet do before
// SentencePiece's. It turns doubled backticks and apostrophes into quotes.
type albertNormalizer struct{ stripAccents, lower bool }

func (n albertNormalizer) normalize(text string) aligned {
	f := folder{aligned: newAligned(len(text)), form: norm.NFKD, lower: n.lower}
	if n.stripAccents {
		f.accents = unicode.M
	}
	for start := 0; start < len(text); {
		_, size := utf8.DecodeRuneInString(text[start:])
		char := text[start : start+size]
		if strings.HasPrefix(text[start:], "``") || strings.HasPrefix(text[start:], "''") {
			char, size = `"`, 2
		}
		f.fold(char, span{start, start + size})
		start += size
	}
	return f.aligned
}

// A folder writes characters without their accents or their case.
type folder struct {
	aligned
	accents *unicode.RangeTable // the marks to drop, if any
	form    norm.Form           // what sets them apart from their letters
	lower   bool
}

// fold writes one character, or one invalid byte. Decomposing characters one by
// one skips the sorting of marks, which matters little when marks are dropped.
func (f *folder) fold(char string, origin span) {
	switch {
	case len(char) == 1:
		if b := char[0]; f.lower && 'A' <= b && b <= 'Z' {
			char = string(b - 'A' + 'a')
		}
		f.write(char, origin)
		return
	case f.accents != nil:
		char = f.form.String(char)
	case f.lower && char == "İ": // the one letter whose lower case is two characters
		char = "i\u0307"
	}
	for _, r := range char {
		switch {
		case f.accents != nil && unicode.Is(f.accents, r):
			f.absorb(origin)
		case f.lower:
			f.write(string(unicode.ToLower(r)), origin)
		default:
			f.write(string(r), origin)
		}
	}
}
