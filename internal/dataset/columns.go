package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lory-qa/lory/internal/table"
)

// A mapping says which columns have which role.
type mapping struct {
	names   []string // every column
	columns map[Role][]string
	roles   map[string]Role

	// isJSON marks the members of a JSON object. A record's own field names mean
	// what they say there, whatever else the object holds.
	isJSON bool
}

// recordFields are those that only a record written for Lory or MACAW has.
var recordFields = []string{"input", "want", "given", "candidates", "classify", "expected", "angle", "mcoptions", "stop", "scores", "span"}

// mapColumns follows the layout, and then the columns' names.
func mapColumns(names []string, isJSON bool, layout Layout) (*mapping, error) {
	m := &mapping{names: names, columns: make(map[Role][]string), roles: make(map[string]Role), isJSON: isJSON}
	for _, role := range roles {
		if err := m.assignNamed(role, layout.Columns[role]); err != nil {
			return nil, err
		}
	}
	isRecord := isJSON && len(layout.Columns) == 0 && slices.ContainsFunc(recordFields, m.hasColumn)
	for _, role := range roles {
		if _, given := layout.Columns[role]; given {
			continue
		}
		switch found := m.candidates(role, isRecord); {
		case len(found) > 1:
			return nil, askWhich(role, found)
		case len(found) == 1:
			m.assign(role, found[0])
		}
	}
	if !isRecord {
		m.fillGaps(layout)
	}
	if m.has(roleOptions) && m.has(roleDistractors) {
		return nil, fmt.Errorf("%s and %s both give options; leave one out with --column distractors= or --column options=",
			quoted(m.columns[roleOptions]), quoted(m.columns[roleDistractors]))
	}
	return m, nil
}

func (m *mapping) has(role Role) bool         { return len(m.columns[role]) > 0 }
func (m *mapping) hasColumn(name string) bool { return slices.Contains(m.names, name) }

func (m *mapping) assign(role Role, columns []string) {
	m.columns[role] = append(m.columns[role], columns...)
	for _, column := range columns {
		m.roles[column] = role
	}
}

// free lists the columns that have no role.
func (m *mapping) free() []string {
	return slices.DeleteFunc(slices.Clone(m.names), func(name string) bool { return m.roles[name] != "" })
}

// assignNamed gives role the columns that the user named.
func (m *mapping) assignNamed(role Role, headers []string) error {
	for _, header := range headers {
		at := slices.Index(m.names, header)
		if at < 0 {
			at = slices.IndexFunc(m.names, func(name string) bool { return plainName(name) == plainName(header) })
		}
		switch {
		case at >= 0 && m.roles[m.names[at]] != "":
			return fmt.Errorf("--column: %q is given for both %s and %s", header, m.roles[m.names[at]], role)
		case at >= 0:
			m.assign(role, m.names[at:at+1])
		case role.isList() && strings.Contains(header, ","):
			if err := m.assignNamed(role, strings.Split(header, ",")); err != nil {
				return err
			}
		default:
			return fmt.Errorf("--column %s=%s: there is no such column, only %s", role, header, quoted(m.names))
		}
	}
	return nil
}

// candidates lists the columns, or runs of columns, that could have role.
func (m *mapping) candidates(role Role, isRecord bool) [][]string {
	free := m.free()
	var found [][]string
	for _, name := range free {
		if roleOf(plainName(name)) == role {
			found = append(found, []string{name})
		}
	}
	own := slices.IndexFunc(found, func(c []string) bool { return c[0] == string(role) })
	if own < 0 {
		own = slices.IndexFunc(found, func(c []string) bool { return strings.EqualFold(c[0], string(role)) })
	}
	isSlot := role != roleID && role != roleCategory
	switch {
	case own >= 0 && (m.isJSON || !isSlot):
		return found[own : own+1]
	case isRecord && role != roleCategory, role == roleDistractors && m.isJSON && m.has(roleOptions):
		return nil
	case !isSlot: // no answer depends on which is taken
		return found[:min(1, len(found))]
	case role == roleOptions:
		return append(found, optionColumns(free)...)
	case role == roleDistractors && len(found) > 0:
		return [][]string{slices.Concat(found...)}
	}
	return found
}

