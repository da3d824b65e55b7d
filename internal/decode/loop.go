package decode

import (
	"slices"

	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
)

// A pass admits waiting jobs until it reaches one of these. They bound memory
// and the time between passes, and are well past the point where larger
// batches stop being faster.
const (
	maxNewInput   = 512   // input tokens encoded in one pass
	maxRows       = 96    // output tokens in one pass
	maxHeldInput  = 4096  // input tokens in the open jobs' states
	maxHeldOutput = 16384 // output tokens in them, if all ran to their limits
)

// maxGuessed is how many guessed tokens a pass takes on top of maxRows.
const maxGuessed = 192

func (s *Scheduler) run() {
	var open []*job
	for {
		if len(open) == 0 {
			j, ok := s.next()
			if !ok {
				return
			}
			open = append(open, j)
		}
		open = slices.DeleteFunc(s.admit(open), s.abandon)
		if len(open) > 0 {
			open = s.advance(open)
		}
	}
}

// admit adds waiting jobs to the open ones while there is room.
func (s *Scheduler) admit(open []*job) []*job {
	var newInput, rows, heldInput, heldOutput int
	count := func(j *job) {
		if j.state == nil {
			newInput += len(j.input)
		}
		width, nodes := j.search.size()
		rows, heldInput, heldOutput = rows+width, heldInput+len(j.input), heldOutput+nodes
	}
	for _, j := range open {
		count(j)
	}
	for newInput < maxNewInput && rows < maxRows && heldInput < maxHeldInput && heldOutput < maxHeldOutput {
		j, ok := s.poll()
		if !ok {
			break
		}
		open = append(open, j)
		count(j)
	}
	return open
}

// abandon ends a job that no one is waiting for.
func (s *Scheduler) abandon(j *job) bool {
	select {
	case <-j.ctx.Done():
		j.finish(j.ctx.Err())
	case <-s.stopped:
		j.finish(ErrClosed)
	default:
		return false
	}
	return true
}

// advance makes one pass for all the jobs and returns those that go on.
func (s *Scheduler) advance(open []*job) []*job {
	guesses := allowance{free: max(s.device.FreeRows()/len(open)-1, 0), most: maxGuessed / len(open)}
	feeds := make([]nn.Feed, len(open))
	var queries []tensor.Query
	for i, j := range open {
		t := &j.tree
		t.tokens, t.queries = t.tokens[:0], t.queries[:0]
		if last := j.search.plan(t, guesses); !last && j.state == nil {
			j.state = s.model.NewState(s.device)
		}
		feeds[i] = nn.Feed{Input: j.input, Tokens: t.tokens, Parents: t.parents, State: j.state}
		queries = append(queries, t.queries...)
	}

	pass := tensor.NewPass(s.device)
	predictions := pass.Predict(s.model.Forward(pass, feeds), queries)
	pass.Close()

	return slices.DeleteFunc(open, func(j *job) bool {
		own := predictions[:len(j.tree.tokens)]
		predictions = predictions[len(own):]
		switch {
		case slices.ContainsFunc(own, func(p tensor.Prediction) bool { return notFinite(p.LogSum) }):
			j.finish(errNotFinite)
		case j.search.absorb(&j.tree, own):
			j.finish(nil)
		default:
			return false
		}
		return true
	})
}
