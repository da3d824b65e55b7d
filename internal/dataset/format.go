package dataset

import (
	"bytes"
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lory-qa/lory/qa"
)

// Any line that is not JSON is a raw input, so a file of the wrong kind would
// be answered line by line. This file tells such mistakes from plain text.

const jqHint = "; `jq -c '.[]'` turns a list of records into that"

var (
	errNotText  = errors.New("this is not a text file; save it as plain text in UTF-8")
	errDocument = errors.New("this is JSON spread over several lines, but records go one to a line" + jqHint)
	errComment  = errors.New(`a comment or code fence is not a record; remove it, or send it as {"input":"..."}`)
	errTable    = errors.New("this looks like a table, which cannot be read; convert each row to a line of JSON")
)

// jsonPiece matches an object or any line of an indented one, but not text such
// as `[MASK] is blue` or `"Hamlet" was written by`.
var jsonPiece = lazyRegexp(`^[{}\]]|^\[\s*([\[{"]|$)|^"[^"]*"\s*[:,]?$|"\w+"\s*:\s*["\[{]|^"\w+"\s*:`)

var columnName = lazyRegexp(`^[\pL\pN _.#()/-]{0,30}$`)

// lazyRegexp keeps compiling out of the program's start.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func looksLikeJSON(line []byte) bool {
	return line[0] == '{' || json.Valid(line) || jsonPiece().Match(line)
}

func isComment(line []byte) bool {
	return slices.ContainsFunc([]string{"//", "# ", "```"}, func(mark string) bool { return bytes.HasPrefix(line, []byte(mark)) })
}

// headerLines is how far down a table's header may stand, below titles.
const headerLines = 4

// checkFormat fails if line shows that the input is not JSON Lines or plain text.
func (r *Reader) checkFormat(line []byte) error {
	r.checked++
	switch {
	case r.sawJSON:
		return nil
	case isBinary(line):
		return errNotText
	case r.checked == 1 && opensDocument(line):
		return errDocument
	case line[0] == '{':
		r.sawJSON = true
	case hasTableName(r.name) || r.checked <= headerLines && isHeader(string(line)):
		return errTable
	}
	return nil
}

func isBinary(text []byte) bool { return bytes.IndexByte(text, 0) >= 0 }

func opensDocument(line []byte) bool {
	return string(line) == "{" || line[0] == '[' && jsonPiece().Match(line) && !json.Valid(line)
}

func hasTableName(name string) bool {
	return slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(filepath.Ext(name)))
}

// isHeader reports whether line is a row of column names, one of them ours.
func isHeader(line string) bool {
	known := false
	for cell := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(",;\t|", r) }) {
		cell = strings.ToLower(strings.Trim(cell, `" `))
		if !columnName().MatchString(cell) {
			return false
		}
		_, err := qa.ParseSlot(cell)
		known = known || err == nil || cell == "id" || cell == "input"
	}
	return known
}
