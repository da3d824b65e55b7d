package tokenizer

import (
	"bytes"
	"iter"
	"slices"
	"unicode"
)

// An addedToken is matched whole, before text is split into words.
type addedToken struct {
	ID         int32  `json:"id"`
	Content    string `json:"content"`
	Special    bool   `json:"special"`
	Normalized bool   `json:"normalized"`
	SingleWord bool   `json:"single_word"`
	StripLeft  bool   `json:"lstrip"` // whether it takes the white space before it
	StripRight bool   `json:"rstrip"`
}

// plainText is the id that split gives to the text between added tokens.
const plainText = -1

// An addedSet holds added tokens by their first byte, longest first.
type addedSet [256][]addedPattern

type addedPattern struct {
	text []byte
	addedToken
}

// add makes text, which is not empty, stand for token.
func (s *addedSet) add(text []byte, token addedToken) {
	patterns := s[text[0]]
	at, _ := slices.BinarySearchFunc(patterns, len(text), func(p addedPattern, length int) int {
		return length - len(p.text)
	})
	s[text[0]] = slices.Insert(patterns, at, addedPattern{text, token})
}

// split cuts text into added tokens, leftmost and longest first, and the plain
// text between them. It matches special tokens only if raw is set.
func (s *addedSet) split(text []byte, raw bool) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for start := 0; start < len(text); {
			token := s.find(text, start, raw)
			if token.Start > start && !yield(Token{plainText, start, token.Start}) {
				return
			}
			if token.Start < token.End && !yield(token) {
				return
			}
			start = token.End
		}
	}
}

// find returns the first added token at or after start, or else an empty token
// at the end of text.
func (s *addedSet) find(text []byte, start int, raw bool) Token {
	for i := start; i < len(text); i++ {
		for _, p := range s[text[i]] {
			if (raw || !p.Special) && bytes.HasPrefix(text[i:], p.text) {
				return p.tokenAt(text, start, i)
			}
		}
	}
	return Token{plainText, len(text), len(text)}
}

// tokenAt returns the token for a match at text[at:]. It starts no earlier than floor.
func (p *addedPattern) tokenAt(text []byte, floor, at int) Token {
	token := Token{p.ID, at, at + len(p.text)}
	if p.StripLeft {
		token.Start = floor + len(bytes.TrimRightFunc(text[floor:at], unicode.IsSpace))
	}
	if p.StripRight {
		token.End = len(text) - len(bytes.TrimLeftFunc(text[token.End:], unicode.IsSpace))
	}
	return token
}
