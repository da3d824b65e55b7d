package eval

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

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

// noteFile says where a file's predictions and the task's items part ways.
func (t *Task) noteFile(name string, all []prediction, matched []*prediction) {
	known := make(map[string]bool, len(t.set.Items))
	for _, it := range t.set.Items {
		known[it.Record.ID] = true
	}
	if foreign := slices.DeleteFunc(slices.Clone(all), func(p prediction) bool { return known[p.ID] }); len(foreign) > 0 {
		t.notef("Passed over in %s, as the data has no such id: %d of %d predictions. The first is %.60q.", name, len(foreign), len(all), foreign[0].ID)
	}
	for i, p := range matched {
		if it := t.items[i]; p != nil && !slices.Equal(p.angle(it).Given, it.angle.Given) {
			t.notef("The model behind %s was shown other slots: it was asked item %.60q as %s, not %s.", name, p.ID, p.angle(it), it.angle)
			return
		}
	}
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

// withoutLine drops the "line N: " of an error in a file, where a reader of the
// report would take it for a line of the data.
func withoutLine(message string) string {
	if place, rest, ok := strings.Cut(message, ": "); ok && strings.TrimRight(place, "0123456789") == "line " {
		return rest
	}
	return message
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
		func(p *qa.Record) string { return ": " + withoutLine(p.Error) })
	note("Missing",
		func(_ item, p *qa.Record) bool { return p == nil },
		func(*qa.Record) string { return ". Predictions for a sample need the same limit and seed" })
	note("Not one of the options", item.strays,
		func(p *qa.Record) string { return fmt.Sprintf(": %.60q", p.Answer) })
	return notes
}
