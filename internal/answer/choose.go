package answer

import (
	"context"
	"fmt"
	"slices"

	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/internal/tokenizer"
	"github.com/lory-qa/lory/qa"
)

// choose fills d's first wanted slot with the choice that is the likeliest reply.
func (g *Generator) choose(ctx context.Context, d draft, c choices) ([]draft, error) {
	slot := d.angle.Want[0]
	in, err := g.encode(g.model.Dialect.Prompt(d.Values, qa.Angle{Given: d.angle.Given, Want: []qa.Slot{slot}}))
	if err != nil {
		return nil, err
	}
	d.warn(in.warnings...)
	replies, err := g.encodeReplies(&d, c, mapped(c.texts, in.Reply), g.model.Tokenizer.Encode)
	if err != nil {
		return nil, err
	}
	best, err := g.read(ctx, in, g.scoring(replies), func(r reading) verdict {
		return verdict{whole, slices.Max(logProbs(r.sequences))}
	})
	if err != nil {
		return nil, err
	}

	chosen := d.score(ruleSum, compete(c.texts, logProbs(best.sequences)))
	if slot == qa.Options {
		d.Options = splitOptions(chosen.Text)
	} else {
		d.SetText(slot, chosen.Text)
	}
	if slot == qa.Answer {
		d.locate(in.offset(best.window))
	}
	d.Candidates = nil
	d.settle(slot, chosen.Probability)
	return []draft{d}, nil
}

// encodeReplies returns the tokens to score for each choice, worded as a reply.
func (g *Generator) encodeReplies(d *draft, c choices, worded []string, encode func(string) []tokenizer.Token) ([][]int32, error) {
	replies := d.encodeChoices(g.model.Tokenizer, c, worded, encode)
	for i, reply := range replies {
		if len(reply) >= g.model.Window {
			return nil, fmt.Errorf("%s[%d]: at %d tokens, is too long for the model's window of %d", c.field, i, len(reply), g.model.Window)
		}
		replies[i] = append(reply, g.model.End)
	}
	return replies, nil
}

// scoring returns a run that scores replies.
func (g *Generator) scoring(replies [][]int32) run {
	return func(ctx context.Context, ids []int32) ([]decode.Sequence, error) {
		return g.model.Decoder.Score(ctx, ids, replies)
	}
}

func logProbs(sequences []decode.Sequence) []float64 {
	return mapped(sequences, decode.Sequence.LogProb)
}
