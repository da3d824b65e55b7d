package dataset

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/table"
	"github.com/lory-qa/lory/qa"
)

// recordObject renames a row's cells to a record's fields. Options and keys are
// read apart, and stay only if they were bad, so that an error can show them.
func (m *mapping) recordObject(members []table.Member, badOptions, badKeys bool) []byte {
	object := []byte("{")
	for _, member := range members {
		name, value := member.Name, member.Value
		switch role := m.roles[name]; role {
		case roleOptions, roleDistractors:
			if !badOptions {
				continue
			}
		case roleAnswer: // a key under another name also passes through
			if !badKeys && strings.EqualFold(name, string(role)) {
				continue
			}
		case roleID, roleQuestion, roleHypothesis, roleContext, roleExplanation:
			if name = string(role); role == roleHypothesis {
				name = string(roleQuestion)
			}
			if text, err := cellText(value); err == nil && value[0] != '"' && role != roleID && !m.isOwn(role) {
				value = jsonOf(text)
			}
		default:
			name, value = m.passThrough(name, value)
		}
		if len(object) > 1 {
			object = append(object, ',')
		}
		object = fmt.Appendf(object, "%s:%s", jsonOf(name), value)
	}
	return append(object, '}')
}

// passThrough keeps a column without a role out of the slot of its name, and
// lets a table's cells spell out the fields of a record that are not texts.
func (m *mapping) passThrough(name string, value json.RawMessage) (string, json.RawMessage) {
	isField := name == string(roleID) || slices.Contains(qa.Slots(), qa.Slot(strings.ToLower(name)))
	if isField && (!m.isOwn(Role(strings.ToLower(name))) || name == strings.ToLower(name)) {
		return "unused_" + name, value
	}
	text, err := cellText(value)
	if m.isJSON || err != nil || text == "" {
		return name, value
	}
	switch name {
	case "labels", "output", "confidence", "error", "warnings": // a result would replace them
		return "unused_" + name, value
	case "want", "given", "candidates", "generation", "classify", "expected", "top", "must_answer":
		if nested := nestedIn(text); nested != nil {
			return name, nested
		}
		if name == "want" || name == "given" {
			return name, jsonOf(strings.Fields(strings.ReplaceAll(text, ",", " ")))
		}
		if literal := []byte(strings.ToLower(text)); json.Valid(literal) {
			return name, literal
		}
	}
	return name, value
}
