//go:build realmodels

package lory_test

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lory-qa/lory/internal/benchmark"
	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/qa"
)

func init() {
	skipped = ""
}

// realModels has both versions of T5, and the default model.
var realModels = []string{"google-t5/t5-small", "google/flan-t5-small", "google/flan-t5-base"}

// readData reads files of the folder of public data sets. An option that a
// question repeats is kept once, as it was for the stored outputs.
func readData(tb testing.TB, names ...string) []qa.Record {
	tb.Helper()
	var records []qa.Record
	for _, name := range names {
		path := filepath.Join(cmp.Or(os.Getenv("LORY_DATA"), "../shared/data"), name)
		set, err := benchmark.Load(tb.Context(), path, dataset.Layout{}, nil)
		if err != nil {
			tb.Fatal(err)
		}
		for _, item := range set.Items {
			record := qa.Record{ID: item.Record.ID, Values: item.Record.Values}
			record.Options = nil
			for _, option := range item.Record.Options {
				if !slices.Contains(record.Options, option) {
					record.Options = append(record.Options, option)
				}
			}
			records = append(records, record)
		}
	}
	return records
}

// spread returns n records from all over a data set.
func spread(records []qa.Record, n int) []qa.Record {
	sample := make([]qa.Record, n)
	for i := range sample {
		sample[i] = records[i*len(records)/n]
	}
	return sample
}

func edited(records []qa.Record, edit func(*qa.Record)) []qa.Record {
	records = slices.Clone(records)
	for i := range records {
		edit(&records[i])
	}
	return records
}
