package benchmark

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/lory-qa/lory/internal/dataset"
)

const summariesNote = "NarrativeQA's contexts are the summaries, not the full stories."

// readNarrativeQA reads qaps.csv, which has the questions of all three splits.
func readNarrativeQA(r rows) (*dataset.Set, error) {
	summaries, err := readSummaries(r.source)
	if err != nil {
		return nil, err
	}
	type row struct {
		Document                        cell `json:"document_id"`
		Set, Question, Answer1, Answer2 cell
	}
	splits := map[string][]dataset.Item{}
	err = each(r, func(row row) error {
		summary, split := summaries[row.Document], splitNamed(string(row.Set))
		if summary == "" {
			return fmt.Errorf("document %s has no summary", row.Document)
		} else if split == "" {
			return fmt.Errorf("set: %q is not train, valid or test", row.Set)
		}
		splits[split] = append(splits[split], narrativeItem(row.Document, row.Question, summary, string(row.Answer1), string(row.Answer2)))
		return nil
	})
	if err != nil {
		return nil, err
	}
	r.note(summariesNote)
	items, err := r.chooseSplit(splits)
	return &dataset.Set{Benchmark: NarrativeQA, Items: items}, err
}

func readSummaries(s *source) (map[cell]cell, error) {
	const published = "third_party/wikipedia/summaries.csv"
	names := []string{"summaries.csv", published}
	if rest, ok := strings.CutPrefix(s.name(), "qaps"); ok {
		names = append([]string{"summaries" + rest}, names...)
	}
	file, err := s.beside(names...)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: NarrativeQA's questions need summaries.csv or %s beside them", s.path, published)
	} else if err != nil {
		return nil, err
	}
	type row struct {
		Document cell `json:"document_id"`
		Summary  cell
	}
	summaries := map[cell]cell{}
	return summaries, each(file.rows(format{required: "document_id summary", optional: anyOther}), func(row row) error {
		summaries[row.Document] = row.Summary
		return nil
	})
}

func readHubNarrativeQA(r rows) (*dataset.Set, error) {
	type text struct{ Text cell }
	type row struct {
		Document struct {
			ID      cell
			Summary text
		}
		Question text
		Answers  []text
	}
	items, err := collect(r, func(row row) (dataset.Item, error) {
		if row.Document.Summary.Text == "" {
			return dataset.Item{}, errOtherFormat
		}
		item := narrativeItem(row.Document.ID, row.Question.Text, row.Document.Summary.Text)
		for _, answer := range row.Answers {
			addAnswers(&item, string(answer.Text))
		}
		return item, nil
	})
	r.note(summariesNote)
	return &dataset.Set{Benchmark: NarrativeQA, Items: items}, err
}

func narrativeItem(document, question, summary cell, answers ...string) dataset.Item {
	item := newItem("", string(question), string(summary))
	carry(&item, "document_id", string(document))
	addAnswers(&item, answers...)
	return item
}

// readPassages reads passages with their questions and answers, a layout in
// which copies of NarrativeQA circulate. Only their name tells them from other sets.
func readPassages(r rows) (*dataset.Set, error) {
	type row struct {
		Context string
		QAs     []struct{ ID, Question, Answer cell }
	}
	var items []dataset.Item
	err := each(r, func(row row) error {
		for _, q := range row.QAs {
			if q.Answer == "" {
				return errOtherFormat
			}
			item := newItem(q.ID, string(q.Question), row.Context)
			addAnswers(&item, string(q.Answer))
			items = append(items, item)
		}
		return nil
	})
	if !r.calledLike(NarrativeQA) {
		return &dataset.Set{Items: items}, err
	}
	r.note("This is taken for NarrativeQA by its name. It has one right answer to a question, where the published set has two.")
	return &dataset.Set{Benchmark: NarrativeQA, Items: items}, err
}
