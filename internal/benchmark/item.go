package benchmark

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/qa"
)

// The labels that keys give to options.
var (
	letters  = []cell{"A", "B", "C", "D"}
	fromZero = []cell{"0", "1"}
	fromOne  = []cell{"1", "2", "3"}
)

// newItem returns an item with no key.
func newItem(id cell, question, context string, options ...string) dataset.Item {
	values := qa.Values{Question: question, Context: context}
	for _, option := range options {
		values.Options = append(values.Options, strings.TrimSpace(option))
	}
	return dataset.Item{Record: qa.Record{ID: string(id), Values: values}}
}

// setKey marks the option whose label is key. Test splits hide their keys as ""
// or, on Hugging Face, as -1.
func setKey(item *dataset.Item, key cell, labels []cell) error {
	if key == "" || key == "-1" {
		return nil
	}
	labels = labels[:min(len(labels), len(item.Record.Options))]
	index := slices.Index(labels, key)
	if index < 0 {
		return fmt.Errorf("the key %q is not among the options' labels, %q", key, labels)
	}
	item.Key = &index
	addAnswers(item, item.Record.Options[index])
	return nil
}

// keyed is [setKey] for an item on its way out of a conversion.
func keyed(item dataset.Item, key cell, labels []cell) (dataset.Item, error) {
	err := setKey(&item, key, labels)
	return item, err
}

// addAnswers adds texts that are right. The first is the record's answer.
func addAnswers(item *dataset.Item, texts ...string) {
	for _, text := range texts {
		if strings.TrimSpace(text) != "" && !slices.Contains(item.Answers, text) {
			item.Answers = append(item.Answers, text)
			item.Record.Answer = item.Answers[0]
		}
	}
}

func answered(item dataset.Item) bool { return len(item.Answers) > 0 }

// carry keeps a field that fills no slot.
func carry(item *dataset.Item, field, text string) {
	if text == "" {
		return
	}
	if item.Record.Extra == nil {
		item.Record.Extra = map[string]json.RawMessage{}
	}
	item.Record.Extra[field], _ = json.Marshal(text) // a string always can be
}

// mostly reports whether nine items in ten pass a test. Published sets have a
// few odd ones.
func mostly(items []dataset.Item, passes func(qa.Record) bool) bool {
	count := 0
	for _, item := range items {
		if passes(item.Record) {
			count++
		}
	}
	return count*10 >= len(items)*9
}

// readLabels gives items that have no keys those of the file that AI2 publishes
// beside the data, and reports whether it is there.
func (s *source) readLabels(items []dataset.Item, labels []cell) (found bool, err error) {
	if slices.ContainsFunc(items, answered) {
		return false, nil
	}
	return s.readKeys(s.stem()+"-labels.lst", items, labels)
}

// readKeys reads the keys of all items, in order, from a file beside the source.
func (s *source) readKeys(name string, items []dataset.Item, labels []cell) (found bool, err error) {
	file, err := s.beside(name)
	if errors.Is(err, fs.ErrNotExist) {
		if !s.published {
			s.note("There are no keys: they would be in %s, beside the data.", name)
		}
		return false, nil
	} else if err != nil {
		return false, err
	}
	lines, err := file.lines()
	if err != nil {
		return false, err
	}
	count := 0
	for _, line := range lines {
		for key := range strings.FieldsSeq(line.text) {
			if count++; count > len(items) {
				continue
			}
			if err := setKey(&items[count-1], cell(key), labels); err != nil {
				return false, file.at(line.number, err)
			}
		}
	}
	if count != len(items) {
		return false, fmt.Errorf("%s has %d keys, but %s has %d questions", file.path, count, s.path, len(items))
	}
	s.note("The keys are from %s.", filepath.Base(file.path))
	return true, nil
}
