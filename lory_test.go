package lory_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lory-qa/lory"
	"github.com/lory-qa/lory/qa"
)

// These models have random weights, so what they write is gibberish.
const tinyFlan, tinyMacaw = "testdata/models/flan", "testdata/models/macaw"

var anyRecord = rapid.Custom(func(t *rapid.T) qa.Record {
	text := func(name string, most int) string {
		word := rapid.SampledFrom(strings.Fields("owls hunt at night when the sun is down and mice come out"))
		return strings.Join(rapid.SliceOfN(word, 1, most).Draw(t, name), " ")
	}
	r := qa.Record{Values: qa.Values{Question: text("question", 9) + "?"}, Generation: qa.Generation{MaxLength: 24}}
	switch rapid.IntRange(0, 5).Draw(t, "kind") {
	case 0:
		r.Options = []string{"ice", "water that has frozen solid", text("option", 5)}
	case 1:
		r.Context = strings.Repeat(text("context", 30)+". ", rapid.IntRange(1, 20).Draw(t, "repeats"))
	case 2:
		r.Generation.NumBeams, r.Generation.NumReturnSequences = 3, 2
	case 3:
		r.Generation.DoSample, r.Generation.Seed = true, rapid.Uint64().Draw(t, "seed")
	case 4:
		r.Want = []qa.Slot{qa.Explanation, qa.Answer}
	}
	return r
})

func TestResultsAreTheSameAloneAndBatched(t *testing.T) {
	records := rapid.SliceOfN(anyRecord, 60, 60).Example(1)
	for _, name := range []string{tinyFlan, tinyMacaw} {
		for _, precision := range []lory.Precision{lory.Fast, lory.Exact} {
			alone := askEach(t, openModel(t, name, lory.Options{Precision: precision, Threads: 1}), records)
			batched := askAll(t, openModel(t, name, lory.Options{Precision: precision}), records)
			if !reflect.DeepEqual(batched, alone) {
				t.Errorf("%s, %s: results differ in a batch", name, precision)
			}
		}
	}
}

func question(text string) qa.Record {
	return qa.Record{ID: text, Values: qa.Values{Question: text, Options: []string{"yes", "no"}}}
}

func TestABadRecordFailsAlone(t *testing.T) {
	m := openModel(t, tinyFlan, lory.Options{})
	records := []qa.Record{question("one?"), question(""), question(strings.Repeat("long ", 600)), question("two?")}
	var failed []bool
	for result, err := range m.AskAll(t.Context(), slices.Values(records)) {
		if result.ID != records[len(failed)].ID || (result.Choice == nil) != (err != nil) {
			t.Errorf("record %d: %+v, %v", len(failed), result, err)
		}
		if err != nil && (result.Error != err.Error() || !strings.Contains(result.Error, "question")) {
			t.Errorf("record %d: error %q does not name the field", len(failed), result.Error)
		}
		failed = append(failed, err != nil)
	}
	if !slices.Equal(failed, []bool{false, true, true, false}) {
		t.Errorf("failures: %v", failed)
	}
}

func endless(yield func(qa.Record) bool) {
	for i := 0; yield(question(fmt.Sprint(i))); i++ {
		continue
	}
}

func TestAskAllStopsWithItsContext(t *testing.T) {
	m := openModel(t, tinyFlan, lory.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var errs []error
	for _, err := range m.AskAll(ctx, endless) {
		errs = append(errs, err)
		cancel()
	}
	if len(errs) != 2 || errs[0] != nil || !errors.Is(errs[1], context.Canceled) {
		t.Errorf("got %v", errs)
	}
}

func TestAskAllAnswersWithoutWaitingForMore(t *testing.T) {
	m := openModel(t, tinyFlan, lory.Options{})
	answered := make(chan struct{})
	conversation := func(yield func(qa.Record) bool) {
		for _, text := range []string{"one?", "two?"} {
			yield(question(text))
			<-answered
		}
	}
	var ids []string
	for result, err := range m.AskAll(t.Context(), conversation) {
		if err != nil {
			t.Error(err)
		}
		ids = append(ids, result.ID)
		answered <- struct{}{}
	}
	if !slices.Equal(ids, []string{"one?", "two?"}) {
		t.Errorf("got %v", ids)
	}
}

func TestStreamedTextAddsUpAndACutIsMarked(t *testing.T) {
	m := openModel(t, tinyFlan, lory.Options{})
	var streamed string
	record := qa.Record{Input: "owls hunt at night", Generation: qa.Generation{MinLength: 20, MaxLength: 20}}
	result, err := m.Stream(t.Context(), record, func(_ qa.Slot, text string) { streamed += text })
	if err != nil || streamed == "" || streamed != result.Output || result.Stop != qa.StopLimit {
		t.Errorf("streamed %q; result %+v, %v", streamed, result.Result, err)
	}
}

func TestAClosedModelRefuses(t *testing.T) {
	m := openModel(t, tinyFlan, lory.Options{})
	if err := m.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := m.Ask(t.Context(), question("still there?")); !errors.Is(err, lory.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestOptionsAreChecked(t *testing.T) {
	for want, opts := range map[string]lory.Options{"half": {Precision: "half"}, "threads": {Threads: -1}} {
		if _, err := lory.Open(t.Context(), tinyFlan, &opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}

func TestIDFollowsModelAndPrecision(t *testing.T) {
	id := func(name string, precision lory.Precision) string {
		return openModel(t, name, lory.Options{Precision: precision}).ID()
	}
	if base := id(tinyFlan, ""); base != id(tinyFlan, lory.Fast) || base == id(tinyFlan, lory.Exact) || base == id(tinyMacaw, "") {
		t.Error("IDs do not tell models apart")
	}
}
