package benchmark

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/internal/table"
)

// A line of MCTest has an id, its author's properties and a story, then four
// questions, each followed by four options. There is no header.
const (
	mcStoryFields    = 3
	mcQuestionFields = 5
	mcFields         = mcStoryFields + 4*mcQuestionFields
)

// isMCTest looks for a first field such as "mc500.dev.0".
func isMCTest(s *source) bool {
	head, _ := io.ReadAll(io.LimitReader(s.unzipped(), 32)) // a damaged file is not recognised
	id, _, tabbed := strings.Cut(strings.TrimLeft(string(head), "\ufeff\r\n\""), "\t")
	return tabbed && (strings.HasPrefix(id, "mc160.") || strings.HasPrefix(id, "mc500."))
}

func readMCTest(s *source) (*dataset.Set, error) {
	t, err := table.Open(s.path, s.reader(), table.Options{NoHeader: true})
	if err != nil {
		return nil, err
	}
	var items []dataset.Item
	for row, err := t.Next(); !errors.Is(err, io.EOF); row, err = t.Next() {
		var cells map[string]string
		if err := cmp.Or(err, row.Err, json.Unmarshal(row.Object, &cells)); err != nil {
			return nil, s.at(row.Line, err)
		}
		if len(t.Columns) < mcFields-1 || len(t.Columns) > mcFields { // the authors' properties may be blank
			return nil, s.at(row.Line, fmt.Errorf("%d fields, where MCTest has %d", len(t.Columns), mcFields))
		}
		fields := make([]string, mcFields)
		for i := range fields {
			fields[i] = cells[table.PlaceName(i+1)]
		}
		story, number := unescapeStory(fields[2]), 0
		for q := range slices.Chunk(fields[mcStoryFields:], mcQuestionFields) {
			number++
			sentences, question, _ := strings.Cut(q[0], ": ")
			if sentences != "one" && sentences != "multiple" {
				return nil, s.at(row.Line, fmt.Errorf(`question %d starts with neither "one: " nor "multiple: "`, number))
			}
			item := newItem(cell(fmt.Sprintf("%s-%d", fields[0], number)), question, story, q[1:]...)
			item.Category = sentences
			items = append(items, item)
		}
	}
	_, err = s.readKeys(s.stem()+".ans", items, letters)
	return &dataset.Set{Benchmark: MCTest, Items: items}, err
}

func readHubMCTest(r rows) (*dataset.Set, error) {
	type row struct {
		Story, Question string
		Answer          cell
		Options         struct{ A, B, C, D string } `json:"answer_options"`
		Multiple        *bool                       `json:"question_is_multiple"`
	}
	items, err := collect(r, func(row row) (dataset.Item, error) {
		o := row.Options
		item := newItem("", row.Question, unescapeStory(row.Story), o.A, o.B, o.C, o.D)
		if row.Multiple != nil {
			item.Category = map[bool]string{false: "one", true: "multiple"}[*row.Multiple]
		}
		return keyed(item, row.Answer, letters)
	})
	return &dataset.Set{Benchmark: MCTest, Items: items}, err
}

func unescapeStory(story string) string {
	return strings.NewReplacer(`\newline`, "\n", `\tab`, "\t").Replace(story)
}
