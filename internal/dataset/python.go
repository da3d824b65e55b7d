package dataset

import (
	"encoding/json"
	"strconv"
	"strings"
)

// pythonToken matches the next piece of a list, dict or NumPy array as Python
// prints it, and captures those that JSON has too.
var pythonToken = lazyRegexp(`^(?:[\s,)]+|array\(|dtype=[^)]*|([][{}:]|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d[\d.]*|True|False|None))`)

// nestedIn returns the list or object that a cell's text spells out, in JSON or
// as pandas and Hugging Face's datasets write one to CSV. Else it returns nil.
func nestedIn(text string) json.RawMessage {
	if cell := json.RawMessage(text); !isNested(cell) {
		return nil
	} else if json.Valid(cell) {
		return cell
	}
	var cell json.RawMessage
	for text != "" {
		match := pythonToken().FindStringSubmatch(text)
		if match == nil {
			return nil
		}
		text = text[len(match[0]):]
		if token := match[1]; token != "" {
			// Commas are supplied, as NumPy leaves them out.
			if len(cell) > 0 && strings.IndexByte("[{:", cell[len(cell)-1]) < 0 && strings.IndexByte("]}:", token[0]) < 0 {
				cell = append(cell, ',')
			}
			cell = append(cell, tokenAsJSON(token)...)
		}
	}
	if !json.Valid(cell) {
		return nil
	}
	return cell
}

// tokenAsJSON returns invalid JSON for a string with an unknown escape.
func tokenAsJSON(token string) string {
	quote := token[0]
	switch {
	case token == "None":
		return "null"
	case quote != '\'' && quote != '"':
		return strings.ToLower(token)
	}
	var text strings.Builder
	for rest := token[1 : len(token)-1]; rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, quote)
		if err != nil {
			return "?"
		}
		text.WriteRune(r)
		rest = tail
	}
	return string(jsonOf(text.String()))
}
