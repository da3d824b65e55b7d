package lory

import (
	"cmp"
	"context"

	"github.com/lory-qa/lory/qa"
)

// Classify gives text the label that fits it best, as the result's Answer, or with
// [qa.Classification.MultiLabel] all that apply, as its Labels. how may be nil.
//
// An NLI or text-to-text model takes any labels. A model that was trained on its
// own takes some of those, or none for all of them.
//
// It is [Model.Ask] with text as the context and labels as the options. Give such
// records to [Model.AskAll] to classify many texts in batches.
func (m *Model) Classify(ctx context.Context, text string, labels []string, how *qa.Classification) (qa.Record, error) {
	return m.Ask(ctx, qa.Record{
		Values:   qa.Values{Context: text, Options: labels},
		Classify: cmp.Or(how, new(qa.Classification)),
	})
}
