// Package decode turns a model's next-token logits into generated and scored
// sequences.
//
// A [Scheduler] owns the model's device and advances all open requests
// together, one pass at a time. Requests join and leave between passes, so a
// single call, a batch and a server's traffic all take the same path. What a
// request returns never depends on its company. A [Batcher] does the same for
// an encoder.
package decode

import (
	"context"

	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
)

// Model is an encoder-decoder, seen one pass at a time.
type Model interface {
	NewState(tensor.Device) nn.State
	Forward(*tensor.Pass, []nn.Feed) *tensor.Tensor
}

// Markers are the tokens that open and close a model's output.
type Markers struct {
	Start, End int32
}

// Scheduler runs requests on one model. It is safe for concurrent use.
type Scheduler struct {
	queue[*job]

	model   Model
	device  tensor.Device
	markers Markers
}

// New starts a scheduler, which has the device to itself until Close.
func New(model Model, device tensor.Device, markers Markers) *Scheduler {
	s := &Scheduler{model: model, device: device, markers: markers}
	s.start(s.run)
	return s
}

// Generate searches for outputs and returns them best first. The request's
// options must be valid.
func (s *Scheduler) Generate(ctx context.Context, r Request) ([]Sequence, error) {
	rules := newRules(r, s.markers)
	if rules.full(rules.opening) {
		return []Sequence{{Cut: true}}, nil
	}
	j := newJob(ctx, r.Input)
	if rules.NumBeams > 1 {
		j.search = newBeamSearch(rules)
	} else {
		chains := newChainSearch(rules, r.Input)
		if r.OnTokens != nil && rules.NumReturnSequences == 1 {
			chains.report = j.report
		}
		j.search = chains
	}
	return s.await(j, r.OnTokens)
}

// Score returns the log-probabilities of each candidate as the output for
// input. Candidates include their end token.
func (s *Scheduler) Score(ctx context.Context, input []int32, candidates [][]int32) ([]Sequence, error) {
	if len(candidates) == 0 {
		return nil, nil
	}
	j := newJob(ctx, input)
	j.search = newScoring(candidates, s.markers.Start)
	return s.await(j, nil)
}

func (s *Scheduler) await(j *job, onTokens func([]int32)) ([]Sequence, error) {
	if err := s.submit(j.ctx, j); err != nil {
		return nil, err
	}
	for {
		select {
		case tokens := <-j.progress:
			onTokens(tokens)
		case err := <-j.done:
			if err != nil {
				return nil, err
			}
			sequences := j.search.results()
			select {
			case tokens := <-j.progress:
				onTokens(tokens)
			default:
			}
			return sequences, nil
		case <-j.ctx.Done():
			return nil, j.ctx.Err() // the scheduler drops the job before its next pass
		}
	}
}
