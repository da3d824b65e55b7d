//go:build realmodels

package lory_test

import (
	"testing"

	"github.com/lory-qa/lory"
	"github.com/lory-qa/lory/qa"
)

// BenchmarkWorkloads is for profiling and tuning. It draws on training splits,
// so that the comparison in bench/ runs on inputs that nothing was tuned to.
func BenchmarkWorkloads(b *testing.B) {
	m := openModel(b, lory.DefaultModel, lory.Options{})
	choices := spread(readData(b, "arc/ARC-Easy-Train.jsonl.gz"), 128)
	passages := spread(readData(b, "squad/train-v1.1.slice.json.gz"), 48)
	write := func(r *qa.Record) { r.Want = []qa.Slot{qa.Question} }

	for _, workload := range []struct {
		name    string
		records []qa.Record
	}{
		{"open", edited(choices, func(r *qa.Record) { r.Options = nil })},
		{"choice", choices},
		{"read", passages},
		{"write", edited(passages, write)},
		{"beam", edited(passages, func(r *qa.Record) { write(r); r.Generation.NumBeams = 4 })},
	} {
		run := func(mode string, ask func(*testing.B)) {
			b.Run(workload.name+"/"+mode, func(b *testing.B) {
				for b.Loop() {
					ask(b)
				}
				b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*len(workload.records)), "ms/record")
			})
		}
		run("single", func(b *testing.B) { b.Helper(); askEach(b, m, workload.records) })
		run("batch", func(b *testing.B) { b.Helper(); askAll(b, m, workload.records) })
	}
}
