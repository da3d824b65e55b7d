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
	choices := spread(readData(b, "arc/ARC-Easy-Train.jsonl.gz"), 128)
	passages := spread(readData(b, "squad/train-v1.1.slice.json.gz"), 48)
	write := func(r *qa.Record) { r.Want = []qa.Slot{qa.Question} }

	for _, workload := range []struct {
		name, model string
		records     []qa.Record
	}{
		{"open", lory.DefaultModel, edited(choices, func(r *qa.Record) { r.Options = nil })},
		{"choice", lory.DefaultModel, choices},
		{"read", lory.DefaultModel, passages},
		{"write", lory.DefaultModel, edited(passages, write)},
		{"beam", lory.DefaultModel, edited(passages, func(r *qa.Record) { write(r); r.Generation.NumBeams = 4 })},
		{"span", "deepset/roberta-base-squad2", passages},
		{"cloze", "FacebookAI/roberta-base", spread(readData(b, "winogrande/train_l.jsonl.gz"), 16)},
	} {
		run := func(mode string, ask func(testing.TB, *lory.Model, []qa.Record) []qa.Record) {
			b.Run(workload.name+"/"+mode, func(b *testing.B) {
				m := openModel(b, workload.model, lory.Options{})
				ask(b, m, workload.records[:1])
				for b.Loop() {
					ask(b, m, workload.records)
				}
				b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*len(workload.records)), "ms/record")
			})
		}
		run("single", askEach)
		run("batch", askAll)
	}
}
