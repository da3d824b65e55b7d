package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/lory-qa/lory"
	"github.com/lory-qa/lory/qa"
)

type request struct {
	Items   []item `json:"items"`
	Beams   int    `json:"beams"`
	Batched bool   `json:"batched"`
}

type reply struct {
	Seconds float64  `json:"seconds"`
	Outputs []string `json:"outputs"`
}

// serve answers requests until their stream ends.
func serve(ctx context.Context, model *lory.Model, in io.Reader, out io.Writer) error {
	requests, replies := json.NewDecoder(in), json.NewEncoder(out)
	for {
		var req request
		if err := requests.Decode(&req); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var outputs []string
		start := time.Now()
		for result, err := range req.answers(ctx, model) {
			if err != nil {
				return err
			}
			outputs = append(outputs, output(result))
		}
		if err := replies.Encode(reply{time.Since(start).Seconds(), outputs}); err != nil {
			return err
		}
	}
}

// answers yields the items' results, asked for together or one at a time.
func (r request) answers(ctx context.Context, model *lory.Model) iter.Seq2[qa.Record, error] {
	records := make([]qa.Record, len(r.Items))
	for i, item := range r.Items {
		records[i] = item.Record
		if item.Prompt != "" {
			records[i].Generation = qa.Generation{NumBeams: r.Beams, MaxLength: 1 + maxTokens}
		}
	}
	if r.Batched {
		return model.AskAll(ctx, slices.Values(records))
	}
	return func(yield func(qa.Record, error) bool) {
		for _, record := range records {
			if !yield(model.Ask(ctx, record)) {
				return
			}
		}
	}
}

// output returns what the model gave for a record that wants one slot, or none.
func output(result qa.Record) string {
	if result.Input != "" {
		return result.Output
	}
	return result.Text(result.Want[0])
}
