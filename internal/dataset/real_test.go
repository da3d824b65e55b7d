//go:build realmodels

package dataset

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func readPublished(t *testing.T, name string) *Set {
	t.Helper()
	file, err := os.Open(filepath.Join(cmp.Or(os.Getenv("LORY_DATA"), "../../../shared/data"), name))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	set, err := ReadSet(name, file, Layout{})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// The counts below are those that pyarrow reads from the same files.
func TestFilesFromOtherWriters(t *testing.T) {
	for name, want := range map[string][]int{
		"parquet/arc-challenge-validation.parquet.gz": {64, 73, 78, 83, 1},
		"parquet/sst2-vi-validation.parquet.gz":       {428, 444},
	} {
		counts := make([]int, len(want))
		for _, key := range keysOf(t, readPublished(t, name)) {
			counts[key]++
		}
		if !slices.Equal(counts, want) {
			t.Errorf("%s: the keys number %v, want %v", name, counts, want)
		}
	}
	if n := len(readPublished(t, "sst/dev_fine_sent.csv.gz").Items); n != 1101 {
		t.Errorf("SST has %d items, want 1101", n)
	}
}
