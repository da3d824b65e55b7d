package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/lory-qa/lory/internal/benchmark"
	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/qa"
)

// maxTokens bounds every side's output. Rounding decides which engine falls into a
// loop on which item, and one loop to the default limit would outweigh all the rest.
const maxTokens = 32

const startQuestion = "Which force pulls objects to the ground?"

// An item is one piece of work: a record for Lory, and for the peers the texts
// that Lory makes of it.
type item struct {
	Record  qa.Record `json:"record"`
	Prompt  string    `json:"prompt"`
	Targets []string  `json:"targets,omitempty"` // the replies to score, one for each option
}

// writeItems writes a JSON object of each workload's items.
func writeItems(w io.Writer, model, data string) error {
	// The peers' replies are taken as they stand, which suits no other dialect.
	if prompt.Detect(model, "", false) != prompt.Flan {
		return fmt.Errorf("%s: the comparison needs a Flan-T5 checkpoint", model)
	}
	open, openErr := readRecords(filepath.Join(data, "challenge300", "challenge300-probes-v1.jsonl.gz"))
	easy, easyErr := readRecords(filepath.Join(data, "arc", "ARC-Easy-Dev.jsonl.gz"))
	hard, hardErr := readRecords(filepath.Join(data, "arc", "ARC-Challenge-Dev.jsonl.gz"))
	xquad, xquadErr := readRecords(filepath.Join(data, "xquad", "xquad.en.json.gz"))
	if err := errors.Join(openErr, easyErr, hardErr, xquadErr); err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(map[string][]item{
		"open":   items(open, qa.Answer),
		"choice": items(slices.Concat(easy, hard), qa.Answer),
		"read":   items(xquad, qa.Answer),
		"write":  items(xquad, qa.Question),
		"start":  items([]qa.Record{{Values: qa.Values{Question: startQuestion}}}, qa.Answer),
	})
}

// readRecords reads a data set's ids and slots.
func readRecords(path string) ([]qa.Record, error) {
	set, err := benchmark.Load(context.Background(), path, dataset.Layout{}, nil)
	if err != nil {
		return nil, err
	}
	records := make([]qa.Record, len(set.Items))
	for i, item := range set.Items {
		records[i] = qa.Record{ID: item.Record.ID, Values: item.Record.Values}
	}
	return records, nil
}

// items asks for one slot of each record, given the others.
func items(records []qa.Record, want qa.Slot) []item {
	list := make([]item, len(records))
	for i, record := range records {
		record.Want = []qa.Slot{want}
		record.SetText(want, "")
		p := prompt.Flan.Prompt(record.Values, record.Angle())
		list[i] = item{Record: record, Prompt: p.Text}
		for _, option := range record.Options {
			list[i].Targets = append(list[i].Targets, p.Reply(option))
		}
	}
	return list
}
