package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A scanner reads JSON for the sake of vocabularies, over which encoding/json is
// too slow for a process start. Its strings are slices of the text. After an
// error it reads nothing more.
type scanner struct {
	text string
	pos  int
	err  error
}

var errNotUTF8 = errors.New("the file is not valid UTF-8")

func newScanner(data []byte) *scanner {
	s := &scanner{text: asString(data)}
	if !utf8.Valid(data) {
		s.fail(errNotUTF8)
	}
	return s
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
	s.pos = len(s.text)
}

func (s *scanner) failExpecting(what string) {
	if s.pos == len(s.text) {
		s.fail(errors.New("unexpected end of JSON input"))
	} else {
		s.fail(fmt.Errorf("byte %d: expected %s", s.pos, what))
	}
}

// finish returns the first error, if any, in a text that should have ended.
func (s *scanner) finish() error {
	if s.peek(); s.pos < len(s.text) {
		s.failExpecting("the end of the file")
	}
	return s.err
}

// peek skips white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.pos < len(s.text); s.pos++ {
		if b := s.text[s.pos]; b > ' ' {
			return b
		}
	}
	return 0
}

func (s *scanner) accept(b byte) bool {
	if s.peek() != b {
		return false
	}
	s.pos++
	return true
}

func (s *scanner) expect(b byte) {
	if !s.accept(b) {
		s.failExpecting(strconv.QuoteRune(rune(b)))
	}
}

// items yields once for each item between brackets. The caller reads the item.
func (s *scanner) items(opening, closing byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		s.expect(opening)
		for i := 0; s.err == nil && !s.accept(closing); i++ {
			if i > 0 {
				s.expect(',')
			}
			if !yield(i) {
				return
			}
		}
	}
}

// key reads the name of an object's member, and its colon.
func (s *scanner) key() string {
	key := s.string()
	s.expect(':')
	return key
}

func (s *scanner) string() string {
	s.expect('"')
	start, escaped := s.pos, false
	for i := start; i < len(s.text); i++ {
		switch s.text[i] {
		case '\\':
			escaped = true
			i++
		case '"':
			if s.pos = i + 1; escaped {
				return s.unquote(start - 1)
			}
			return s.text[start:i]
		}
	}
	s.pos = len(s.text)
	s.failExpecting("a string")
	return ""
}

// unquote decodes the string that runs from start to the current position.
func (s *scanner) unquote(start int) (value string) {
	if err := json.Unmarshal([]byte(s.text[start:s.pos]), &value); err != nil {
		s.fail(fmt.Errorf("byte %d: %w", start, err))
	}
	return value
}

// number returns the characters of a number, for the caller to parse.
func (s *scanner) number() string {
	s.peek()
	start := s.pos
	for s.pos < len(s.text) && isInNumber(s.text[s.pos]) {
		s.pos++
	}
	return s.text[start:s.pos]
}

func isInNumber(b byte) bool {
	return '0' <= b && b <= '9' || b == '.' || b == '-' || b == '+' || b == 'e' || b == 'E'
}

// decode leaves the next value to encoding/json.
func (s *scanner) decode(v any) {
	decoder := json.NewDecoder(strings.NewReader(s.text[s.pos:]))
	if err := decoder.Decode(v); err != nil {
		s.fail(fmt.Errorf("the value at byte %d: %w", s.pos, err))
		return
	}
	s.pos += int(decoder.InputOffset())
}
