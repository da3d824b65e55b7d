package answer

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/internal/tokenizer"
	"github.com/lory-qa/lory/qa"
)

// answerRaw answers a record whose Input goes to the model as it stands.
func (g *Generator) answerRaw(ctx context.Context, rec qa.Record, stream *streamer) (qa.Record, error) {
	tokens := g.model.Tokenizer.EncodeRaw(rec.Input)
	if len(tokens) >= g.model.Window {
		return rec, fmt.Errorf("input: at %d tokens, is too long for the model's window of %d; only a context can be read in parts",
			len(tokens), g.model.Window)
	}
	d := draft{Record: rec}
	lacking := lackedBy(g.model.Tokenizer, rec.Input, tokens)
	if len(lacking) > 0 {
		d.warn(lacking.warning("input"))
	}

	var err error
	if ids := append(tokenizer.IDs(tokens), g.model.End); len(rec.Candidates) > 0 {
		err = g.chooseRaw(ctx, &d, ids)
	} else {
		err = g.writeRaw(ctx, &d, ids, sources{newPassage(rec.Input, lacking)}, stream)
	}
	if err != nil {
		return rec, err
	}
	d.warnIfNothingWritten()
	stream.send("", d.Output)
	return d.Record, nil
}

func (g *Generator) chooseRaw(ctx context.Context, d *draft, ids []int32) error {
	replies, err := g.encodeReplies(d, choices{"candidates", d.Candidates}, d.Candidates, g.model.Tokenizer.EncodeRaw)
	if err != nil {
		return err
	}
	sequences, err := g.model.Decoder.Score(ctx, ids, replies)
	if err != nil {
		return err
	}
	chosen := d.score(ruleSum, compete(d.Candidates, logProbs(sequences)))
	d.Output, d.Confidence = chosen.Text, chosen.Probability
	return nil
}

func (g *Generator) writeRaw(ctx context.Context, d *draft, ids []int32, given sources, stream *streamer) error {
	output := func(tokens []int32) string {
		text, _ := g.spell(tokens)
		return given.restore(strings.TrimSpace(text))
	}
	request := decode.Request{Input: ids, Generation: d.Generation}
	if stream != nil {
		request.OnTokens = func(tokens []int32) { stream.send("", output(g.wholeWords(tokens))) }
	}
	sequences, err := g.model.Decoder.Generate(ctx, request)
	if err != nil {
		return err
	}
	for i, sequence := range sequences {
		alt := qa.Alternative{Output: output(sequence.Tokens), Confidence: math.Exp(sequence.LogProb()), Stop: stopOf(sequence)}
		if i == 0 {
			d.Output, d.Confidence, d.Stop = alt.Output, alt.Confidence, alt.Stop
		} else {
			d.Alternatives = append(d.Alternatives, alt)
		}
	}
	d.warn(gapWarning("output", d.Output)...)
	return nil
}
