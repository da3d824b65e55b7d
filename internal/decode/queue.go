package decode

import (
	"context"
	"errors"
	"sync"
)

// ErrClosed is returned for requests that a closed scheduler did not finish.
var ErrClosed = errors.New("the model is closed")

var errNotFinite = errors.New("the model's output is not a number; its weights may be damaged")

// queue hands jobs to the one goroutine that owns a device.
type queue[Job any] struct {
	// waiting is unbuffered: the callers blocked on it are the queue.
	waiting chan Job
	stop    context.CancelFunc
	stopped <-chan struct{}
	running sync.WaitGroup
}

// start runs serve, which must return once the queue has stopped.
func (q *queue[Job]) start(serve func()) {
	ctx, stop := context.WithCancel(context.Background())
	q.waiting, q.stop, q.stopped = make(chan Job), stop, ctx.Done()
	q.running.Go(serve)
}

// Close fails the open requests and waits until the device is idle.
func (q *queue[Job]) Close() error {
	q.stop()
	q.running.Wait()
	return nil
}

// submit waits until the job is taken.
func (q *queue[Job]) submit(ctx context.Context, j Job) error {
	select {
	case q.waiting <- j:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-q.stopped:
		return ErrClosed
	}
}

// next waits for a job, and reports false if the queue stops instead.
func (q *queue[Job]) next() (j Job, ok bool) {
	select {
	case j = <-q.waiting:
		return j, true
	case <-q.stopped:
		return j, false
	}
}

// poll returns a job if one is waiting.
func (q *queue[Job]) poll() (j Job, ok bool) {
	select {
	case j = <-q.waiting:
		return j, true
	default:
		return j, false
	}
}
