package dataset

import (
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/lory-qa/lory/qa"
)

// MarshalLine returns a record as a [Line].
func MarshalLine(record qa.Record) ([]byte, error) {
	object, err := record.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return Line(object), nil
}

// Line makes compact JSON one line of JSON Lines, newline included. The line is
// safe to show on a terminal: beyond the control characters that JSON escapes, it
// escapes the rest, and the marks that reorder text.
func Line(object []byte) []byte {
	line := make([]byte, 0, len(object)+1)
	for _, r := range string(object) {
		if unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Bidi_Control, r) {
			line = fmt.Appendf(line, `\u%04x`, r)
		} else {
			line = utf8.AppendRune(line, r)
		}
	}
	return append(line, '\n')
}
