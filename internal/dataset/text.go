package dataset

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lory-qa/lory/qa"
)

// decode follows a byte order mark. Other bytes pass as they are, so that
// invalid UTF-8 is reported where it stands, and not replaced.
func decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadText reads all of r as one valid text of at most [qa.MaxTextBytes].
func ReadText(r io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(decode(r), qa.MaxTextBytes+1))
	switch {
	case err != nil:
		return "", err
	case len(text) > qa.MaxTextBytes:
		return "", fmt.Errorf("the text is over the limit of %d bytes", qa.MaxTextBytes)
	case isBinary(text):
		return "", errNotText
	}
	line := 0
	for text := range bytes.Lines(text) {
		if line++; !utf8.Valid(text) {
			return "", fmt.Errorf("line %d: invalid UTF-8; save the text as UTF-8", line)
		}
	}
	return string(text), nil
}
