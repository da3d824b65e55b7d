package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/qa"
)

type askCommand struct {
	Request    requestFlags    `embed:""`
	JSON       bool            `help:"Print the whole record as a line of JSON."`
	Generation generationFlags `embed:"" group:"Generation:"`
}

// requestFlags spell out one record. Nil is an argument not given, which tells
// `lory ask` from `lory ask "$UNSET"`.
type requestFlags struct {
	Question    *string   `arg:"" optional:"" help:"The question, in quotes."`
	Option      []string  `short:"o" sep:"none" placeholder:"TEXT" help:"An option to choose from; repeat for each."`
	Context     *string   `xor:"context" placeholder:"TEXT" help:"Text to read the answer from."`
	ContextFile *string   `xor:"context" placeholder:"FILE" help:"The same, from a file; - is standard input."`
	Answer      *string   `placeholder:"TEXT" help:"The answer, to write other parts from."`
	Explanation *string   `placeholder:"TEXT" help:"The explanation, to write other parts from."`
	Want        []qa.Slot `placeholder:"SLOT" help:"What to write, in order: question, options, answer, explanation, context (default answer)."`
	Candidate   []string  `sep:"none" placeholder:"TEXT" help:"A reply to score without showing it to the model; repeat for each."`
	Input       *string   `placeholder:"TEXT" help:"Send this to the model as it stands, in place of a question."`
}

// Help is the long text of "lory ask --help".
func (*askCommand) Help() string {
	return `Examples:

  lory ask "When do owls hunt?" -o "at noon" -o "at night"
  lory ask "Who signed it?" --context-file letter.txt
  lory ask --context "Owls hunt at night." --answer "at night" --want question

With no request on the command line, it reads requests in MACAW's line syntax from standard input, at a prompt if that is a terminal.`
}

func (c *askCommand) Run(ctx context.Context, flags *modelFlags) error {
	generation, err := c.Generation.generation(flags.Seed)
	if err != nil {
		return usageError{err}
	}
	// Mistakes are reported before a model is downloaded, even for the prompt.
	if _, err := (qa.Record{Input: "?", Generation: generation}).Prepare(); err != nil {
		return usageError{err}
	}
	interactive := c.Request.empty() && isTerminal(os.Stdin)
	var requests []qa.Record
	if !interactive {
		if requests, err = c.requests(); err != nil {
			return err
		}
	}
	model, err := flags.open(ctx)
	if err != nil {
		return err
	}
	defer model.Close()
	a := asker{model: model, generation: generation, json: c.JSON}
	if interactive {
		return a.prompt(ctx)
	}
	return a.askEach(ctx, requests)
}

// requests returns the valid requests of the command line, or else of the pipe.
func (c *askCommand) requests() ([]qa.Record, error) {
	if !c.Request.empty() {
		record, err := c.Request.record()
		return []qa.Record{record}, err
	}
	text, err := readText("-")
	if err != nil {
		return nil, err
	}
	requests, err := parseRequests(text)
	if err == nil && len(requests) == 0 {
		return nil, usageError{errors.New(`no question was given; try: lory ask "Why is the sky blue?"`)}
	}
	return requests, err
}

func parseRequests(text string) ([]qa.Record, error) {
	requests, err := dataset.ParseRequests(text)
	if err != nil {
		return nil, err
	}
	for _, request := range requests {
		if _, err := request.Prepare(); err != nil {
			return nil, err
		}
	}
	return requests, nil
}

func (f *requestFlags) empty() bool { return reflect.ValueOf(*f).IsZero() }

func (f *requestFlags) record() (qa.Record, error) {
	record := qa.Record{
		Values: qa.Values{
			Question:    orEmpty(f.Question),
			Options:     f.Option,
			Answer:      orEmpty(f.Answer),
			Context:     orEmpty(f.Context),
			Explanation: orEmpty(f.Explanation),
		},
		Want:       f.Want,
		Candidates: f.Candidate,
		Input:      orEmpty(f.Input),
	}
	switch {
	case len(f.Option) == 1:
		return record, usageError{errors.New("one option leaves no choice; repeat -o for each")}
	case f.Context != nil && !record.Has(qa.Context):
		return record, usageError{errors.New("context: is empty")}
	case f.ContextFile != nil:
		var err error
		if record.Context, err = readContext(*f.ContextFile); err != nil {
			return record, err
		}
	}
	if _, err := record.Prepare(); err != nil {
		return record, usageError{err}
	}
	return record, nil
}

func orEmpty(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}

// readContext refuses an empty file, or the model would answer from memory and
// seem to have read it.
func readContext(path string) (string, error) {
	text, err := readText(path)
	switch {
	case err != nil:
		return "", err
	case strings.TrimSpace(text) == "":
		return "", fmt.Errorf("%s is empty", inputName(path))
	}
	return text, nil
}

func readText(path string) (string, error) {
	file, err := openInput(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := dataset.ReadText(file)
	if err != nil {
		return "", fmt.Errorf("%s: %w", inputName(path), err)
	}
	return text, nil
}
