package benchmark

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/qa"
)

// An exam is a question of ARC, OpenBookQA or CommonsenseQA, which share a layout.
type exam struct {
	id, key             cell
	stem, concept, fact string
	options             []string
	labels              []cell
}

func readExam(r rows) (*dataset.Set, error) {
	type row struct {
		ID, AnswerKey cell
		Fact1         string
		Question      struct {
			Stem    string
			Concept string `json:"question_concept"`
			Choices []struct{ Label, Text cell }
		}
	}
	items, err := collect(r, func(row row) (dataset.Item, error) {
		e := exam{id: row.ID, key: row.AnswerKey, stem: row.Question.Stem, concept: row.Question.Concept, fact: row.Fact1}
		for _, choice := range row.Question.Choices {
			e.options, e.labels = append(e.options, string(choice.Text)), append(e.labels, choice.Label)
		}
		return e.item()
	})
	return r.examSet(items), err
}

func readHubExam(r rows) (*dataset.Set, error) {
	type row struct {
		ID, AnswerKey   cell
		Question, Fact1 string
		Stem            string `json:"question_stem"`
		Concept         string `json:"question_concept"`
		Choices         struct {
			Label []cell
			Text  []string
		}
	}
	items, err := collect(r, func(row row) (dataset.Item, error) {
		if row.Choices.Text == nil {
			return dataset.Item{}, errOtherFormat
		}
		return exam{
			id: row.ID, key: row.AnswerKey, stem: cmp.Or(row.Stem, row.Question), concept: row.Concept, fact: row.Fact1,
			options: row.Choices.Text, labels: row.Choices.Label,
		}.item()
	})
	return r.examSet(items), err
}

func (e exam) item() (dataset.Item, error) {
	item := newItem(e.id, e.stem, "", e.options...)
	switch {
	case len(e.options) == 0:
		return item, errors.New("choices: there are none")
	case len(e.labels) != len(e.options):
		return item, fmt.Errorf("choices: %d texts have %d labels", len(e.options), len(e.labels))
	case e.fact != "":
		// The question was written from this fact, which would give the answer away.
		item.Record.Explanation, item.Record.Given = e.fact, []qa.Slot{qa.Question, qa.Options}
	}
	carry(&item, "question_concept", e.concept)
	return keyed(item, e.key, e.labels)
}

func (s *source) examSet(items []dataset.Item) *dataset.Set {
	set := &dataset.Set{Items: items}
	switch {
	case len(items) == 0:
	case mostly(items, func(r qa.Record) bool { return r.Extra["question_concept"] != nil && len(r.Options) == 5 }):
		set.Benchmark = CommonsenseQA
	case mostly(items, fromARCExam):
		set.Benchmark = ARC
		for _, part := range []string{"Easy", "Challenge"} {
			if s.calledLike("arc-" + strings.ToLower(part)) {
				for i := range items {
					items[i].Category = part
				}
			}
		}
	case isOpenBookQA(items):
		set.Benchmark = OpenBookQA
	}
	return set
}

// fromARCExam reports whether an id starts with the name of one of ARC's sources.
func fromARCExam(r qa.Record) bool {
	const exams = "Mercury MCAS NYSEDREGENTS TIMSS ACTAAP MDSA NCEOGA VASoL AKDE CSZ MEA LEAP NAEP OHAT AIMS MSA TAKS WASL FCAT"
	return slices.ContainsFunc(strings.Fields(exams), func(exam string) bool { return strings.HasPrefix(r.ID, exam) })
}

// isOpenBookQA looks for its ids: a number, in most after a batch from 7 to 14.
// Someone who numbers questions by chapter starts lower.
func isOpenBookQA(items []dataset.Item) bool {
	batches := strings.Fields("7 8 9 10 11 12 13 14")
	batched := 0
	for _, item := range items {
		id := item.Record.ID
		if batch, number, ok := strings.Cut(id, "-"); ok && slices.Contains(batches, batch) {
			id, batched = number, batched+1
		}
		if !madeOf(id, digits) || len(item.Record.Options) != 4 {
			return false
		}
	}
	// Its numbers run into the thousands, as a chapter's do not.
	return batched > 0 && slices.ContainsFunc(items, func(item dataset.Item) bool { return len(item.Record.ID) >= len("7-100") })
}

const digits = "0123456789"

func madeOf(text, characters string) bool { return text != "" && strings.Trim(text, characters) == "" }
