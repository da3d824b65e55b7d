package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/lory-qa/lory/internal/batch"
	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/qa"
)

type batchCommand struct {
	File string `arg:"" help:"JSON Lines, JSON, CSV, TSV, xlsx or Parquet to answer; - is standard input."`
	Out  string `placeholder:"FILE" default:"-" help:"Write here, and resume if an earlier run was cut short (default: standard output)."`

	columnFlags `embed:""`
}

// Help is the long text of "lory batch --help".
func (*batchCommand) Help() string {
	return `Each line is a record, and gets one line of output, in order:

  {"id":"1","question":"When do owls hunt?","options":["at noon","at night"]}

So does each row of a table, whose columns are matched to slots by their names. MACAW's batch records work too, and a line of plain text goes to the model as it stands. A bad record gets an "error" and the others are still answered.`
}

func (c *batchCommand) Run(ctx context.Context, flags *modelFlags) error {
	return batchRun{File: c.File, Out: c.Out, Layout: c.layout()}.run(ctx, flags)
}

// A batchRun answers a file of records, showing progress and a summary.
type batchRun struct {
	File, Out string // "-" is standard input or output
	Layout    dataset.Layout

	// Adjust, if set, changes each record before the model gets it. Task must
	// then differ whenever Adjust does, so that only the same run is resumed.
	Adjust func(qa.Record) qa.Record
	Task   string
}

func (c batchRun) run(ctx context.Context, flags *modelFlags) (err error) {
	input, err := openInput(c.File)
	if err != nil {
		return err
	}
	defer input.Close()
	if err := c.checkOut(input); err != nil {
		return usageError{err}
	}
	showNote := func(note string) { notify("%s", note) }
	total, digest, err := batch.Survey(inputName(c.File), input, c.Layout, showNote)
	if err != nil {
		return err
	}
	var file *batch.File
	if c.Out != "-" {
		if file, err = batch.Lock(c.Out); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, file.Close()) }()
	}
	model, err := flags.open(ctx)
	if err != nil {
		return err
	}
	defer model.Close()

	job := &batch.Job{
		Model:  model,
		Input:  dataset.NewReader(inputName(c.File), input, c.Layout),
		Output: batch.Stream{Writer: os.Stdout},
		Seed:   flags.Seed,
		Adjust: c.Adjust,
	}
	if digest == "" { // a pipe, which was not surveyed
		job.Input.Notify = showNote
	}
	if file != nil {
		settings := batch.Settings{Version: version(), Model: model.ID(), Seed: flags.Seed, Layout: c.Layout, Task: c.Task, Input: digest}
		if job.Tally, err = file.Resume(job.Input, settings); err != nil {
			return err
		}
		if job.Tally.Done > 0 {
			notify("%s already has %s", c.Out, records(job.Tally.Done))
		}
		job.Output = file
	}
	if err := c.runShowingProgress(ctx, job, total); err != nil {
		return err
	}
	return summarise(job.Tally)
}

// checkOut also catches `lory batch x >> x`, which would feed on its own output.
func (c batchRun) checkOut(input *os.File) error {
	if c.Out == "" {
		return errors.New("--out is empty")
	}
	in, inErr := input.Stat()
	out, outErr := os.Stdout.Stat()
	if c.Out != "-" {
		out, outErr = os.Stat(c.Out)
	}
	if inErr == nil && outErr == nil && in.Mode().IsRegular() && os.SameFile(in, out) {
		return fmt.Errorf("%s is both the input and the output", inputName(c.File))
	}
	return nil
}

func (c batchRun) runShowingProgress(ctx context.Context, job *batch.Job, total int) error {
	meter := newMeter(inRecords)
	defer meter.close()
	// A bar would draw over results, whether they reach the terminal directly or
	// through a program such as jq.
	out, err := os.Stdout.Stat()
	if c.Out != "-" || !isTerminal(os.Stderr) || err == nil && out.Mode().IsRegular() {
		job.Progress = func(tally batch.Tally) { meter.update("answering", int64(tally.Done), int64(total)) }
		job.Progress(job.Tally)
	}
	return job.Run(ctx)
}

func summarise(tally batch.Tally) error {
	if tally.Failed > 0 {
		return fmt.Errorf("%d of %s failed, the first at %s", tally.Failed, records(tally.Done), tally.FirstError)
	}
	notify("answered %s", records(tally.Done))
	return nil
}

func records(n int) string {
	if n == 1 {
		return "1 record"
	}
	return fmt.Sprintf("%d records", n)
}
