// Package answer turns a record into its result with a model.
//
// A [Generator] does so with a text-to-text model. It fills the wanted slots in
// steps, each step seeing what the earlier ones wrote. A step either chooses
// among texts by scoring them, or has the model write.
//
// An [Encoder] does so with a model that only reads. It fills the answer by the
// one method that the model's head allows: it finds a span of the context,
// chooses an option, or gives a label.
package answer

import (
	"context"
	"errors"
	"slices"

	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/internal/tokenizer"
	"github.com/lory-qa/lory/qa"
)

// Decoder runs the model. It is safe for concurrent use; see [decode.Scheduler].
type Decoder interface {
	Generate(ctx context.Context, request decode.Request) ([]decode.Sequence, error)
	Score(ctx context.Context, input []int32, candidates [][]int32) ([]decode.Sequence, error)
}

// Config describes a text-to-text model.
type Config struct {
	Decoder   Decoder
	Tokenizer *tokenizer.Tokenizer
	Dialect   prompt.Dialect
	End       int32 // the token that closes an input or an output
	Window    int   // how many tokens the model reads at once, End included
}

// A Generator answers records with a text-to-text model. It is safe for
// concurrent use.
type Generator struct {
	model Config
}

// NewGenerator returns a Generator for the model that config describes.
func NewGenerator(config Config) *Generator {
	return &Generator{model: config}
}

// Answer fills the wanted slots and the result of rec, which has been through
// [qa.Record.Prepare]. On an error it returns rec unchanged.
//
// If stream is not nil, it is called on the caller's goroutine with pieces of
// text that, slot by slot, add up to the values returned. The pieces of
// [qa.Result.Output] come under the empty slot.
func (g *Generator) Answer(ctx context.Context, rec qa.Record, stream func(qa.Slot, string)) (qa.Record, error) {
	if rec.Top > 1 {
		return rec, errors.New("top: a text-to-text model gives runners-up through num_beams and num_return_sequences; for top, use " + spanReaders)
	}
	if rec.Input != "" {
		return g.answerRaw(ctx, rec, newStreamer(stream))
	}
	start := newDraft(rec)
	if rec.Classify != nil {
		return start.answerBy(ctx, g.classify, stream)
	}
	if err := g.model.Dialect.Check(start.angle.Want); err != nil {
		return rec, err
	}
	drafts, err := g.complete(ctx, start, newStreamer(stream))
	if err != nil {
		return rec, err
	}
	drafts[0].warnIfNothingWritten()
	best := drafts[0].Record
	best.Candidates, best.Generation = rec.Candidates, rec.Generation
	for _, d := range drafts[1:] {
		best.Alternatives = append(best.Alternatives, d.alternative(start.angle.Want))
	}
	return best, nil
}

// complete takes steps until d wants nothing more. It returns the best result,
// then one for each runner-up of the first search that had any.
func (g *Generator) complete(ctx context.Context, d draft, stream *streamer) ([]draft, error) {
	if len(d.angle.Want) == 0 {
		return []draft{d}, nil
	}
	branches, err := g.step(ctx, d, stream)
	if err != nil {
		return nil, err
	}
	stream.finish(d, branches[0])

	var done []draft
	for _, branch := range branches {
		if len(branches) > 1 {
			branch.Generation.NumReturnSequences = 1
		}
		drafts, err := g.complete(ctx, branch, stream)
		if err != nil {
			return nil, err
		}
		done, stream = append(done, drafts...), nil
	}
	return done, nil
}

// step fills d's first wanted slot, and perhaps others, in one way or several.
func (g *Generator) step(ctx context.Context, d draft, stream *streamer) ([]draft, error) {
	angle := d.angle
	if len(d.Candidates) > 0 {
		return g.choose(ctx, d, choices{"candidates", d.Candidates})
	}
	if at := slices.Index(angle.Want, qa.Answer); at >= 0 && d.knows(qa.Options) {
		if at == 0 {
			return g.choose(ctx, d, choices{"options", d.Options})
		}
		angle.Want = angle.Want[:at] // the answer is chosen later, never written
	}
	p := g.model.Dialect.Prompt(d.Values, angle)
	if d.MustAnswer {
		p = g.model.Dialect.Insist(d.Values, angle)
	}
	if p.Distractor {
		return g.distract(ctx, d)
	}
	return g.write(ctx, d, p, stream)
}
