// Package eval measures how well a model, or a file of predictions, answers a
// set of items.
//
// A [Task] is a set made ready to ask. [Task.Ask] gets [Predictions] from a
// model, and [Task.Read] from a file; [Task.Score] makes a [Report] of either.
package eval

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/lory-qa/lory/internal/benchmark"
	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/qa"
)

// Options say what to ask of a set. The zero value asks every item for its answer.
type Options struct {
	// Angle, if set, replaces each record's own. Items that lack a slot which it
	// gives are left out.
	Angle qa.Angle

	// Limit, if above 0, is the size of a sample. Seed decides which items are in
	// it, and what sampling draws for records without a seed of their own.
	Limit int
	Seed  uint64

	// Labels renames options, from the data's name to the model's.
	Labels map[string]string
}

// A Task is the items to ask, and what counts as right for each.
type Task struct {
	set    *dataset.Set
	items  []item
	labels []string
	notes  []string
}

// An item is one of a set's, as it is asked.
type item struct {
	dataset.Item
	request qa.Record // the given slots, and the data's values for the wanted ones
	angle   qa.Angle
}

func (it item) gives(slot qa.Slot) bool { return slices.Contains(it.angle.Given, slot) }
func (it item) wants(slot qa.Slot) bool { return slices.Contains(it.angle.Want, slot) }

// chooses reports whether the answer is to be one of the options.
func (it item) chooses() bool { return it.wants(qa.Answer) && it.gives(qa.Options) }

// NewTask picks the items of set to ask, and words each as a request.
func NewTask(set *dataset.Set, options Options) (*Task, error) {
	items, err := renameLabels(set.Items, options.Labels)
	if err != nil {
		return nil, err
	}
	if len(items) == 0 {
		return nil, errors.New("the data has no items")
	}
	t := &Task{set: set, notes: slices.Clone(set.Notes)}
	if items, err = t.withSlots(items, options.Angle); err != nil {
		return nil, err
	}
	allAnswerable := !slices.ContainsFunc(items, func(it dataset.Item) bool { return it.Unanswerable }) &&
		slices.ContainsFunc(items, func(it dataset.Item) bool { return len(it.Answers) > 0 })
	for _, source := range sample(items, options.Limit, options.Seed) {
		t.items = append(t.items, newItem(source, options, allAnswerable))
	}
	t.findLabels(items)
	t.noteHiddenSlots()
	return t, nil
}

func (t *Task) notef(format string, args ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

// withSlots returns the items that have every slot that angle gives.
func (t *Task) withSlots(items []dataset.Item, angle qa.Angle) ([]dataset.Item, error) {
	for _, slot := range angle.Given {
		before := len(items)
		items = slices.DeleteFunc(slices.Clone(items), func(it dataset.Item) bool { return !it.Record.Has(slot) })
		if len(items) == 0 {
			return nil, fmt.Errorf("the angle %s gives the %s, which no item has", angle, slot)
		}
		if len(items) < before {
			t.notef("Left out for having no %s to give: %d of %d items.", slot, before-len(items), before)
		}
	}
	return items, nil
}

// sample returns limit of the items, in their order. Each is drawn by its id, so
// a larger sample holds a smaller one, and the file's format and order make no
// difference.
func sample(items []dataset.Item, limit int, seed uint64) []dataset.Item {
	if limit <= 0 || limit >= len(items) {
		return items
	}
	lots, order := make([][sha256.Size]byte, len(items)), make([]int, len(items))
	for i, it := range items {
		lots[i], order[i] = sha256.Sum256(fmt.Appendf(nil, "%d %s", seed, it.Record.ID)), i
	}
	slices.SortFunc(order, func(a, b int) int { return bytes.Compare(lots[a][:], lots[b][:]) })
	slices.Sort(order[:limit])
	drawn := make([]dataset.Item, limit)
	for i := range drawn {
		drawn[i] = items[order[i]]
	}
	return drawn
}

func newItem(source dataset.Item, options Options, allAnswerable bool) item {
	request := source.Record
	if len(options.Angle.Want) > 0 {
		request.Given, request.Want = options.Angle.Given, options.Angle.Want
	}
	it := item{Item: source, angle: request.Angle()}
	if len(request.Given) == 0 { // an explanation gives the answer away
		it.angle.Given = slices.DeleteFunc(it.angle.Given, func(slot qa.Slot) bool { return slot == qa.Explanation })
	}
	for _, slot := range qa.Slots() {
		switch {
		case it.gives(slot) || it.wants(slot):
		case slot == qa.Options:
			request.Options = nil
		default:
			request.SetText(slot, "")
		}
	}
	if allAnswerable && it.wants(qa.Answer) && it.gives(qa.Context) && !it.chooses() {
		request.MustAnswer = true
	}
	if request.Generation.DoSample {
		request.Generation.Seed = cmp.Or(request.Generation.Seed, options.Seed)
	}
	if it.wants(qa.Answer) && !request.Has(qa.Options) && (len(it.Answers) > 1 || it.Unanswerable) {
		request.Extra = withAnswers(request.Extra, it.Answers)
	}
	it.request = request
	return it
}

// withAnswers adds the list of right answers to a record's other fields. Expected
// holds only one, and predictions must score the same when read back as data.
func withAnswers(extra map[string]json.RawMessage, answers []string) map[string]json.RawMessage {
	list, _ := json.Marshal(append([]string{}, answers...)) // texts always can be
	fields := map[string]json.RawMessage{"answers": list}
	maps.Copy(fields, extra)
	return fields
}

// noteHiddenSlots says where the model is asked less than the data holds.
func (t *Task) noteHiddenSlots() {
	if t.count(func(it item) bool {
		return it.Record.Has(qa.Explanation) && !it.wants(qa.Explanation) && len(it.request.Given) == 0
	}) > 0 {
		t.notef("The angle hides the data's explanations from the model; one that gives E shows them.")
	}
	switch {
	case t.count(func(it item) bool { return it.wants(qa.Answer) && it.Key != nil && !it.request.Has(qa.Options) }) == 0:
	case t.set.Benchmark == benchmark.ARC:
		t.notef("ARC with its options removed is a stand-in for ARC-DA, not that set: " +
			"some questions need their options, and only the right option's wording counts.")
	default:
		t.notef("The options were removed, and only the right option's wording counts.")
	}
}

func (t *Task) count(holds func(item) bool) int {
	count := 0
	for _, it := range t.items {
		if holds(it) {
			count++
		}
	}
	return count
}

// Len returns the number of items.
func (t *Task) Len() int { return len(t.items) }

// angles lists the different angles of the items.
func (t *Task) angles() []string {
	seen := map[string]bool{}
	for _, it := range t.items {
		seen[it.angle.String()] = true
	}
	return slices.Sorted(maps.Keys(seen))
}
