package main

import (
	"context"
	"errors"

	"github.com/lory-qa/lory"
	"github.com/lory-qa/lory/internal/batch"
	"github.com/lory-qa/lory/internal/eval"
)

// predict has the model answer the task, and describes the model in report.
func (c *evalCommand) predict(ctx context.Context, flags modelFlags, task *eval.Task, report *evalReport) (_ eval.Predictions, err error) {
	var file *batch.File
	if c.Out != nil {
		if file, err = batch.Lock(*c.Out); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, file.Close()) }()
	}
	if c.Protocol == paperProtocol {
		flags.Precision = string(lory.Exact)
	}
	model, err := flags.open(ctx)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	info := model.Info()
	report.Model, report.Revision, report.Precision, report.Protocol = info.Name, info.Revision, flags.Precision, c.Protocol
	report.TrainedOn = task.Exposure(info.Name, c.Data)

	var asked eval.Model = model
	if c.Protocol == paperProtocol {
		if asked, err = task.Paper(model, info); err != nil {
			return nil, err
		}
	}
	if err := task.Check(ctx, asked, info.Labels); err != nil {
		return nil, err
	}

	meter := newMeter(inRecords)
	defer meter.close()
	progress := func(done int) { meter.update("answering", int64(done), int64(task.Len())) }
	if file == nil {
		progress(0)
		return task.Ask(ctx, asked, progress)
	}
	job, err := task.Resume(asked, file, batch.Settings{Version: version(), Model: model.ID(), Seed: flags.Seed, Task: "eval " + c.Protocol})
	if err != nil {
		return nil, err
	}
	if job.Tally.Done > 0 {
		notify("%s already has %s", *c.Out, records(job.Tally.Done))
	}
	job.Progress = func(tally batch.Tally) { progress(tally.Done) }
	job.Progress(job.Tally)
	if err := job.Run(ctx); err != nil {
		return nil, err
	}
	return readPredictions(task, *c.Out)
}
