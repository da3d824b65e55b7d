package tokenizer

import (
	"bytes"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// wordMark starts every word in a SentencePiece vocabulary.
const wordMark = '▁'

// metaspace is the pre-tokeniser and decoder that trade spaces for word marks.
type metaspace struct{}

// words splits text at white space and before word marks, and starts each word
// with a mark. A mark that was not in the text takes the first character's span.
func (metaspace) words(text aligned) iter.Seq[aligned] {
	return func(yield func(aligned) bool) {
		word := newAligned(typicalWordBytes)
		for start := 0; start < len(text.bytes); {
			first, size := utf8.DecodeRune(text.bytes[start:])
			if unicode.IsSpace(first) {
				start += size
				continue
			}
			end := len(text.bytes)
			if n := bytes.IndexFunc(text.bytes[start+size:], endsWord); n >= 0 {
				end = start + size + n
			}
			word = word.slice(0, 0)
			if first != wordMark {
				word.write(string(wordMark), text.spans[start])
			}
			word.extend(text.slice(start, end))
			if !yield(word) {
				return
			}
			start = end
		}
	}
}

func endsWord(r rune) bool { return r == wordMark || unicode.IsSpace(r) }

func (metaspace) decode(pieces []string) string {
	var text strings.Builder
	space := "" // the first word has no space before it
	for _, piece := range pieces {
		text.WriteString(strings.ReplaceAll(piece, string(wordMark), space))
		space = " "
	}
	return text.String()
}
