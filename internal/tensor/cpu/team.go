package cpu

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
)

// team spreads the tasks of one operation at a time over its workers.
//
// A decoding step is a hundred operations of some microseconds each, less than
// it takes to wake a thread, so helpers spin between operations and sleep only
// when there is a lull. Each worker starts on its own share of the tasks, which
// keeps its memory reads sequential, then takes what others have left, so an
// operation does not wait for a thread that the system has yet to run.
type team struct {
	workers  []worker // the first is the caller's
	current  atomic.Pointer[operation]
	sleeping atomic.Int32
	wake     chan struct{}
}

// worker is one thread's kernels and working memory.
type worker struct {
	*kernel.Set
	panel, strip, tile                  scratch // for products
	line                                scratch // for a row
	keys, pairs, scores, bias, products scratch // for attention
}

type operation struct {
	run    func(w *worker, task int)
	shares []share
	left   atomic.Int64 // tasks not finished
}

// share is one worker's tasks, alone on its cache line.
type share struct {
	next atomic.Int64
	end  int64
	_    [48]byte
}

// lull is how long a helper spins before it sleeps.
const lull = 500 * time.Microsecond

func newTeam(kernels *kernel.Set, threads int) *team {
	t := &team{workers: make([]worker, threads), wake: make(chan struct{}, threads)}
	for i := range t.workers {
		t.workers[i].Set = kernels
		if i > 0 {
			go t.help(i)
		}
	}
	return t
}

func (t *team) close() {
	close(t.wake)
}

// each calls run for every task from 0 to n, and returns when all are done.
func (t *team) each(n int, run func(w *worker, task int)) {
	threads := min(len(t.workers), n)
	if threads < 2 {
		for task := range n {
			run(&t.workers[0], task)
		}
		return
	}

	op := &operation{run: run, shares: make([]share, threads)}
	op.left.Store(int64(n))
	for i := range op.shares {
		op.shares[i].next.Store(int64(ceilDiv(i*n, threads)))
		op.shares[i].end = int64(ceilDiv((i+1)*n, threads))
	}
	t.current.Store(op)
	for range t.sleeping.Load() {
		select {
		case t.wake <- struct{}{}:
		default: // enough wake-ups are on their way
		}
	}

	t.work(op, 0)
	for !spinUntil(func() bool { return op.left.Load() == 0 }) {
		runtime.Gosched()
	}
}

// eachRow calls run for every row of a matrix, giving each task enough rows to
// be worth handing to another thread.
func (t *team) eachRow(rows, cols int, run func(w *worker, row int)) {
	const worthwhile = 8 << 10 // elements
	batch := ceilDiv(worthwhile, cols)
	t.each(ceilDiv(rows, batch), func(w *worker, task int) {
		for i := task * batch; i < min((task+1)*batch, rows); i++ {
			run(w, i)
		}
	})
}

func (t *team) work(op *operation, self int) {
	var finished int64
	for i := range op.shares {
		s := &op.shares[(self+i)%len(op.shares)]
		for s.next.Load() < s.end {
			if task := s.next.Add(1) - 1; task < s.end {
				op.run(&t.workers[self], int(task))
				finished++
			}
		}
	}
	if finished > 0 {
		op.left.Add(-finished)
	}
}

func (t *team) help(self int) {
	var last *operation
	arrived := func() bool { return t.current.Load() != last }
	for {
		if !t.await(arrived) {
			return
		}
		if last = t.current.Load(); self < len(last.shares) {
			t.work(last, self)
		}
	}
}

// await waits for an operation, and reports false if the team closed instead.
func (t *team) await(arrived func() bool) bool {
	for start := time.Now(); !spinUntil(arrived); runtime.Gosched() {
		if time.Since(start) < lull {
			continue
		}
		open := true
		t.sleeping.Add(1)
		if !arrived() {
			_, open = <-t.wake
		}
		t.sleeping.Add(-1)
		if !open {
			return false
		}
		start = time.Now()
	}
	return true
}

// spinUntil polls for some microseconds, and reports whether done became true.
func spinUntil(done func() bool) bool {
	for range 1 << 14 {
		if done() {
			return true
		}
	}
	return false
}
