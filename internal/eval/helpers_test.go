package eval_test

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/internal/eval"
	_ "github.com/lory-qa/lory/internal/seeded"
	"github.com/lory-qa/lory/qa"
)

// A fake answers with its function, and keeps the records that it was asked.
type fake struct {
	answer func(*qa.Record) error
	asked  []qa.Record
}

func (f *fake) AskAll(_ context.Context, records iter.Seq[qa.Record]) iter.Seq2[qa.Record, error] {
	return func(yield func(qa.Record, error) bool) {
		for record := range records {
			record, err := record.Prepare()
			if f.asked = append(f.asked, record); err == nil && f.answer != nil {
				err = f.answer(&record)
			}
			if err != nil {
				record.Error = err.Error()
			}
			if !yield(record, err) {
				return
			}
		}
	}
}

func choice(question string, key int, options ...string) dataset.Item {
	return dataset.Item{
		Record: qa.Record{Values: qa.Values{Question: question, Options: options, Answer: options[key]}},
		Key:    &key, Answers: []string{options[key]},
	}
}

// reading is unanswerable without answers.
func reading(context string, answers ...string) dataset.Item {
	it := dataset.Item{
		Record:  qa.Record{Values: qa.Values{Question: "What?", Context: context}},
		Answers: answers, Unanswerable: len(answers) == 0,
	}
	if len(answers) > 0 {
		it.Record.Answer = answers[0]
	}
	return it
}

func labelled(key int, labels ...string) dataset.Item {
	it := choice("", key, labels...)
	it.Record.Context, it.Record.Classify = "A text.", &qa.Classification{}
	return it
}

// setOf numbers the items from 1.
func setOf(benchmark string, items ...dataset.Item) *dataset.Set {
	items = slices.Clone(items)
	for i := range items {
		items[i].Record.ID = strconv.Itoa(i + 1)
	}
	return &dataset.Set{Benchmark: benchmark, Items: items}
}

func newTask(t *testing.T, set *dataset.Set, options eval.Options) *eval.Task {
	t.Helper()
	task, err := eval.NewTask(set, options)
	if err != nil {
		t.Fatal(err)
	}
	return task
}

func angle(t *testing.T, text string) eval.Options {
	t.Helper()
	angle, err := qa.ParseAngle(text)
	if err != nil {
		t.Fatal(err)
	}
	return eval.Options{Angle: angle}
}

func ask(t *testing.T, task *eval.Task, model eval.Model) eval.Predictions {
	t.Helper()
	predictions, err := task.Ask(t.Context(), model, func(int) {})
	if err != nil {
		t.Fatal(err)
	}
	return predictions
}

// requests returns what a model is asked.
func requests(t *testing.T, task *eval.Task) []qa.Record {
	t.Helper()
	model := &fake{}
	ask(t, task, model)
	return model.asked
}

func read(t *testing.T, task *eval.Task, file string) eval.Predictions {
	t.Helper()
	predictions, err := task.Read("run", strings.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return predictions
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func notes(t *testing.T, report *eval.Report, want string) {
	t.Helper()
	if !strings.Contains(strings.Join(report.Notes, "\n"), want) {
		t.Errorf("got notes %q, want one with %q", report.Notes, want)
	}
}
