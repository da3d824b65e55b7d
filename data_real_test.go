//go:build realmodels

package lory_test

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lory-qa/lory/qa"
)

func init() {
	skipped = ""
}

// realModels has both versions of T5, and the default model.
var realModels = []string{"google-t5/t5-small", "google/flan-t5-small", "google/flan-t5-base"}

// readData reads files of the folder of public data sets.
func readData(tb testing.TB, read func(path string) ([]qa.Record, error), names ...string) []qa.Record {
	tb.Helper()
	var records []qa.Record
	for _, name := range names {
		more, err := read(filepath.Join(cmp.Or(os.Getenv("LORY_DATA"), "../shared/data"), name))
		if err != nil {
			tb.Fatal(err)
		}
		records = append(records, more...)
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
