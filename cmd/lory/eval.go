package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/lory-qa/lory/internal/benchmark"
	"github.com/lory-qa/lory/internal/eval"
	"github.com/lory-qa/lory/qa"
)

const paperProtocol = "paper"

type evalCommand struct {
	Data string `arg:"" help:"A benchmark's file or name, or a table of your own with answers."`

	Angle    *string  `placeholder:"QM-A" help:"Slots to give, and to want: Q question, M options, A answer, C context, E explanation."`
	Limit    *int     `placeholder:"N" help:"Take a sample of N items, drawn by --seed."`
	Label    []string `sep:"none" placeholder:"DATA=MODEL" help:"Rename one of the data's labels; repeat for each."`
	Protocol string   `placeholder:"default|paper" enum:"default,paper" default:"default" help:"With paper, use exact precision and the prompt and scoring of the model's paper."`

	Out         *string `xor:"source" placeholder:"FILE" help:"Write the predictions here, and resume if an earlier run was cut short."`
	Predictions *string `xor:"source" placeholder:"FILE" help:"Score these predictions, and run no model; - is standard input."`
	Against     *string `placeholder:"FILE" help:"Compare with another run's predictions, by a paired test."`
	JSON        bool    `help:"Print the report as a line of JSON."`

	columnFlags `embed:""`
}

// Help is the long text of "lory eval --help".
func (*evalCommand) Help() string {
	return `Examples:

  lory eval arc-easy --limit 200 --out base.jsonl
  lory eval arc-easy --limit 200 --against base.jsonl -m google/flan-t5-large
  lory eval dev-v1.1.json --predictions answers.json
  lory eval reviews.csv --label 0=negative --label 1=positive`
}

// An evalReport is a run's scores, and all that it takes to repeat the run.
type evalReport struct {
	Model     string `json:"model"` // empty if Predictions were scored
	Data      string `json:"data"`
	Benchmark string `json:"benchmark,omitempty"`

	*eval.Report
	TrainedOn  *eval.Exposure   `json:"trained_on,omitempty"`
	Against    string           `json:"against,omitempty"`
	Comparison *eval.Comparison `json:"comparison,omitempty"`

	Predictions string   `json:"predictions,omitempty"`
	Revision    string   `json:"revision,omitempty"`
	Precision   string   `json:"precision,omitempty"`
	Protocol    string   `json:"protocol,omitempty"`
	Renamed     []string `json:"renamed_labels,omitempty"`
	Seed        uint64   `json:"seed"`
	Limit       int      `json:"limit"` // 0 is none
	Digest      string   `json:"data_sha256"`
	Version     string   `json:"version"`
}

func (c *evalCommand) Run(ctx context.Context, flags *modelFlags) error {
	options, err := c.options(flags.Seed)
	if err != nil {
		return usageError{err}
	}
	meter := newMeter(inBytes)
	set, err := benchmark.Load(ctx, c.Data, c.layout(), meter.update)
	meter.close()
	if err != nil {
		return err
	}
	task, err := eval.NewTask(set, options)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Data, err)
	}
	if !task.HasKeys() && (c.Out == nil || c.Against != nil) {
		for _, note := range set.Notes {
			notify("%s", note)
		}
		return fmt.Errorf("%s has nothing to score against; --out FILE alone writes predictions for it", c.Data)
	}
	report := evalReport{
		Data: c.Data, Benchmark: set.Benchmark, Digest: set.Digest, Renamed: c.Label,
		Seed: options.Seed, Limit: options.Limit, Version: version(),
	}

	var predictions, others eval.Predictions
	if c.Against != nil { // first, so that a bad file costs no run
		if others, err = readPredictions(task, *c.Against); err != nil {
			return err
		}
	}
	if c.Predictions != nil {
		report.Predictions = *c.Predictions
		predictions, err = readPredictions(task, *c.Predictions)
	} else {
		predictions, err = c.predict(ctx, *flags, task, &report)
	}
	if err != nil {
		return err
	}
	report.Report = task.Score(predictions)
	if c.Against != nil {
		report.Against, report.Comparison = *c.Against, task.Compare(predictions, others)
	}
	write := report.writeText
	if c.JSON {
		write = report.writeJSON
	}
	if err := write(os.Stdout); err != nil {
		return err
	}
	if c.Predictions == nil && report.Failed > 0 {
		return fmt.Errorf("%d of %s failed", report.Failed, records(report.Count))
	}
	return nil
}

// options reads the flags, and finds the mistakes that the parser cannot.
func (c *evalCommand) options(seed uint64) (eval.Options, error) {
	options := eval.Options{Seed: seed, Labels: map[string]string{}}
	for _, path := range []*string{c.Out, c.Predictions, c.Against} {
		if path != nil && *path == "" {
			return options, errors.New("--out, --predictions and --against each need a file")
		}
	}
	switch {
	case c.Out != nil && *c.Out == "-":
		return options, errors.New("--out needs a file, as the report goes to standard output")
	case c.Predictions != nil && c.Protocol == paperProtocol:
		return options, errors.New("--protocol says how to ask a model, and --predictions asks none")
	case c.Limit != nil && *c.Limit < 1:
		return options, errors.New("--limit must be at least 1")
	case c.Limit != nil:
		options.Limit = *c.Limit
	}
	for _, pair := range c.Label {
		from, to, _ := strings.Cut(pair, "=")
		if _, twice := options.Labels[from]; twice || from == "" || strings.TrimSpace(to) == "" {
			return options, fmt.Errorf("--label %q: give each of the data's labels one new name, such as 0=negative", pair)
		}
		options.Labels[from] = to
	}
	if c.Angle == nil {
		return options, nil
	}
	var err error
	if options.Angle, err = parseEvalAngle(*c.Angle); err != nil {
		return options, fmt.Errorf("--angle: %w", err)
	}
	return options, nil
}

// parseEvalAngle also refuses an angle that no record could have, such as QA-A.
func parseEvalAngle(text string) (qa.Angle, error) {
	angle, err := qa.ParseAngle(text)
	if err != nil {
		return angle, err
	}
	full := qa.Values{Question: "?", Options: []string{"?", "!"}, Answer: "?", Context: "?", Explanation: "?"}
	record := qa.Record{Values: full, Given: angle.Given, Want: angle.Want}
	_, err = record.Prepare()
	record.Classify = new(qa.Classification) // which needs no question
	if _, classifyErr := record.Prepare(); classifyErr == nil {
		return angle, nil
	}
	return angle, err
}

func readPredictions(task *eval.Task, path string) (eval.Predictions, error) {
	file, err := openInput(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return task.Read(inputName(path), file)
}
