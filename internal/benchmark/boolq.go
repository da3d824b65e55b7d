package benchmark

import (
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/qa"
)

// readBoolQ takes the form of the questions as the set's mark, since any table
// for reading might have these columns.
func readBoolQ(r rows) (*dataset.Set, error) {
	type row struct {
		Question, Passage string
		Title, Answer     cell
	}
	items, err := collect(r, func(row row) (dataset.Item, error) {
		item := newItem("", row.Question+"?", row.Passage, "yes", "no")
		carry(&item, "title", string(row.Title))
		if setKey(&item, cell(strings.ToLower(string(row.Answer))), []cell{"true", "false"}) != nil {
			return item, errOtherFormat
		}
		return item, nil
	})
	if !mostly(items, isYesNoQuery) {
		return nil, errOtherFormat
	}
	return &dataset.Set{Benchmark: BoolQ, Items: items}, err
}

// isYesNoQuery reports whether a question was typed as into a search engine,
// with no capital or question mark of its own, and asks for yes or no.
func isYesNoQuery(r qa.Record) bool {
	const verbs = "is are was were do does did has have had can could will would should"
	verb, _, _ := strings.Cut(r.Question, " ")
	return slices.Contains(strings.Fields(verbs), verb) && !strings.HasSuffix(r.Question, "??")
}