func askWhich(role Role, found [][]string) error {
	var choices, flags []string
	for _, columns := range found {
		choices = append(choices, quoted(columns))
		flags = append(flags, "--column "+strconv.Quote(string(role)+"="+strings.Join(columns, ",")))
	}
	return fmt.Errorf("which column is the %s: %s? Say so with %s", role, strings.Join(choices, " or "), strings.Join(flags, " or "))
}

// fillGaps reads the names whose meaning depends on the other columns.
func (m *mapping) fillGaps(layout Layout) {
	fill := func(role Role, columns []string) {
		if _, given := layout.Columns[role]; given || m.has(role) || len(columns) != 1 {
			return
		}
		from := m.roles[columns[0]]
		if _, given := layout.Columns[from]; !given {
			delete(m.columns, from)
			m.assign(role, columns)
		}
	}
	switch hasOptions := m.has(roleOptions) || m.has(roleDistractors); {
	case layout.Texts:
		fill(roleContext, m.columns[roleQuestion])
		if len(m.names) == 1 {
			fill(roleContext, m.names)
		}
	case m.hasColumn("want"):
	case hasOptions && !m.hasColumn(string(roleContext)):
		fill(roleQuestion, m.columns[roleContext]) // a sentence with a gap to fill
	case !hasOptions && !m.has(roleQuestion) && m.has(roleContext):
		fill(roleAnswer, m.columns[roleCategory])
	}
	if m.has(roleQuestion) && plainName(m.columns[roleQuestion][0]) == "q" {
		fill(roleAnswer, slices.DeleteFunc(m.free(), func(name string) bool { return plainName(name) != "a" }))
	}
}

// isLabelledTexts reports whether the table has texts and their labels.
func (m *mapping) isLabelledTexts() bool {
	return m.has(roleContext) && m.has(roleAnswer) && plainName(m.columns[roleAnswer][0]) != string(roleAnswer) &&
		!m.has(roleQuestion) && !m.has(roleOptions) && !m.has(roleDistractors) && !m.hasColumn("want")
}

// checkUsable fails if no row could give a model anything to work on.
func (m *mapping) checkUsable() error {
	if m.has(roleQuestion) || m.has(roleContext) || m.hasColumn("input") || m.hasColumn("want") || m.hasColumn("angle") {
		return nil
	}
	return fmt.Errorf("which column holds the question or text? The header has %s. Say so with --column question=HEADER "+
		"or --column text=HEADER, or add a header if that is none", quoted(m.names))
}

// isOwn reports whether role is a JSON field of that very name.
func (m *mapping) isOwn(role Role) bool {
	return m.isJSON && len(m.columns[role]) == 1 && strings.EqualFold(m.columns[role][0], string(role))
}

// hasOwnKey reports whether a row's answer and any options are written as in a
// record of Lory's.
func (m *mapping) hasOwnKey(members []table.Member) bool {
	return m.isOwn(roleAnswer) && (m.isOwn(roleOptions) || !m.has(roleOptions)) &&
		slices.ContainsFunc(members, func(cell table.Member) bool { return m.roles[cell.Name] == roleAnswer && cell.Value[0] == '"' })
}

// describe says which columns became what, or nothing if that goes without saying.
func (m *mapping) describe() string {
	var parts []string
	obvious := true
	for _, role := range roles {
		if m.has(role) {
			parts = append(parts, fmt.Sprintf("%s = %s", role, quoted(m.columns[role])))
			obvious = obvious && (m.isOwn(role) || m.isJSON && role == roleCategory)
		}
	}
	if obvious {
		return ""
	}
	if free := m.free(); len(free) > 0 {
		parts = append(parts, "passed through: "+quoted(free))
	}
	return "columns: " + strings.Join(parts, "; ")
}

// quoted lists names, within the length of a message.
func quoted(names []string) string {
	const most = 20
	var list []string
	for _, name := range names[:min(len(names), most)] {
		list = append(list, fmt.Sprintf("%.60q", name))
	}
	if len(names) > most {
		list = append(list, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(list, ", ")
}
