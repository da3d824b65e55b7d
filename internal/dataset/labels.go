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

// A labelSurvey gathers the labels of a column of labelled texts.
type labelSurvey struct {
	rows      int
	uses      map[string]int    // of each spelling
	spellings map[string]string // the commonest of each folded label

	labels []string       // all of them, once settled
	places map[string]int // in labels, of each folded label
}

func (s *labelSurvey) add(d *draft) {
	if s.rows++; s.uses == nil {
		s.uses, s.spellings = make(map[string]int), make(map[string]string)
	}
	for _, key := range d.keys {
		spelling, label := strings.TrimSpace(key), foldLabel(key)
		if s.uses[spelling]++; s.uses[spelling] > s.uses[s.spellings[label]] {
			s.spellings[label] = spelling
		}
	}
}

// settle lists the classes that the file declares, then others that its rows use.
func (s *labelSurvey) settle(classes []string) error {
	const fewTexts = 20 // so few may each have a class of their own
	for _, class := range classes {
		delete(s.spellings, foldLabel(class))
	}
	s.labels = slices.Concat(classes, slices.SortedFunc(maps.Values(s.spellings), compareLabels))
	switch {
	case len(s.labels) > qa.MaxOptions:
		return fmt.Errorf("%d different labels are over the limit of %d; if these are answers, give a question column too", len(s.labels), qa.MaxOptions)
	case s.rows > fewTexts && 10*len(s.spellings) > 9*s.rows:
		return fmt.Errorf("%d texts have %d different labels, so these are not classes; if they are answers, give a question column too", s.rows, len(s.spellings))
	}
	s.places = make(map[string]int, len(s.labels))
	for i, label := range s.labels {
		s.places[foldLabel(label)] = i
	}
	return nil
}

// classify makes a labelled text a classification among all the labels.
func (s *labelSurvey) classify(d *draft) {
	d.Record.Options = s.labels
	d.Record.Classify = cmp.Or(d.Record.Classify, &qa.Classification{})
	if len(d.keys) > 0 {
		d.choice = new(s.places[foldLabel(d.keys[0])])
		d.Record.Answer = s.labels[*d.choice]
		d.keys = []string{d.Record.Answer}
	}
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
