package eval

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/lory-qa/lory/internal/dataset"
)

// renameLabels returns the items with their options renamed. Options that get
// one name become one option.
func renameLabels(items []dataset.Item, names map[string]string) ([]dataset.Item, error) {
	if len(names) == 0 {
		return items, nil
	}
	labels := sharedOptions(items)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if labels == nil {
			return nil, fmt.Errorf("cannot rename the label %q, as the items do not share one list of labels", name)
		}
		if !slices.Contains(labels, name) {
			return nil, fmt.Errorf("cannot rename the label %q, as the data's labels are %q", name, labels)
		}
	}
	var renamed []string
	moved := make([]int, len(labels))
	for i, label := range labels {
		if name, ok := names[label]; ok {
			label = name
		}
		if !slices.Contains(renamed, label) {
			renamed = append(renamed, label)
		}
		moved[i] = slices.Index(renamed, label)
	}
	items = slices.Clone(items)
	for i := range items {
		it := &items[i]
		it.Record.Options = renamed
		if it.Key != nil {
			it.Key = new(moved[*it.Key])
			it.Record.Answer, it.Answers = renamed[*it.Key], []string{renamed[*it.Key]}
		}
	}
	return items, nil
}

// sharedOptions returns the items' options, if all have the same.
func sharedOptions(items []dataset.Item) []string {
	if len(items) == 0 || slices.ContainsFunc(items, func(it dataset.Item) bool {
		return !slices.Equal(it.Record.Options, items[0].Record.Options)
	}) {
		return nil
	}
	return items[0].Record.Options
}

// findLabels takes options that all of a set's items choose among for labels.
func (t *Task) findLabels(items []dataset.Item) {
	repeated := len(items) > 1 || items[0].Record.Classify != nil
	if repeated && t.count(item.chooses) == len(t.items) {
		t.labels = sharedOptions(items)
	}
	isWord := func(label string) bool { return strings.ContainsFunc(label, unicode.IsLetter) }
	if t.labels != nil && items[0].Record.Classify != nil && !slices.ContainsFunc(t.labels, isWord) {
		t.notef("The labels are not words, so they mean nothing to a model that was not trained on them; --label names them.")
	}
}

// fitLabels holds the task's labels against a trained model's own. It notes those
// that the model is kept from giving, and fails if the task has others: pairing
// those is left to the user.
func (t *Task) fitLabels(own []string) error {
	if t.labels == nil || len(own) == 0 {
		return nil
	}
	if len(without(t.labels, own)) > 0 {
		return fmt.Errorf("the data's labels are %q, and the model's %q; say which is which, with --label DATA=MODEL for each", t.labels, own)
	}
	if unused := without(own, t.labels); len(unused) > 0 {
		t.notef("The model chose among the data's labels only, which is easier than with its others too: %q.", unused)
	}
	return nil
}

func without(labels, others []string) []string {
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return strings.EqualFold(label, other) })
	})
}
