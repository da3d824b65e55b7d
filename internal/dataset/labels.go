package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lory-qa/lory/qa"
)

// settleLabels makes each labelled text a classification among all the labels:
// the classes that the file declares, and those that its rows use. It returns a
// note that lists them.
func settleLabels(drafts []*draft, classes []string) (note string, err error) {
	spellings := make(map[string]string) // the first of each label
	for _, d := range drafts {
		for _, key := range d.keys {
			spellings[fold(key)] = cmp.Or(spellings[fold(key)], strings.TrimSpace(key))
		}
	}
	for _, class := range classes {
		delete(spellings, fold(class))
	}
	labels := slices.Concat(classes, slices.SortedFunc(maps.Values(spellings), compareLabels))
	if len(labels) > qa.MaxOptions {
		return "", fmt.Errorf("%d different labels are over the limit of %d; if these are answers, give a question column too", len(labels), qa.MaxOptions)
	}
	places := make(map[string]int, len(labels))
	for i, label := range labels {
		places[fold(label)] = i
	}
	for _, d := range drafts {
		d.Record.Options = labels
		d.Record.Classify = cmp.Or(d.Record.Classify, &qa.Classification{})
		if len(d.keys) > 0 {
			d.choice = new(places[fold(d.keys[0])])
			d.Record.Answer = labels[*d.choice]
			d.keys = []string{d.Record.Answer}
		}
	}
	return "there is no question, so each text is classified as one of " + quoted(labels), nil
}

// compareLabels puts whole numbers first, in their order, and then words.
func compareLabels(a, b string) int {
	x, xErr := strconv.Atoi(a)
	y, yErr := strconv.Atoi(b)
	switch {
	case xErr == nil && yErr == nil:
		return cmp.Or(cmp.Compare(x, y), strings.Compare(a, b))
	case xErr == nil:
		return -1
	case yErr == nil:
		return 1
	}
	return strings.Compare(strings.ToLower(a), strings.ToLower(b))
}
