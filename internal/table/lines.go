package table

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

var errLateHeader = errors.New("this looks like a table's header; remove the lines above it")

// lines streams JSON Lines, plain text, or a mixture.
type lines struct {
	text    *bufio.Reader
	options Options
	inHead  int // lines that were looked at to tell the format
	number  int
	filled  int    // lines that are not blank, so far
	rest    []byte // of what was read, after a lone carriage return
	sawJSON bool   // a line was a JSON object, so the format is beyond doubt
}

func (l *lines) next() (Row, error) {
	for {
		line, err := l.read()
		switch {
		case errors.Is(err, errLongLine):
			return Row{Line: l.number, Err: err}, nil
		case err != nil:
			return Row{}, err
		case len(line) == 0:
			continue
		}
		if err := l.checkFormat(line); err != nil {
			return Row{}, fmt.Errorf("line %d: %w", l.number, err)
		}
		if line[0] == '{' && json.Valid(line) {
			return Row{Line: l.number, Object: line}, nil
		}
		return Row{Line: l.number, Text: line}, nil
	}
}

// checkFormat fails if line shows that the input is some other kind of file,
// which its head did not.
func (l *lines) checkFormat(line []byte) error {
	l.filled++
	switch {
	case l.sawJSON:
		return nil
	case isBinary(line):
		return errNotText
	case line[0] == '{':
		l.sawJSON = true
	case l.number > l.inHead && l.filled <= maxTitleRows && isHeaderLine(line, 2, l.options):
		return errLateHeader
	}
	return nil
}

// read returns the next line. Excel for the Mac ends one with a carriage return alone.
func (l *lines) read() (line []byte, err error) {
	if len(l.rest) == 0 {
		if l.rest, err = l.readToNewline(); err != nil {
			return nil, err
		}
	} else {
		l.number++
	}
	line, l.rest, _ = bytes.Cut(l.rest, []byte("\r"))
	return bytes.TrimSpace(line), nil
}

// readToNewline consumes a whole line even if it is too long to return.
func (l *lines) readToNewline() ([]byte, error) {
	var line []byte
	for size := 0; ; {
		piece, err := l.text.ReadSlice('\n')
		if size += len(piece); size <= MaxLineBytes {
			line = append(line, piece...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil && (size == 0 || !errors.Is(err, io.EOF)) {
			return nil, err
		}
		l.number++
		if size > MaxLineBytes {
			return nil, errLongLine
		}
		// Files joined with cat have a byte order mark wherever one began.
		return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))), nil
	}
}
