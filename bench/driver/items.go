package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/lory-qa/lory/internal/benchmark"
	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/qa"
)

// maxTokens bounds every side's output. Rounding decides which engine falls into a
// loop on which item, and one loop to the default limit would outweigh all the rest.
const maxTokens = 32

const (
	startQuestion = "Which force pulls objects to the ground?"
	startContext  = "Friction slows objects, and gravity pulls them to the ground."
)

// An item is one piece of work: a record for Lory, and for a peer's T5 the texts
// that Lory makes of it.
type item struct {
	Record  qa.Record `json:"record"`
	Prompt  string    `json:"prompt,omitempty"`
	Targets []string  `json:"targets,omitempty"` // the replies to score, one for each option
}

// A workload says where its items come from.
type workload struct {
	item     func(qa.Record) item
	files    []string
	training []string  // files to tune the peers on
	fixed    qa.Values // the one item of a workload without files
	prompted bool
}

var xquad = []string{"xquad/xquad.en.json.gz"}

var workloads = map[string]workload{
	"open":       {prompted: true, item: answering, files: []string{"challenge300/challenge300-probes-v1.jsonl.gz"}},
	"choice":     {prompted: true, item: answering, files: []string{"arc/ARC-Easy-Dev.jsonl.gz", "arc/ARC-Challenge-Dev.jsonl.gz"}},
	"read":       {prompted: true, item: answering, files: xquad},
	"write":      {prompted: true, item: asking, files: xquad},
	"start":      {prompted: true, item: answering, fixed: qa.Values{Question: startQuestion}},
	"span":       {item: insisting, files: xquad, training: []string{"squad/train-v1.1.slice.json.gz"}},
	"span-start": {item: insisting, fixed: qa.Values{Question: startQuestion, Context: startContext}},
	"cloze":      {item: insisting, files: []string{"winogrande/dev.jsonl.gz"}, training: []string{"winogrande/train_l.jsonl.gz"}},
}

// writeItems writes a JSON object of a workload's items and its training items.
func writeItems(w io.Writer, name, model, data string) error {
	work, ok := workloads[name]
	if !ok {
		return fmt.Errorf("no workload is called %q", name)
	}
	// The peers' replies are taken as they stand, which suits no other dialect.
	if work.prompted && prompt.Detect(model, "", false) != prompt.Flan {
		return fmt.Errorf("%s: %s needs a Flan-T5 checkpoint", model, name)
	}
	items, itemsErr := work.read(data, work.files)
	training, trainingErr := work.read(data, work.training)
	if err := errors.Join(itemsErr, trainingErr); err != nil {
		return err
	}
	if work.files == nil {
		items = append(items, work.item(qa.Record{Values: work.fixed}))
	}
	return json.NewEncoder(w).Encode(map[string][]item{"items": items, "training": training})
}

// read makes items of the ids and slots in the data folder's files.
func (w workload) read(data string, files []string) ([]item, error) {
	items := []item{}
	for _, file := range files {
		set, err := benchmark.Load(context.Background(), filepath.Join(data, file), dataset.Layout{}, nil)
		if err != nil {
			return nil, err
		}
		for _, it := range set.Items {
			items = append(items, w.item(qa.Record{ID: it.Record.ID, Values: it.Record.Values}))
		}
	}
	return items, nil
}

func answering(record qa.Record) item { return prompted(record, qa.Answer) }

func asking(record qa.Record) item { return prompted(record, qa.Question) }

// insisting asks an encoder for its best answer, even if it would rather give none.
func insisting(record qa.Record) item {
	record.Want, record.Answer, record.MustAnswer = []qa.Slot{qa.Answer}, "", true
	return item{Record: record}
}

// prompted asks Flan-T5 for one slot of a record, given the others.
func prompted(record qa.Record, want qa.Slot) item {
	record.Want = []qa.Slot{want}
	record.SetText(want, "")
	p := prompt.Flan.Prompt(record.Values, record.Angle())
	it := item{Record: record, Prompt: p.Text}
	for _, option := range record.Options {
		it.Targets = append(it.Targets, p.Reply(option))
	}
	return it
}
