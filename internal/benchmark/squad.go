package benchmark

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/qa"
)

const xquadQuestions = 1190 // in each language

type squadArticle struct {
	Title      string
	Paragraphs []struct {
		Context string
		QAs     []struct {
			ID         cell
			Question   string
			Answers    []struct{ Text string }
			Impossible bool `json:"is_impossible"`
		}
	}
}

func readSQuAD(r rows) (*dataset.Set, error) {
	var items []dataset.Item
	err := each(r, func(file struct{ Data []squadArticle }) error {
		for _, article := range file.Data {
			items = append(items, article.items()...)
		}
		if i := slices.IndexFunc(items, func(item dataset.Item) bool { return !item.Record.Has(qa.Context) }); i >= 0 {
			return fmt.Errorf("question %q has no context", items[i].Record.ID)
		}
		return nil
	})
	if err == nil && len(items) == 0 {
		return nil, errOtherFormat
	}
	return r.squadSet(items), err
}

func (a squadArticle) items() (items []dataset.Item) {
	for _, paragraph := range a.Paragraphs {
		for _, q := range paragraph.QAs {
			item := newItem(q.ID, q.Question, paragraph.Context)
			carry(&item, "title", a.Title)
			if item.Unanswerable = q.Impossible; !q.Impossible {
				for _, answer := range q.Answers {
					addAnswers(&item, answer.Text)
				}
			}
			items = append(items, item)
		}
	}
	return items
}

func readHubSQuAD(r rows) (*dataset.Set, error) {
	type row struct {
		ID, Title         cell
		Context, Question string
		Answers           struct{ Text []string }
	}
	items, err := collect(r, func(row row) (dataset.Item, error) {
		item := newItem(row.ID, row.Question, row.Context)
		carry(&item, "title", string(row.Title))
		addAnswers(&item, row.Answers.Text...)
		return item, nil
	})
	return r.squadSet(items), err
}

// squadSet takes a question without answers as unanswerable, as the official
// scorer does, unless all are without: then the answers are hidden.
func (s *source) squadSet(items []dataset.Item) *dataset.Set {
	if slices.ContainsFunc(items, answered) {
		for i, item := range items {
			items[i].Unanswerable = !answered(item)
		}
	}
	second := slices.ContainsFunc(items, func(item dataset.Item) bool { return item.Unanswerable })
	for i, item := range items {
		if item.Unanswerable {
			items[i].Category = "unanswerable"
		} else if second {
			items[i].Category = "answerable"
		}
	}
	set := &dataset.Set{Items: items}
	switch {
	case !mostly(items, hasSQuADID):
	case second:
		set.Benchmark = SQuAD2
	case len(items) == xquadQuestions || s.calledLike(XQuAD): // it keeps SQuAD's ids
		set.Benchmark = XQuAD
	default:
		set.Benchmark = SQuAD
	}
	return set
}

// hasSQuADID looks for a MongoDB id, whose first digits give its date: 2016 for
// SQuAD 1.1, and early 2018 for the questions that 2.0 adds. Stanford's course
// CS224N gives out 2.0 with ids of 25 digits instead.
func hasSQuADID(r qa.Record) bool {
	return madeOf(r.ID, digits+"abcdef") &&
		(len(r.ID) == 25 || len(r.ID) == 24 && slices.Contains(strings.Fields("56 57 5a"), r.ID[:2]))
}
