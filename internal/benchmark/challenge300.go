package benchmark

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lory-qa/lory/internal/dataset"
)

// outputsFile has models' answers to Challenge300, each in a column named after
// the model, and for some models a column "credit-MODEL" of grades from 0 to 1.
const outputsFile = "challenge300-outputs.tsv"

// readChallenge300 reads the questions, or the outputs file, which repeats them.
func readChallenge300(r rows) (*dataset.Set, error) {
	items, err := readProbes(r)
	if err != nil {
		return nil, err
	}
	set := &dataset.Set{Benchmark: Challenge300, Items: items}
	if !slices.ContainsFunc(items, answered) {
		file, err := r.beside(outputsFile)
		if errors.Is(err, fs.ErrNotExist) {
			r.note("Challenge300 has no gold answers. Put %s beside it to score against the answers that its authors credited.", outputsFile)
			return set, nil
		} else if err != nil {
			return nil, err
		}
		if err := addCredited(items, file.rows(r.format)); err != nil {
			return nil, err
		}
	}
	unanswered := len(slices.DeleteFunc(slices.Clone(items), answered))
	r.note("Challenge300 has no gold answers, so scores are a proxy: they compare with the models' answers that its authors "+
		"gave full credit, and miss right answers in other words. Questions with no such answer: %d.", unanswered)
	return set, nil
}

func readProbes(r rows) ([]dataset.Item, error) {
	return collect(r, func(written map[string]cell) (dataset.Item, error) {
		row := map[string]string{}
		for column, value := range written {
			row[strings.ToLower(column)] = string(value)
		}
		item := newItem(cell(row["id"]), row["question"], "")
		if !strings.HasPrefix(row["id"], Challenge300+"-") {
			return item, errOtherFormat
		}
		item.Category = row["category"]
		for _, column := range slices.Sorted(maps.Keys(row)) {
			model, graded := strings.CutPrefix(column, "credit-")
			if !graded {
				continue
			}
			if credit, err := strconv.ParseFloat(row[column], 64); err != nil {
				return item, fmt.Errorf("%s: %q is not a number", column, row[column])
			} else if credit == 1 {
				addAnswers(&item, row[model])
			}
		}
		return item, nil
	})
}

func addCredited(items []dataset.Item, outputs rows) error {
	graded, err := readProbes(outputs)
	if errors.Is(err, errOtherFormat) {
		return fmt.Errorf("%s does not have Challenge300's ids", outputs.path)
	}
	answers := map[string][]string{}
	for _, item := range graded {
		answers[item.Record.ID] = item.Answers
	}
	for i := range items {
		addAnswers(&items[i], answers[items[i].Record.ID]...)
	}
	return err
}
