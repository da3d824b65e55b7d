package lory_test

import (
	"cmp"
	"flag"
	"os"
	"slices"
	"testing"

	"github.com/lory-qa/lory"
	"github.com/lory-qa/lory/qa"
)

// skipped matches the tests that need the network. The examples do, as they load
// the default model; they run under the build tag realmodels.
var skipped = "^Example"

// TestMain keeps the tests' packed weights out of the user's cache.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "lory-test")
	if err := cmp.Or(err, os.Setenv("LORY_CACHE", dir), flag.Set("test.skip", skipped)); err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

func openModel(tb testing.TB, name string, opts lory.Options) *lory.Model {
	tb.Helper()
	m, err := lory.Open(tb.Context(), name, &opts)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := m.Close(); err != nil {
			tb.Error(err)
		}
	})
	return m
}

// askEach answers records one at a time.
func askEach(tb testing.TB, m *lory.Model, records []qa.Record) []qa.Record {
	tb.Helper()
	var results []qa.Record
	for _, record := range records {
		result, err := m.Ask(tb.Context(), record)
		if err != nil {
			tb.Fatalf("record %q: %v", record.ID, err)
		}
		results = append(results, result)
	}
	return results
}

// askAll answers records in batches.
func askAll(tb testing.TB, m *lory.Model, records []qa.Record) []qa.Record {
	tb.Helper()
	var results []qa.Record
	for result, err := range m.AskAll(tb.Context(), slices.Values(records)) {
		if err != nil {
			tb.Fatalf("record %q: %v", result.ID, err)
		}
		results = append(results, result)
	}
	return results
}
