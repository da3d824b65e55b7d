// Package batch answers a stream of records in order, into a file that an
// interrupted run can resume.
package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/qa"
)

// A Model yields one result for each record, in order. It may read records
// ahead, by a bounded number, and on another goroutine.
type Model interface {
	AskAll(ctx context.Context, records iter.Seq[qa.Record]) iter.Seq2[qa.Record, error]
}

// A Sink takes each entry's result as a line of JSON.
type Sink interface {
	Put(entry dataset.Entry, line []byte) error
}

// Stream is a [Sink] that cannot be resumed.
type Stream struct{ io.Writer }

// Put writes the line at once.
func (s Stream) Put(_ dataset.Entry, line []byte) error {
	_, err := s.Write(line)
	return err
}

// A Tally counts the results written.
type Tally struct {
	Done, Failed int    // Done includes Failed
	FirstError   string // that of the first record to fail
}

func (t *Tally) add(result qa.Record) {
	t.Done++
	if result.Error != "" {
		t.Failed++
		t.FirstError = cmp.Or(t.FirstError, result.Error)
	}
}

// A Job is one run over an input.
type Job struct {
	Model  Model
	Input  *dataset.Reader
	Output Sink

	// Seed goes to the records that sample and have no seed of their own.
	Seed uint64

	// Adjust, if set, changes each good record before the model gets it.
	Adjust func(qa.Record) qa.Record

	// Tally starts at what an earlier run wrote, and is kept up to date.
	Tally Tally

	// Progress, if set, is called after each result.
	Progress func(Tally)
}

// Run writes a result for each entry left in the input. A bad entry gets a
// result with an error that names its line, and does not stop the run.
func (j *Job) Run(ctx context.Context) error {
	var pending queue
	for result, err := range j.Model.AskAll(ctx, j.requests(&pending)) {
		if ctx.Err() != nil {
			return ctx.Err() // an interrupted record has not failed, and must not be written
		}
		entry := pending.pop()
		if entry.Err != nil {
			result, _ = entry.Record.Prepare() // for its side effects: no stale result, no key left as an answer
			err = entry.Err
		}
		if err != nil {
			result.Error = fmt.Sprintf("line %d: %v", entry.Line, err)
		}
		line, err := dataset.MarshalLine(result)
		if err != nil {
			return fmt.Errorf("line %d: %w", entry.Line, err)
		}
		if err := j.Output.Put(entry, line); err != nil {
			return err
		}
		j.Tally.add(result)
		if j.Progress != nil {
			j.Progress(j.Tally)
		}
	}
	return pending.readError()
}

// requests yields a record for each entry, after queuing the entry. A bad entry
// yields an empty record: the model refuses that at once, and it holds the
// entry's place in the order.
func (j *Job) requests(pending *queue) iter.Seq[qa.Record] {
	return func(yield func(qa.Record) bool) {
		for {
			entry, err := j.Input.Read()
			if err != nil {
				pending.close(err)
				return
			}
			pending.push(entry)
			var request qa.Record
			if entry.Err == nil {
				if request = entry.Record; j.Adjust != nil {
					request = j.Adjust(request)
				}
			}
			if request.Generation.DoSample {
				request.Generation.Seed = cmp.Or(request.Generation.Seed, j.Seed)
			}
			if !yield(request) {
				return
			}
		}
	}
}

// queue holds the entries that the model has read and not yet answered.
type queue struct {
	mu      sync.Mutex
	entries []dataset.Entry
	end     error // why reading ended
}

func (q *queue) push(entry dataset.Entry) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.entries = append(q.entries, entry)
}

func (q *queue) pop() dataset.Entry {
	q.mu.Lock()
	defer q.mu.Unlock()
	entry := q.entries[0]
	q.entries[0] = dataset.Entry{}
	q.entries = q.entries[1:]
	return entry
}

func (q *queue) close(err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.end = err
}

func (q *queue) readError() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if errors.Is(q.end, io.EOF) {
		return nil
	}
	return q.end
}
