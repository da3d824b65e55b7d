// Package lory answers questions, writes them and explains them, with open
// models on your own machine.
//
// Every task is a [qa.Record] with five slots: question, options, answer,
// context and explanation. Give some, want others, and [Model.Ask] fills them in.
package lory

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/internal/load"
	"github.com/lory-qa/lory/qa"
)

// DefaultModel is the model that [Open] loads when given no name.
const DefaultModel = "google/flan-t5-base"

// Precision says how a model computes.
type Precision string

// The precisions.
const (
	// Fast multiplies in 8 bits, and nearly always gives Exact's answer.
	Fast Precision = "fast"
	// Exact computes in float32, and matches Transformers.
	Exact Precision = "exact"
)

// Options adjust [Open]. The zero value is the defaults.
type Options struct {
	// Precision defaults to Fast.
	Precision Precision

	// Threads limits the processors used. The default is all of them.
	Threads int

	// Progress, if set, is told how many bytes of a slow task are done: of each
	// download, and of packing the weights on first use.
	Progress func(task string, done, total int64)
}

// ErrClosed is the error for a request to a closed [Model].
var ErrClosed = decode.ErrClosed

// Model answers records. It is safe for concurrent use, and concurrent requests
// share batches. A record's result is the same alone as in any batch.
type Model struct {
	name   string
	loaded *load.Model
	close  func() error
}

// Open loads a model from a folder saved by Transformers, or else by its name
// on Hugging Face. A download goes to the cache that Python uses, and later
// calls need no network. An empty name means [DefaultModel], and opts may be nil.
func Open(ctx context.Context, name string, opts *Options) (*Model, error) {
	opts = cmp.Or(opts, new(Options))
	if p := opts.Precision; p != "" && p != Fast && p != Exact {
		return nil, fmt.Errorf("unknown precision %q: use %q or %q", p, Fast, Exact)
	}
	if opts.Threads < 0 {
		return nil, fmt.Errorf("threads is %d: use 0 for all processors, or a positive number", opts.Threads)
	}
	name = cmp.Or(name, DefaultModel)
	loaded, err := load.Open(ctx, name, load.Options{
		Exact: opts.Precision == Exact, Threads: opts.Threads, Progress: opts.Progress,
	})
	if err != nil {
		return nil, err
	}
	return &Model{name: name, loaded: loaded, close: sync.OnceValue(loaded.Close)}, nil
}

// ID identifies the model's files and precision on this machine. Within a version
// of Lory, a record's result stays the same for as long as the ID does.
func (m *Model) ID() string {
	return m.loaded.ID
}

// Close releases the model. Open and later requests fail with [ErrClosed].
func (m *Model) Close() error {
	return m.close()
}

// Ask returns the record with its wanted slots and its [qa.Result] filled in. If
// it fails, it returns the record with Error set, beside the error.
func (m *Model) Ask(ctx context.Context, record qa.Record) (qa.Record, error) {
	return m.Stream(ctx, record, nil)
}

// Stream is like [Model.Ask], and also calls onText with pieces of each slot's
// text as the model writes them. The reply to a raw [qa.Record.Input] comes under
// the empty slot. A value that is only known at the end, such as a chosen option
// or the best of several beams, may not be streamed: it is in the record.
func (m *Model) Stream(ctx context.Context, record qa.Record, onText func(slot qa.Slot, text string)) (qa.Record, error) {
	record, err := record.Prepare()
	return m.answer(ctx, record, err, onText)
}

// answer completes a request, given the outcome of preparing its record.
func (m *Model) answer(ctx context.Context, record qa.Record, err error, onText func(qa.Slot, string)) (qa.Record, error) {
	if err == nil {
		record, err = m.loaded.Answerer.Answer(ctx, record, onText)
	}
	if err != nil {
		record.Error = err.Error()
	}
	return record, err
}
