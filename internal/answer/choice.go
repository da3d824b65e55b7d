package answer

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/lory-qa/lory/qa"
)

// choose answers with a head that gives one logit to the pair of the question and
// an option. An option counts by the window of the context that favours it most.
func (e *Encoder) choose(ctx context.Context, d *draft) error {
	c := d.choices()
	in := d.encode(e.model.Tokenizer, qa.Context, qa.Explanation, qa.Question)
	options := d.encodeChoices(e.model.Tokenizer, c, mapped(c.texts, strings.TrimSpace), e.model.Tokenizer.Encode)
	byWindow, err := e.runPairs(ctx, in, c.field, options...)
	if err != nil {
		return err
	}
	logits := slices.Repeat([]float32{-math.MaxFloat32}, len(options))
	for _, byOption := range byWindow {
		for i, output := range byOption {
			logits[i] = max(logits[i], output[0])
		}
	}
	d.pick(ruleSoftmax, compete(c.texts, logSoftmax(logits)))
	d.locate(0)
	return nil
}
