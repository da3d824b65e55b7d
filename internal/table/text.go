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

var errNotText = errors.New("holds a NUL byte, so this is not a text file; save it as plain text in UTF-8")

// Decode follows a byte order mark. Other bytes pass as they are, so that
// invalid UTF-8 is reported where it stands, and not replaced.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

func isBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }

// CheckText names the first line of text that is binary, or not UTF-8.
func CheckText(text []byte) error {
	number := 0
	for line := range bytes.Lines(text) {
		switch number++; {
		case isBinary(line):
			return fmt.Errorf("line %d: %w", number, errNotText)
		case !utf8.Valid(line):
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
