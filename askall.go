package lory

import (
	"context"
	"iter"

	"golang.org/x/sync/semaphore"

	"github.com/lory-qa/lory/qa"
)

// AskAll works this far beyond the result that is due: enough to keep batches
// full while one slow record holds up the order. Long contexts fill batches with
// their own windows, so fewer of them are open at once.
const (
	recordsAhead      = 256
	contextBytesAhead = 256 << 10
)

// AskAll answers records in batches, and yields each result, as [Model.Ask]
// would return it, in their order and as soon as it can. A record that fails
// does not stop the others. Once ctx ends, AskAll yields its error and stops.
//
// It reads records on another goroutine, a bounded number ahead, so the sequence
// may be endless or wait for input. If the loop ends early, that goroutine stops
// at the sequence's next record.
func (m *Model) AskAll(ctx context.Context, records iter.Seq[qa.Record]) iter.Seq2[qa.Record, error] {
	return func(yield func(qa.Record, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		queue := make(chan *pending, recordsAhead)
		go m.start(ctx, records, queue)

		for {
			var next *pending
			select {
			case next = <-queue:
			case <-ctx.Done():
			}
			if next != nil {
				<-next.done
			}
			if err := ctx.Err(); err != nil {
				yield(qa.Record{Result: qa.Result{Error: err.Error()}}, err)
				return
			}
			if next == nil || !yield(next.record, next.err) {
				return
			}
		}
	}
}

// pending is a result that is ready once done is closed.
type pending struct {
	record qa.Record
	err    error
	done   chan struct{}
}

// start asks each record as the queue makes room for it, then closes the queue.
func (m *Model) start(ctx context.Context, records iter.Seq[qa.Record], queue chan<- *pending) {
	defer close(queue)
	room := semaphore.NewWeighted(contextBytesAhead)
	for record := range records {
		size := int64(min(len(record.Context), contextBytesAhead))
		if room.Acquire(ctx, size) != nil {
			return
		}
		p := &pending{done: make(chan struct{})}
		select {
		case queue <- p:
		case <-ctx.Done():
			return
		}
		record, err := record.Prepare() // now, as the sequence may reuse its memory
		started := make(chan struct{})
		go func() {
			defer close(p.done)
			defer room.Release(size)
			close(started)
			p.record, p.err = m.answer(ctx, record, err, nil)
		}()
		<-started // or the first record could reach the model last, and hold up all results
	}
}
