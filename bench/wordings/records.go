package main

import (
	"context"
	"slices"

	"github.com/lory-qa/lory/internal/benchmark"
	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/qa"
)

// readRecords reads a data set's slots. Choices are graded by their text here,
// so an option that a question repeats is kept once.
func readRecords(ctx context.Context, path string) ([]qa.Record, error) {
	set, err := benchmark.Load(ctx, path, dataset.Layout{}, nil)
	if err != nil {
		return nil, err
	}
	records := make([]qa.Record, len(set.Items))
	for i, item := range set.Items {
		record := qa.Record{ID: item.Record.ID, Values: item.Record.Values}
		record.Options = nil
		for _, option := range item.Record.Options {
			if !slices.Contains(record.Options, option) {
				record.Options = append(record.Options, option)
			}
		}
		records[i] = record
	}
	return records, nil
}
