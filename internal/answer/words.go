package answer

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// words yields the runs of letters and digits in text, in lower case.
func words(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !inWord(r) })
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func endsSentence(r rune) bool { return unicode.Is(unicode.Sentence_Terminal, r) }

// unspaced reports whether r is of a script that puts no space between words.
func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
}

// joined reports whether two neighbouring characters are surely of one word. In
// a script without spaces, only a mark and its letter are.
func joined(before, after rune) bool {
	return unicode.IsMark(after) ||
		(inWord(before) || unicode.IsMark(before)) && inWord(after) && !unspaced(before) && !unspaced(after)
}

func splitsWord(text string, at int) bool { return joined(around(text, at)) }

// around returns the characters on either side of a byte offset.
func around(text string, at int) (before, after rune) {
	before, _ = utf8.DecodeLastRuneInString(text[:at])
	after, _ = utf8.DecodeRuneInString(text[at:])
	return before, after
}
