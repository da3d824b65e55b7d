package decode

import (
	"context"

	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
)

// search is a way of exploring outputs. The scheduler alternates plan and
// absorb until the search is done.
type search interface {
	// size returns about how many nodes a pass adds to the tree, and the most that
	// the tree may come to hold.
	size() (width, nodes int)

	// plan adds the tokens of the next pass to the tree, and reports whether no
	// pass will follow.
	plan(t *tree, guesses allowance) (last bool)

	// absorb takes a prediction for each token that plan added.
	absorb(t *tree, predictions []tensor.Prediction) (done bool)

	results() []Sequence
}

// tree is the output tokens that a model holds for one job, each a node that
// follows its parent. Branching is how beams and candidates share their past
// without copying it.
type tree struct {
	parents []int32

	// The nodes that the next pass adds.
	tokens  []int32
	queries []tensor.Query
}

// noParent is the parent of a first token.
const noParent = -1

// add plans a node, with what to read from the logits that follow it.
func (t *tree) add(parent, token int32, q tensor.Query) (node int32) {
	t.parents = append(t.parents, parent)
	t.tokens = append(t.tokens, token)
	t.queries = append(t.queries, q)
	return int32(len(t.parents) - 1)
}

// addKnown plans a chain of nodes whose predictions are of no interest.
func (t *tree) addKnown(tokens []int32) (last int32) {
	last = noParent
	for _, token := range tokens {
		last = t.add(last, token, tensor.Query{})
	}
	return last
}

// truncate takes back all but the first n nodes.
func (t *tree) truncate(n int) {
	t.parents = t.parents[:n]
}

// job is a request in the scheduler's hands.
type job struct {
	ctx    context.Context
	input  []int32
	search search
	tree   tree
	state  nn.State

	progress chan []int32 // holds the latest report only
	done     chan error
}

func newJob(ctx context.Context, input []int32) *job {
	return &job{ctx: ctx, input: input, progress: make(chan []int32, 1), done: make(chan error, 1)}
}

// report offers the tokens so far to the caller, without waiting for it.
func (j *job) report(tokens []int32) {
	select {
	case <-j.progress:
	default:
	}
	j.progress <- tokens
}

func (j *job) finish(err error) {
	if j.state != nil {
		j.state.Free()
	}
	j.done <- err
}
