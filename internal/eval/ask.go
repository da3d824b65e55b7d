package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/lory-qa/lory/qa"
)

// A Model yields one result for each record, in order, as [lory.Model] does.
type Model interface {
	AskAll(ctx context.Context, records iter.Seq[qa.Record]) iter.Seq2[qa.Record, error]
}

// Predictions holds the answered record for each of a task's items, in order.
// An item that has none is nil.
type Predictions []*qa.Record

// Check fails if model can answer none of the items. It stops at the first that
// succeeds, and a model refuses what it cannot do at once, so it is quick. The
// labels are those that the model was trained to give, if any.
func (t *Task) Check(ctx context.Context, model Model, labels []string) error {
	misfit := t.fitLabels(labels) // no fault in itself, as an NLI model takes any labels
	var first error
	for _, it := range t.items {
		for _, err := range model.AskAll(ctx, slices.Values([]qa.Record{it.request})) {
			if err == nil || ctx.Err() != nil {
				return ctx.Err()
			}
			first = cmp.Or(first, err)
		}
	}
	return fmt.Errorf("the model can answer none of the items: item %q: %w", t.items[0].Record.ID, errors.Join(first, misfit))
}

// Ask has model answer every item, and tells progress how many are done. An item
// that fails gets a prediction with an error, and does not stop the others.
func (t *Task) Ask(ctx context.Context, model Model, progress func(done int)) (Predictions, error) {
	requests := make([]qa.Record, len(t.items))
	for i, it := range t.items {
		requests[i] = it.request
	}
	var predictions Predictions
	for result, err := range model.AskAll(ctx, slices.Values(requests)) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			result.Error = err.Error()
		}
		predictions = append(predictions, &result)
		progress(len(predictions))
	}
	return predictions, nil
}
