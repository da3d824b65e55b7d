package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headBytes is the most text that is looked at to tell a format.
const headBytes = 64 << 10

// ErrNotText is for a binary file where text should be.
var ErrNotText = errors.New("this is not a text file; save it as plain text in UTF-8")

// Decode follows a byte order mark. Other bytes pass as they are, so that
// invalid UTF-8 is reported where it stands, and not replaced.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// IsBinary reports whether data holds a byte that no text does.
func IsBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }

// CheckText fails if text is binary, or names its first line that is not UTF-8.
func CheckText(text []byte) error {
	if IsBinary(text) {
		return ErrNotText
	}
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) {
			return fmt.Errorf("line %d: invalid UTF-8; save the text as UTF-8", number)
		}
	}
	return nil
}

// head returns the text that has arrived, unread. It waits for the first line
// that is not blank and no longer, as a pipe's writer may be waiting for a reply.
func head(text *bufio.Reader) []byte {
	for checked, begun := 0, false; ; checked++ {
		start, err := text.Peek(checked + 1)
		if err != nil || begun && start[checked] == '\n' {
			start, _ = text.Peek(text.Buffered())
			return start
		}
		begun = begun || start[checked] > ' '
	}
}
