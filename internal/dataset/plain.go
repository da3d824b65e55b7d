package dataset

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/lory-qa/lory/internal/table"
	"github.com/lory-qa/lory/qa"
)

var errComment = errors.New(`a comment or code fence is not a record; remove it, or send it as {"input":"..."}`)

// jsonPiece matches an object or any line of an indented one, but not text such
// as `[MASK] is blue` or `"Hamlet" was written by`.
var jsonPiece = lazyRegexp(`^[{}\]]|^\[\s*([\[{"]|$)|^"[^"]*"\s*[:,]?$|"\w+"\s*:\s*["\[{]|^"\w+"\s*:`)

// lazyRegexp keeps compiling out of the program's start.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// plainEntry reads a row that is no JSON object: a line of plain text, which is
// a raw input or a text to label, or else a mistake.
func plainEntry(row table.Row, isText bool) Entry {
	entry := Entry{Line: row.Line, Text: row.Text, Record: qa.Record{ID: lineID(row.Line)}}
	switch {
	case row.Err != nil:
		entry.Err = row.Err
	case isText && row.Text[0] != '{':
		entry.Record.Context = string(row.Text)
	case isComment(row.Text):
		entry.Err = errComment
	case json.Valid(row.Text) || jsonPiece().Match(row.Text):
		entry.Record, entry.Err = salvage(row.Text, row.Line), row.Fault()
	default:
		entry.Record.Input = string(row.Text)
	}
	return entry
}

func isComment(line []byte) bool {
	return slices.ContainsFunc([]string{"//", "# ", "```"}, func(mark string) bool { return bytes.HasPrefix(line, []byte(mark)) })
}

// salvage makes a record that stands for a broken line: it has the line's id,
// if that comes before the break.
func salvage(text []byte, line int) qa.Record {
	for member := range table.Members(text) {
		var record qa.Record
		if member.Name == "id" && record.UnmarshalJSON(fmt.Appendf(nil, `{"id":%s}`, member.Value)) == nil {
			return record
		}
	}
	return qa.Record{ID: lineID(line)}
}

// lineID is MACAW's id for a record that has none.
func lineID(line int) string { return "line-" + strconv.Itoa(line) }
