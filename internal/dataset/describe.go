package dataset

import (
	"fmt"
	"strings"

	"github.com/lory-qa/lory/internal/table"
)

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

// unusedAlias says that a record's field stays out of the slot which it would
// fill in a table. It is empty for any other field.
func (m *mapping) unusedAlias(name string) string {
	role := roleOf(plainName(name))
	if !m.isRecord || role != roleContext && role != roleAnswer || m.has(role) {
		return ""
	}
	return fmt.Sprintf("%.60q only passes through; if it is the %s, add --column %.80q", name, role, string(role)+"="+name)
}

// checkUsable fails if no row could give a model anything to work on.
func (m *mapping) checkUsable() error {
	if m.has(roleQuestion) || m.has(roleContext) || m.hasColumn("input") || m.hasColumn("want") || m.hasColumn("angle") {
		return nil
	}
	return fmt.Errorf("which column holds the question or text? The columns are %s. Say so with --column question=NAME or --column text=NAME%s",
		quoted(m.names), m.headerHint())
}

// headerHint is for an error whose cause may be that the header is a row of data.
func (m *mapping) headerHint() string {
	if m.isJSON || m.hasColumn(table.PlaceName(2)) {
		return ""
	}
	return "; if that row is data, add --no-header and name the columns by place, as in --column text=1 --column label=2"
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
