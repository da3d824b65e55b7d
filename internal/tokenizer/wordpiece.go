package tokenizer

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// bertSplitter splits text at white space, and makes a word of each punctuation mark.
type bertSplitter struct{}

func (bertSplitter) words(text aligned) iter.Seq[aligned] {
	return func(yield func(aligned) bool) {
		start := 0
		for end := 0; end < len(text.bytes); {
			r, size := utf8.DecodeRune(text.bytes[end:])
			if space := unicode.IsSpace(r); space || isPunctuation(r) {
				if start < end && !yield(text.slice(start, end)) || !space && !yield(text.slice(end, end+size)) {
					return
				}
				start = end + size
			}
			end += size
		}
		if start < len(text.bytes) {
			yield(text.slice(start, len(text.bytes)))
		}
	}
}

// isPunctuation counts ASCII symbols, such as $ and +, as BERT does.
func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

const (
	// continuation starts each WordPiece that does not start a word.
	continuation = "##"

	// maxWordPieceChars is the length beyond which BERT takes a word for unknown.
	maxWordPieceChars = 100
)

// A wordPiece model takes the longest piece that fits, again and again. A word
// that it cannot finish is unknown as a whole.
type wordPiece struct{ vocab *vocabulary }

func (w wordPiece) segment(tokens []Token, word []byte, raw bool) []Token {
	first, unknown := len(tokens), Token{w.vocab.unknown, 0, len(word)}
	if utf8.RuneCount(word) > maxWordPieceChars {
		return append(tokens, unknown)
	}
	var buffer [len(continuation) + maxWordPieceChars*utf8.UTFMax]byte
	rest, marked := word, 0 // rest starts with this many bytes of continuation mark
	for start := 0; start < len(word); {
		id, size := w.longest(rest, raw)
		if size <= marked {
			return append(tokens[:first], unknown)
		}
		end := start + size - marked
		tokens = append(tokens, Token{id, start, end})
		start, marked = end, len(continuation)
		rest = append(append(buffer[:0], continuation...), word[start:]...)
	}
	return tokens
}

// longest returns the longest piece that starts text. Its size is 0 if none does.
func (w wordPiece) longest(text []byte, raw bool) (id int32, size int) {
	var h prefixHash
	for i, b := range text {
		if h = h.next(b); !w.vocab.index.mayStartPiece(h) {
			break
		}
		if found := w.vocab.index.find(h, text[:i+1]); w.vocab.usable(found, raw) {
			id, size = found, i+1
		}
	}
	return id, size
}

func (wordPiece) decode(pieces []string) string {
	clitics := []string{".", "?", "!", ",", "n't", "'m", "'s", "'ve", "'re"}
	var text strings.Builder
	for i, piece := range pieces {
		switch {
		case i == 0, slices.ContainsFunc(clitics, func(c string) bool { return strings.HasPrefix(piece, c) }):
		case strings.HasPrefix(piece, continuation):
			piece = piece[len(continuation):]
		default:
			text.WriteByte(' ')
		}
		text.WriteString(piece)
	}
	return text.String()
}
