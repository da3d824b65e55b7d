package table

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// hasTabbedRows reports whether text starts with two or more lines, all of which
// tabs part alike. Read as plain lines, each would hold its label.
func hasTabbedRows(text []byte) bool {
	rows, tabs := 0, 0
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		n := bytes.Count(line, []byte("\t"))
		if n == 0 || rows > 0 && n != tabs {
			return false
		}
		if rows, tabs = rows+1, n; rows == maxTitleRows {
			break
		}
	}
	return rows > 1
}

// hasHeader tells a table from lines of plain text, where its name does not.
func hasHeader(head []byte, options Options) bool {
	if delimiter, _ := declaredDelimiter(head); delimiter != 0 {
		return true
	}
	lines := bytes.FieldsFunc(head, func(r rune) bool { return r == '\n' || r == '\r' })
	if isHeaderLine(lines[0], 1, options) {
		return true
	}
	// Below the first line it takes more: several names, and cells under them.
	for i := 1; i <= maxTitleRows && i+1 < len(lines); i++ {
		if isHeaderLine(lines[i], 2, options) && bytes.ContainsAny(lines[i+1], delimiters) {
			return true
		}
	}
	return false
}

// isHeaderLine reports whether line is at least so many names of columns, one of
// them known.
func isHeaderLine(line []byte, least int, options Options) bool {
	const longestName = 40
	names := strings.FieldsFunc(string(line), func(r rune) bool { return strings.ContainsRune(delimiters, r) })
	known := false
	for _, name := range names {
		name = strings.TrimPrefix(strings.Trim(name, `" `), "Unnamed: ") // as pandas heads its index
		if utf8.RuneCountInString(name) > longestName || strings.ContainsAny(name, `?!{":`) {
			return false
		}
		known = known || options.knows(name)
	}
	return known && len(names) >= least
}
