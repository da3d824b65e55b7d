package dataset

import (
	"cmp"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/lory-qa/lory/internal/table"
	"github.com/lory-qa/lory/qa"
)

var (
	errNotScalar = errors.New("needs a text or a number")
	errNotList   = errors.New(`needs a list, such as ["day","night"], "(A) day (B) night" or "day | night"`)
	errNotUTF8   = errors.New("invalid UTF-8; save the text as UTF-8")
)

func isAbsent(cell json.RawMessage) bool { return len(cell) == 0 || string(cell) == "null" }

// cellText reads a string, or a number or boolean as it is written.
func cellText(cell json.RawMessage) (text string, err error) {
	switch {
	case isAbsent(cell):
		return "", nil
	case cell[0] == '[' || cell[0] == '{':
		return "", errNotScalar
	case !utf8.Valid(cell):
		return "", errNotUTF8
	case cell[0] != '"':
		return string(cell), nil
	}
	err = json.Unmarshal(cell, &text)
	return text, err
}

// A list is texts, and the labels that the file gives them, if it does.
type list struct{ texts, labels []string }

// cellList reads a list or object in any of the shapes that data sets use.
func cellList(cell json.RawMessage) (l list, err error) {
	var labelled struct{ Text, Label json.RawMessage }
	if cell[0] == '{' && json.Unmarshal(cell, &labelled) == nil && labelled.Text != nil { // {"text":[…],"label":[…]}
		l.texts, err = cellTexts(labelled.Text)
		if labels, _ := cellTexts(labelled.Label); len(labels) == len(l.texts) {
			l.labels = labels
		}
		return l, err
	}
	var members []table.Member
	for member := range table.Members(cell) { // {"A":…,"B":…}
		members = append(members, member)
	}
	var items []json.RawMessage
	if cell[0] == '[' && json.Unmarshal(cell, &items) == nil {
		for _, item := range items {
			member := table.Member{Value: item}
			if labelled.Text, labelled.Label = nil, nil; json.Unmarshal(item, &labelled) == nil && labelled.Text != nil { // [{"text":…,"label":…}]
				member.Value = labelled.Text
				member.Name, _ = cellText(labelled.Label)
			}
			members = append(members, member)
		}
	}
	for _, member := range members {
		text, textErr := cellText(member.Value)
		l.texts, err = append(l.texts, text), cmp.Or(err, textErr)
		if member.Name != "" {
			l.labels = append(l.labels, member.Name)
		}
	}
	if len(l.labels) != len(l.texts) {
		l.labels = nil
	}
	return l, err
}

// cellTexts reads a list, or one text as a list of one.
func cellTexts(cell json.RawMessage) ([]string, error) {
	if isNested(cell) {
		l, err := cellList(cell)
		return l.texts, err
	}
	text, err := cellText(cell)
	if strings.TrimSpace(text) == "" {
		return nil, err
	}
	return []string{text}, err
}

func isNested(cell json.RawMessage) bool { return len(cell) > 0 && (cell[0] == '[' || cell[0] == '{') }

// cellOptions reads all of a row's options from one cell.
func cellOptions(cell json.RawMessage) (list, error) {
	if isNested(cell) {
		return cellList(cell)
	}
	text, err := cellText(cell)
	if text = strings.TrimSpace(text); text == "" {
		return list{}, err
	}
	if nested := nestedIn(text); nested != nil {
		return cellList(nested)
	}
	if strings.HasPrefix(text, "['") || strings.HasPrefix(text, "{'") {
		return list{}, errNotList // a broken one, whose line breaks do not part options
	}
	if texts := qa.SplitOptions(text); texts != nil {
		return list{texts, numberLabels(text, len(texts))}, nil
	}
	for _, separator := range []string{"\n", "|", ";"} {
		if texts := strings.Split(text, separator); len(texts) > 1 {
			for i := range texts {
				texts[i] = strings.TrimSpace(texts[i])
			}
			return list{texts: texts}, nil
		}
	}
	return list{}, errNotList
}

// numberLabels returns "1" to n if that is how labelled text counts its options.
func numberLabels(text string, n int) []string {
	if !strings.HasPrefix(strings.TrimPrefix(text, "("), "1") {
		return nil
	}
	labels := make([]string, n)
	for i := range labels {
		labels[i] = strconv.Itoa(i + 1)
	}
	return labels
}

// jsonOf is for strings and lists of them, which cannot fail.
func jsonOf[T string | []string](value T) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}
