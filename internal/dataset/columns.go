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

	// isRecord marks an object written for Lory, whose other members pass through
	// whatever their names.
	isRecord bool
}

// recordFields are those that only a record written for Lory or MACAW has.
var recordFields = []string{"input", "want", "given", "candidates", "classify", "expected", "angle", "mcoptions", "stop", "scores", "span"}

// looksLikeRecord reports whether a JSON object was written for Lory. One that is
// only to be answered needs no key, so its question or text is sign enough.
func looksLikeRecord(names []string, layout Layout, forSet bool) bool {
	has := func(name string) bool { return slices.Contains(names, name) }
	main := roleQuestion
	if layout.Texts {
		main = roleContext
	}
	return len(layout.Columns) == 0 &&
		(slices.ContainsFunc(recordFields, has) || !forSet && layout.Key == "" && has(string(main)) && !isForeign(names))
}

// assignAll follows the layout, and then the columns' names.
func (m *mapping) assignAll(layout Layout) error {
	m.columns, m.roles = make(map[Role][]string), make(map[string]Role)
	for _, role := range roles {
		if err := m.assignNamed(role, layout.Columns[role]); err != nil {
			return err
		}
	}
	for _, role := range roles {
		if _, given := layout.Columns[role]; given {
			continue
		}
		switch found := m.candidates(role); {
		case len(found) > 1:
			return askWhich(role, found)
		case len(found) == 1:
			m.assign(role, found[0])
		}
	}
	if !m.isRecord {
		m.fillGaps(layout)
	}
	if m.has(roleOptions) && m.has(roleDistractors) {
		return fmt.Errorf("%s and %s both give options; leave one out with --column distractors= or --column options=",
			quoted(m.columns[roleOptions]), quoted(m.columns[roleDistractors]))
	}
	if m.has(roleQuestion) && m.has(roleHypothesis) {
		return fmt.Errorf("the question and the hypothesis share a slot; leave %s out with --column question=", quoted(m.columns[roleQuestion]))
	}
	return nil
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
		if place, err := strconv.Atoi(header); at < 0 && err == nil {
			at = slices.Index(m.names, table.PlaceName(place))
		}
		switch {
		case at >= 0 && m.mayBeData(role, m.names[at]):
			return fmt.Errorf("--column %s=%s: the header is %s%s", role, header, quoted(m.names), m.headerHint())
		case at >= 0 && m.roles[m.names[at]] != "":
			return fmt.Errorf("--column: %q is given for both %s and %s", header, m.roles[m.names[at]], role)
		case at >= 0:
			m.assign(role, m.names[at:at+1])
		case role.isList() && strings.Contains(header, ","):
			if err := m.assignNamed(role, strings.Split(header, ",")); err != nil {
				return err
			}
		default:
			return fmt.Errorf("--column %s=%s: there is no such column, only %s%s", role, header, quoted(m.names), m.headerHint())
		}
	}
	return nil
}

// mayBeData reports whether the column of texts that was asked for by number has
// that number as its header only by chance, as the label of a first row would.
func (m *mapping) mayBeData(role Role, name string) bool {
	isText := role == roleQuestion || role == roleContext || role == roleHypothesis
	isWords := func(name string) bool { return !isNumber(name) && name != table.PlaceName(1) } // pandas numbers all but its index
	return isText && !m.isJSON && isNumber(name) && slices.ContainsFunc(m.names, isWords)
}

// candidates lists the columns, or runs of columns, that could have role.
func (m *mapping) candidates(role Role) [][]string {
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
	case role == roleHypothesis && (m.isRecord || m.has(roleQuestion) || !m.has(roleContext) || m.has(roleOptions)):
		return nil
	case own >= 0 && (m.isJSON || !isSlot):
		return found[own : own+1]
	case m.isRecord && role != roleCategory, role == roleDistractors && m.isJSON && m.has(roleOptions):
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
		if len(m.names) == 1 && (m.isJSON || layout.NoHeader) { // else the name may be the first text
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
	return m.has(roleContext) && m.has(roleAnswer) && (m.has(roleHypothesis) || plainName(m.columns[roleAnswer][0]) != string(roleAnswer)) &&
		!m.has(roleQuestion) && !m.has(roleOptions) && !m.has(roleDistractors) && !m.hasColumn("want")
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
