package answer

import (
	"context"
	"math"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/qa"
)

const (
	minContextShare = 8 // a long context gets at least 1/8 of the model's window
	overlapShare    = 6 // neighbours share at least 1/6 of a full window's context
	parallelWindows = 8 // enough to fill a batch, and few enough to bound memory
)

// A window is a range of an input's tokens, end exclusive.
type window struct{ from, to int }

func (w window) len() int { return w.to - w.from }

// divide covers the context with overlapping windows of at most room tokens.
func (g *Generator) divide(in *input, room int) []window {
	overlap := room / overlapShare
	var windows []window
	from := in.context.from
	for in.context.to-from > room {
		to := g.breakBefore(in, from+room, overlap)
		windows = append(windows, window{from, to})
		from = g.breakBefore(in, to-overlap, overlap)
	}
	return append(windows, window{from, in.context.to})
}

// breakBefore returns the best place to cut, from at back to slack tokens earlier:
// the last start of a sentence, else of a word, else at itself.
func (g *Generator) breakBefore(in *input, at, slack int) int {
	word := 0
	for i := at; i > at-slack; i-- {
		if !g.startsWord(in.tokens[i].ID) {
			continue
		}
		if strings.ContainsAny(in.text(window{i - 1, i}), ".?!") {
			return i
		}
		word = max(word, i)
	}
	if word == 0 {
		return at
	}
	return word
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

// read runs the model on each window of in, and returns the reading with the
// best verdict, once each window's relevance is added to its merit.
func (in *input) read(
	ctx context.Context,
	run func(ctx context.Context, ids []int32) ([]decode.Sequence, error),
	judge func(reading) verdict,
) (reading, error) {
	windows := in.windowsWithAnswer()
	if len(windows) == 1 {
		sequences, err := run(ctx, in.ids(windows[0]))
		return reading{windows[0], sequences}, err
	}

	readings := make([]reading, len(windows))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelWindows)
	for i, w := range windows {
		group.Go(func() (err error) {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			readings[i].window = w
			readings[i].sequences, err = run(ctx, in.ids(w))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return reading{}, err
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
