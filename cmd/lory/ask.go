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
	Top        int             `placeholder:"N" help:"Answers to give, with a span reader (default 1)."`
	MustAnswer bool            `help:"Give the best answer even if the context seems to hold none."`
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
  lory ask "Who signed it?" --context-file letter.txt -m deepset/roberta-base-squad2 --top 3
  lory ask --context "Owls hunt at night." --answer "at night" --want question

With no request on the command line, it reads requests in MACAW's line syntax from standard input, at a prompt if that is a terminal.`
}

func (c *askCommand) Run(ctx context.Context, flags *modelFlags) error {
	generation, err := c.Generation.generation(flags.Seed)
	if err != nil {
		return usageError{err}
	}
	s := askSettings{generation, c.Top, c.MustAnswer}
	// Mistakes are reported before a model is downloaded, even for the prompt.
	if _, err := s.parse("Why?"); err != nil {
		return usageError{err}
	}
	interactive := c.Request.empty() && isTerminal(os.Stdin)
	var requests []qa.Record
	if !interactive {
		if requests, err = c.requests(s); err != nil {
			return err
		}
	}
	model, err := flags.open(ctx)
	if err != nil {
		return err
	}
	defer model.Close()
	a := asker{model: model, json: c.JSON}
	if interactive {
		return a.prompt(ctx, s)
	}
	return a.askEach(ctx, requests)
}

// requests returns the valid requests of the command line, or else of the pipe.
func (c *askCommand) requests(s askSettings) ([]qa.Record, error) {
	if !c.Request.empty() {
		record, err := c.Request.record(s)
		return []qa.Record{record}, err
	}
	text, err := readText("-")
	if err != nil {
		return nil, err
	}
	requests, err := s.parse(text)
	if err == nil && len(requests) == 0 {
		return nil, usageError{errors.New(`no question was given; try: lory ask "Why is the sky blue?"`)}
	}
	return requests, err
}

// askSettings are the flags that apply to every request.
type askSettings struct {
	generation qa.Generation
	top        int
	mustAnswer bool
}

// apply gives a request the settings, and checks the two together.
func (s askSettings) apply(request *qa.Record) error {
	request.Generation, request.Top, request.MustAnswer = s.generation, s.top, s.mustAnswer
	_, err := request.Prepare()
	return err
}

// parse reads requests in the line syntax.
func (s askSettings) parse(text string) ([]qa.Record, error) {
	requests, err := dataset.ParseRequests(text)
	if err != nil {
		return nil, err
	}
	for i := range requests {
		if err := s.apply(&requests[i]); err != nil {
			return nil, err
		}
	}
	return requests, nil
}

func (f *requestFlags) empty() bool { return reflect.ValueOf(*f).IsZero() }

func (f *requestFlags) record(s askSettings) (qa.Record, error) {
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
	if err := s.apply(&record); err != nil {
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
