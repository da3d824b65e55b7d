package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/lory-qa/lory/qa"
)

// settleLabels makes each labelled text a classification among all the labels:
// the classes that the file declares, and those that its rows use. It returns a
// note that lists them.
func settleLabels(drafts []*draft, classes []string) (note string, err error) {
	spellings := commonestSpellings(drafts)
	for _, class := range classes {
		delete(spellings, foldLabel(class))
	}
	labels := slices.Concat(classes, slices.SortedFunc(maps.Values(spellings), compareLabels))
	if len(labels) > qa.MaxOptions {
		return "", fmt.Errorf("%d different labels are over the limit of %d; if these are answers, give a question column too", len(labels), qa.MaxOptions)
	}
	places := make(map[string]int, len(labels))
	for i, label := range labels {
		places[foldLabel(label)] = i
	}
	for _, d := range drafts {
		d.Record.Options = labels
		d.Record.Classify = cmp.Or(d.Record.Classify, &qa.Classification{})
		if len(d.keys) > 0 {
			d.choice = new(places[foldLabel(d.keys[0])])
			d.Record.Answer = labels[*d.choice]
			d.keys = []string{d.Record.Answer}
		}
	}
	return "there is no question, so each text is classified as one of " + quoted(labels), nil
}

// commonestSpellings maps each folded label to how it is most often written.
func commonestSpellings(drafts []*draft) map[string]string {
	spellings, uses := make(map[string]string), make(map[string]int)
	for _, d := range drafts {
		for _, key := range d.keys {
			spelling, label := strings.TrimSpace(key), foldLabel(key)
			if uses[spelling]++; uses[spelling] > uses[spellings[label]] {
				spellings[label] = spelling
			}
		}
	}
	return spellings
}

// foldLabel forgives more than fold, as a slip would otherwise add a class.
func foldLabel(label string) string {
	return strings.TrimSuffix(fold(norm.NFKC.String(label)), ".")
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
