package eval

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/lory-qa/lory/qa"
)

// scoringNotes say what the scores and intervals leave out.
func (t *Task) scoringNotes(columns map[string]column) []string {
	var notes []string
	for _, slot := range qa.Slots() {
		if n := t.count(func(it item) bool { return it.wants(slot) && t.markSlot(it, slot, &qa.Record{}) == nil }); n > 0 {
			notes = append(notes, fmt.Sprintf("The %s is not scored where the data has none: %d of %d items.", slot, n, len(t.items)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		if sample := t.byPassage(columns[name]); len(sample) < min(minPassages, sample.Count()) {
			return append(notes, fmt.Sprintf("With fewer than %d passages, the intervals hold only for more questions on the same ones.", minPassages))
		}
	}
	return notes
}

func (ps Predictions) faults() (failed, missing int) {
	for _, p := range ps {
		if p == nil {
			missing++
		} else if p.Error != "" {
			failed++
		}
	}
	return failed, missing
}

// faultNotes count the predictions that are wrong for want of a usable answer,
// and give an example of each kind.
func (t *Task) faultNotes(predictions Predictions) []string {
	var notes []string
	note := func(kind string, is func(item, *qa.Record) bool, detail func(*qa.Record) string) {
		count, example := 0, ""
		for i, it := range t.items {
			if is(it, predictions[i]) {
				count++
				example = cmp.Or(example, fmt.Sprintf("%.60q%s", it.Record.ID, detail(predictions[i])))
			}
		}
		if count > 0 {
			notes = append(notes, fmt.Sprintf("%s, and counted as wrong: %d of %d items. The first is %s.", kind, count, len(t.items), example))
		}
	}
	note("Failed",
		func(_ item, p *qa.Record) bool { return p != nil && p.Error != "" },
		func(p *qa.Record) string { return ": " + p.Error })
	note("Missing",
		func(_ item, p *qa.Record) bool { return p == nil },
		func(*qa.Record) string { return ". Predictions for a sample need the same limit and seed" })
	note("Not one of the options",
		func(it item, p *qa.Record) bool {
			return it.chooses() && answered(p) && !p.NoAnswer && it.choice(p) < 0
		},
		func(p *qa.Record) string { return fmt.Sprintf(": %.60q", p.Answer) })
	return notes
}
