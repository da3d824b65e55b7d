package benchmark

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/dataset"
)

func readPIQA(r rows) (*dataset.Set, error) {
	type row struct {
		ID, Label        cell
		Goal, Sol1, Sol2 string
	}
	items, err := collect(r, func(row row) (dataset.Item, error) {
		return keyed(newItem(row.ID, row.Goal, "", row.Sol1, row.Sol2), row.Label, fromZero)
	})
	if err == nil {
		_, err = r.readLabels(items, fromZero)
	}
	return &dataset.Set{Benchmark: PIQA, Items: items}, err
}

// anliQuestion stands in for the question that aNLI's items lack.
const anliQuestion = "What happened between the beginning and the ending?"

func readANLI(r rows) (*dataset.Set, error) {
	type row struct {
		ID                     cell `json:"story_id"`
		Label                  cell
		Obs1, Obs2, Hyp1, Hyp2 string

		HubObs1 string `json:"observation_1"`
		HubObs2 string `json:"observation_2"`
		HubHyp1 string `json:"hypothesis_1"`
		HubHyp2 string `json:"hypothesis_2"`
	}
	items, err := collect(r, func(row row) (dataset.Item, error) {
		first, last := cmp.Or(row.Obs1, row.HubObs1), cmp.Or(row.Obs2, row.HubObs2)
		item := newItem(row.ID, anliQuestion, "Beginning: "+first+" Ending: "+last,
			cmp.Or(row.Hyp1, row.HubHyp1), cmp.Or(row.Hyp2, row.HubHyp2))
		carry(&item, "obs1", first)
		carry(&item, "obs2", last)
		return keyed(item, row.Label, fromOne)
	})
	if err == nil {
		_, err = r.readLabels(items, fromOne)
	}
	r.note("aNLI has no questions: each item asks %q of its two observations.", anliQuestion)
	return &dataset.Set{Benchmark: ANLI, Items: items}, err
}

// readSocialIQA takes the label file or a split's size as the set's mark, since
// any quiz might have these columns.
func readSocialIQA(r rows) (*dataset.Set, error) {
	type row struct {
		Context, Question                         string
		AnswerA, AnswerB, AnswerC, Label, Correct cell
	}
	items, err := collect(r, func(row row) (dataset.Item, error) {
		item := newItem("", row.Question, row.Context, string(row.AnswerA), string(row.AnswerB), string(row.AnswerC))
		if row.Correct != "" {
			return keyed(item, row.Correct, letters)
		}
		return keyed(item, row.Label, fromOne)
	})
	if err != nil {
		return nil, errOtherFormat
	}
	labelled, err := r.readLabels(items, fromOne)
	if err == nil && !labelled && !r.isSplit(items, 33410, 1954, 2224) {
		return nil, errOtherFormat
	}
	return &dataset.Set{Benchmark: SocialIQA, Items: items}, err
}

// readWinoGrande takes qID or, as Hugging Face drops that, a split's size as the
// set's mark.
func readWinoGrande(r rows) (*dataset.Set, error) {
	type row struct {
		Sentence                      string
		QID, Option1, Option2, Answer cell
	}
	items, err := collect(r, func(row row) (dataset.Item, error) {
		item := newItem(row.QID, row.Sentence, "", string(row.Option1), string(row.Option2))
		if !strings.Contains(row.Sentence, "_") {
			return item, errors.New("sentence: has no _ to fill")
		}
		return keyed(item, row.Answer, fromOne)
	})
	marked := len(items) > 0 && isWinoGrandeID(items[0].Record.ID)
	if !marked && (err != nil || !r.isSplit(items, 160, 640, 2558, 9248, 10234, 40398, 1267, 1767)) {
		return nil, errOtherFormat
	}
	if err == nil {
		_, err = r.readLabels(items, fromOne)
	}
	return &dataset.Set{Benchmark: WinoGrande, Items: items}, err
}

// isWinoGrandeID reports whether an id starts with one of Mechanical Turk's.
func isWinoGrandeID(id string) bool {
	task, _, _ := strings.Cut(id, "-")
	return len(task) == 30 && madeOf(task, digits+"ABCDEFGHIJKLMNOPQRSTUVWXYZ")
}

// isSplit reports whether the items came from the catalogue, or are as many as
// one of the published splits has.
func (s *source) isSplit(items []dataset.Item, sizes ...int) bool {
	return s.published || slices.Contains(sizes, len(items))
}
