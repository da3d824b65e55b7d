package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/lory-qa/lory"
	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/qa"
)

// An asker answers requests with one model, and prints the results.
type asker struct {
	model *lory.Model
	json  bool
}

func (a asker) askEach(ctx context.Context, requests []qa.Record) error {
	for _, request := range requests {
		if err := a.ask(ctx, request); err != nil {
			return err
		}
	}
	return nil
}

func (a asker) ask(ctx context.Context, request qa.Record) error {
	if a.json {
		return a.askJSON(ctx, request)
	}
	return a.askText(ctx, request)
}

// askJSON prints a failed record too: it carries the error.
func (a asker) askJSON(ctx context.Context, request qa.Record) error {
	result, askErr := a.model.Ask(ctx, request)
	line, err := dataset.MarshalLine(result)
	if err == nil {
		_, err = os.Stdout.Write(line)
	}
	return cmp.Or(askErr, err)
}

func (a asker) askText(ctx context.Context, request qa.Record) error {
	var (
		result qa.Record
		err    error
	)
	draft := draft{out: os.Stdout, labelled: len(request.Want) > 1}
	if isTerminal(os.Stdout) {
		result, err = a.model.Stream(ctx, request, draft.add)
	} else {
		result, err = a.model.Ask(ctx, request)
	}
	if err != nil {
		draft.abandon()
		return err
	}
	if err := draft.finish(formatResult(result), terminalWidth(os.Stdout)); err != nil {
		return err
	}
	fmt.Fprint(os.Stderr, formatScores(result))
	for _, remark := range remarks(result) {
		notify("%s", remark)
	}
	return nil
}
