package answer

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/internal/tokenizer"
	"github.com/lory-qa/lory/qa"
)

// scoring names the rule by which texts compete: each by the sum of its tokens'
// log-probabilities, which is its probability as the model's whole reply.
const scoring = "sum"

// choose fills d's first wanted slot with the likeliest of texts, which came
// from the named field.
func (g *Generator) choose(ctx context.Context, d draft, field string, texts []string) ([]draft, error) {
	slot := d.angle.Want[0]
	in, err := g.encode(g.model.Dialect.Prompt(d.Values, qa.Angle{Given: d.angle.Given, Want: []qa.Slot{slot}}))
	if err != nil {
		return nil, err
	}
	d.warn(in.warnings...)
	replies, err := g.encodeReplies(&d, field, texts, func(text string) (string, []tokenizer.Token) {
		reply := in.Reply(text)
		return reply, g.model.Tokenizer.Encode(reply)
	})
	if err != nil {
		return nil, err
	}
	best, err := in.read(ctx, func(ctx context.Context, ids []int32) ([]decode.Sequence, error) {
		return g.model.Decoder.Score(ctx, ids, replies)
	}, func(r reading) verdict {
		return verdict{whole, r.sequences[likeliest(r.sequences)].LogProb()}
	})
	if err != nil {
		return nil, err
	}

	chosen := d.score(texts, best.sequences)
	if slot == qa.Options {
		d.Options = splitOptions(chosen.Text)
	} else {
		d.SetText(slot, chosen.Text)
	}
	if slot == qa.Answer && d.knows(qa.Context) {
		if span, ok := firstFrom(newPassage(d.Context, nil).exact(d.Answer), in.offset(best.window)); ok {
			d.Span = &span
		}
	}
	d.Candidates = nil
	d.settle(slot, chosen.Probability)
	return []draft{d}, nil
}

// encodeReplies returns the tokens to score for each of texts, and warns of what
// they lose.
func (g *Generator) encodeReplies(d *draft, field string, texts []string, encode func(string) (string, []tokenizer.Token)) ([][]int32, error) {
	replies := make([][]int32, len(texts))
	lacking := charset{}
	first := make(map[string]int, len(texts)) // by spelling, which text had it first
	for i, text := range texts {
		reply, tokens := encode(text)
		if len(tokens) >= g.model.Window {
			return nil, fmt.Errorf("%s[%d]: at %d tokens, is too long for the model's window of %d", field, i, len(tokens), g.model.Window)
		}
		replies[i] = append(tokenizer.IDs(tokens), g.model.End)
		maps.Copy(lacking, g.lacking(reply, tokens))
		spelling := fmt.Sprint(replies[i])
		switch j, ok := first[spelling]; {
		case !ok:
			first[spelling] = i
		case texts[j] == text:
			d.warnf("%s: %q is repeated, and only the first counts", field, text)
		default:
			d.warnf("%s: %q and %q tokenize alike, so the model cannot tell them apart", field, texts[j], text)
		}
	}
	if len(lacking) > 0 {
		d.warn(lacking.warning(field))
	}
	return replies, nil
}

// score returns the score of the likeliest of texts. The first choice made for a
// record is the one that its result reports.
func (d *draft) score(texts []string, sequences []decode.Sequence) qa.Score {
	choice := likeliest(sequences)
	scores := make([]qa.Score, len(texts))
	var total float64
	for i, sequence := range sequences {
		odds := math.Exp(sequence.LogProb() - sequences[choice].LogProb())
		if slices.Index(texts, texts[i]) < i {
			odds = 0 // or a repeat would halve its text's probability
		}
		scores[i] = qa.Score{Text: texts[i], Probability: odds, LogProb: sequence.LogProb()}
		total += odds
	}
	for i := range scores {
		scores[i].Probability /= total
	}
	if d.Scores == nil {
		d.Choice, d.Scores, d.Scoring = &choice, scores, scoring
	}
	return scores[choice]
}

// likeliest returns the index of the most probable sequence; the first, in a tie.
func likeliest(sequences []decode.Sequence) int {
	best := 0
	for i, sequence := range sequences {
		if sequence.LogProb() > sequences[best].LogProb() {
			best = i
		}
	}
	return best
}
