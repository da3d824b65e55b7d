package dataset

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/table"
	"github.com/lory-qa/lory/qa"
)

// A Layout says what a table's header and cells leave open. The zero value
// works it all out, or asks.
type Layout struct {
	// Columns names the column of a role; options and distractors may have
	// several. A role with an empty list is left without one.
	Columns map[Role][]string `json:"columns,omitempty"`

	Key   KeyStyle `json:"key,omitempty"`
	Sheet string   `json:"sheet,omitempty"` // of an xlsx workbook

	// NoHeader takes the first row for data; Columns then names them by place, from 1.
	NoHeader bool `json:"no_header,omitempty"`

	// Texts reads texts to be labelled: a plain line, an object's only member, or a
	// question without a context, is a record's context.
	Texts bool `json:"texts,omitempty"`
}

// Equal reports whether two layouts say the same.
func (l Layout) Equal(other Layout) bool {
	return maps.EqualFunc(l.Columns, other.Columns, slices.Equal) &&
		l.Key == other.Key && l.Sheet == other.Sheet && l.NoHeader == other.NoHeader && l.Texts == other.Texts
}

// A Role is what a column is for: one of the five slots, or a few things more.
type Role string

const (
	roleID          Role = "id"
	roleQuestion         = Role(qa.Question)
	roleOptions          = Role(qa.Options)
	roleDistractors Role = "distractors"
	roleAnswer           = Role(qa.Answer)
	roleContext          = Role(qa.Context)
	roleExplanation      = Role(qa.Explanation)
	roleCategory    Role = "category"
	roleHypothesis  Role = "hypothesis" // the second text of a labelled pair, which takes the question's slot
)

var roles = []Role{roleID, roleQuestion, roleOptions, roleDistractors, roleAnswer, roleContext, roleExplanation, roleCategory, roleHypothesis}

func (r Role) isList() bool { return r == roleOptions || r == roleDistractors }

// A KeyStyle is a way in which an answer names the right option.
type KeyStyle string

// The ways to read a key.
const (
	KeyText     KeyStyle = "text"   // the option itself
	KeyLetter   KeyStyle = "letter" // its letter, or the label that the file gives it
	KeyFromZero KeyStyle = "from-0" // its place, counted from 0
	KeyFromOne  KeyStyle = "from-1"
)

// SetColumn takes one "SLOT=HEADER", as --column does.
func (l *Layout) SetColumn(assignment string) error {
	name, header, ok := strings.Cut(assignment, "=")
	if !ok {
		return fmt.Errorf("%q is not SLOT=HEADER", assignment)
	}
	role := Role(strings.ToLower(strings.TrimSpace(name)))
	switch role { // what a table of labelled texts calls them
	case "text", "premise":
		role = roleContext
	case "label":
		role = roleAnswer
	}
	if !slices.Contains(roles, role) {
		return fmt.Errorf("%q is not one of %s", name, roles)
	}
	headers, repeated := l.Columns[role]
	if repeated && !role.isList() {
		return fmt.Errorf("%s is given twice", role)
	}
	if header = strings.TrimSpace(header); header != "" {
		headers = append(headers, header)
	}
	if l.Columns == nil {
		l.Columns = make(map[Role][]string)
	}
	l.Columns[role] = headers
	return nil
}

// tableOptions helps to find the header by the names that it is likely to have.
func (l Layout) tableOptions() table.Options {
	isUsual := func(name string) bool { return roleOf(plainName(name)) != "" && !l.marksHeader(name) }
	return table.Options{IsKnown: l.marksHeader, IsUsual: isUsual, Sheet: l.Sheet, NoHeader: l.NoHeader}
}

// marksHeader reports whether a cell that says name is likely in the header.
func (l Layout) marksHeader(name string) bool {
	plain := plainName(name)
	for _, headers := range l.Columns {
		if slices.ContainsFunc(headers, func(header string) bool { return plainName(header) == plain }) {
			return plain != ""
		}
	}
	role := roleOf(plain)
	return role == roleQuestion || role == roleContext || plain == "input"
}
