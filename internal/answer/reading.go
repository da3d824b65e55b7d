package answer

import (
	"context"
	"math"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/qa"
)

// parallelWindows is enough to fill a batch, and few enough to bound memory.
const parallelWindows = 8

// encode plans how the model will read p.
func (g *Generator) encode(p prompt.Prompt) (*input, error) {
	in := newInput(g.model.Tokenizer, p)
	return in, in.divide(g.model.Window, 1, share{}) // the end token is the one special
}

// A reading is what the model made of one window.
type reading struct {
	window
	sequences []decode.Sequence
}

// A verdict is how well one window's reading serves the record. The kind decides
// first, and the merit among readings of one kind.
type verdict struct {
	kind  kind
	merit float64 // a log-probability
}

type kind int

// The kinds of reading, worst first.
const (
	nothing kind = iota // the model declined, or wrote nothing
	partial             // the answer runs up to an edge where the context goes on
	whole
)

// A run gives the model one input, end token included.
type run func(ctx context.Context, ids []int32) ([]decode.Sequence, error)

// readEach runs the model on the given windows of in.
func (g *Generator) readEach(ctx context.Context, in *input, windows []window, run run) ([]reading, error) {
	return inParallel(ctx, windows, func(ctx context.Context, w window) (reading, error) {
		sequences, err := run(ctx, append(in.ids(w), g.model.End))
		return reading{w, sequences}, err
	})
}

// inParallel maps items with do, a few at a time. A lone item stays on the
// caller's goroutine, from which it may stream.
func inParallel[T, R any](ctx context.Context, items []T, do func(context.Context, T) (R, error)) ([]R, error) {
	if len(items) == 1 {
		result, err := do(ctx, items[0])
		return []R{result}, err
	}
	results := make([]R, len(items))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelWindows)
	for i, item := range items {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				results[i], err = do(ctx, item)
			}
			return err
		})
	}
	return results, group.Wait()
}

// read runs the model on each window of in, and returns the reading with the
// best verdict, once each window's relevance is added to its merit.
func (g *Generator) read(ctx context.Context, in *input, run run, judge func(reading) verdict) (reading, error) {
	windows := in.windowsWithAnswer()
	readings, err := g.readEach(ctx, in, windows, run)
	if err != nil {
		return reading{}, err
	}
	if len(readings) == 1 {
		return readings[0], nil
	}

	best, top := 0, verdict{nothing, math.Inf(-1)}
	for i, relevance := range in.relevance(windows) {
		v := judge(readings[i])
		v.merit += relevance
		if v.kind > top.kind || v.kind == top.kind && v.merit > top.merit {
			best, top = i, v
		}
	}
	return readings[best], nil
}

// windowsWithAnswer returns the windows in which a given answer stands, as only
// those can support it. If there are none such, it returns all.
func (in *input) windowsWithAnswer() []window {
	field := in.field(qa.Answer)
	if len(in.windows) == 1 || field.len() == 0 {
		return in.windows
	}
	answer := newPassage(in.text(field), nil).fold().text
	windows := slices.DeleteFunc(slices.Clone(in.windows), func(w window) bool {
		return len(newPassage(in.text(w), nil).matches(answer)) == 0
	})
	if len(windows) == 0 {
		return in.windows
	}
	return windows
}

// atCutEdge reports whether text runs up to an edge where the context goes on.
// It may then be part of something longer, which the neighbour holds whole.
func (in *input) atCutEdge(w window, text string) bool {
	seen := strings.TrimSpace(in.text(w))
	return w.from > in.context.from && strings.HasPrefix(seen, text) ||
		w.to < in.context.to && strings.HasSuffix(seen, text)
}
