package eval

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"strconv"

	"github.com/lory-qa/lory/internal/batch"
	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/qa"
)

// Resume returns the job that has model answer, into file, the items that the
// file lacks. It fails if the file holds anything but the start of this run.
func (t *Task) Resume(model Model, file *batch.File, settings batch.Settings) (*batch.Job, error) {
	// The job reads only each item's number: to read a record again could take a
	// field that it carries along for a slot.
	var numbers bytes.Buffer
	digest := sha256.New()
	for i, it := range t.items {
		line, err := it.request.MarshalJSON()
		if err != nil {
			return nil, fmt.Errorf("item %q: %w", it.Record.ID, err)
		}
		digest.Write(line)
		fmt.Fprintf(&numbers, "{\"id\":%d}\n", i)
	}
	job := &batch.Job{
		Model:  model,
		Input:  dataset.NewReader("items", &numbers, dataset.Layout{}),
		Output: file,
		Adjust: func(number qa.Record) qa.Record {
			i, _ := strconv.Atoi(number.ID) // as written above
			return t.items[i].request
		},
	}
	settings.Input = fmt.Sprintf("%x", digest.Sum(nil))
	var err error
	job.Tally, err = file.Resume(job.Input, settings)
	return job, err
}
