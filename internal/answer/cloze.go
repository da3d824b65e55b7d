package answer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tokenizer"
	"github.com/lory-qa/lory/qa"
)

// maxClozeTokens bounds the tokens read for one record. A text is read once for
// each of its tokens, so this is four options in texts of 512.
const maxClozeTokens = 1 << 20

// maskSpellings mark the blank in Transformers' fill-mask pipeline.
var maskSpellings = []string{"[MASK]", "<mask>"}

// cloze answers with a masked language model. Each option completes a text, and
// the text whose tokens are on average the most predictable wins.
func (e *Encoder) cloze(ctx context.Context, d *draft) error {
	c := d.choices()
	texts, err := e.clozeTexts(d, c)
	if err != nil {
		return err
	}
	byText, err := e.maskedLogProbs(ctx, texts)
	if err != nil {
		return err
	}
	d.pick(ruleMaskedMean, competeByMean(c.texts, byText))
	d.locate(0)
	return nil
}

// clozeTexts returns the tokens of the text that each choice completes.
func (e *Encoder) clozeTexts(d *draft, c choices) ([][]int32, error) {
	stem := d.encode(e.model.Tokenizer, qa.Context, qa.Explanation, qa.Question)
	options := mapped(c.texts, strings.TrimSpace)
	d.encodeChoices(e.model.Tokenizer, c, options, e.model.Tokenizer.Encode) // for its warnings

	before, after := stem.Text+" ", ""
	switch blanks := blanksIn(stem.Text, stem.Fields[qa.Question]); {
	case len(blanks) == 1:
		before, after = stem.Text[:blanks[0].Start], stem.Text[blanks[0].End:]
	case len(blanks) > 1:
		d.warnf("question: has %d blanks, so each option follows it and fills none", len(blanks))
	}
	if slices.ContainsFunc(maskSpellings, func(mask string) bool { return strings.Contains(d.Question, mask) }) {
		d.warn("question: a mask token's spelling is read as plain text; write _ for the blank")
	}

	special := len(e.model.Tokenizer.Frame(nil, nil).IDs)
	texts, cost := make([][]int32, len(options)), 0
	for i, option := range options {
		texts[i] = tokenizer.IDs(e.model.Tokenizer.Encode(before + option + after))
		n := len(texts[i])
		switch cost += n * (n + special); {
		case n == 0:
			return nil, fmt.Errorf("%s[%d]: %s", c.field, i, unreadable)
		case n+special > e.model.Window:
			return nil, fmt.Errorf("%s[%d]: at %d tokens with the question and context, is too long for the model's window of %d; a masked language model cannot read in parts, so use %s",
				c.field, i, n, e.model.Window, writers)
		case cost > maxClozeTokens:
			return nil, fmt.Errorf("%s: a masked language model reads each text once for every token in it, which here is over the limit of %d tokens in all; use %s",
				c.field, maxClozeTokens, writers)
		}
	}
	return texts, nil
}

// blanksIn returns the runs of underscores within a part of text, less those
// inside a word, as in snake_case.
func blanksIn(text string, part qa.Span) []qa.Span {
	var blanks []qa.Span
	for end := part.Start; ; {
		i := strings.IndexByte(text[end:part.End], '_')
		if i < 0 {
			return blanks
		}
		start := end + i
		end = part.End - len(strings.TrimLeft(text[start:part.End], "_"))
		before, _ := around(text, start)
		if _, after := around(text, end); !joined(before, after) {
			blanks = append(blanks, qa.Span{Start: start, End: end})
		}
	}
}

// maskedLogProbs returns, for each token of each text, its log-probability when
// it alone is masked.
func (e *Encoder) maskedLogProbs(ctx context.Context, texts [][]int32) ([][]float32, error) {
	mask, ok := e.model.Tokenizer.Mask()
	if !ok {
		return nil, errors.New("the model's tokenizer has no mask token")
	}
	outputs, err := e.model.Runner.Run(ctx, func(yield func(nn.Text) bool) {
		for _, ids := range texts {
			framed := e.model.Tokenizer.Frame(ids, nil)
			for i, id := range ids {
				text := nn.Text{Tokens: slices.Clone(framed.IDs), Segments: framed.Segments, Masked: framed.First + i, Target: id}
				if text.Tokens[text.Masked] = mask; !yield(text) {
					return
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	byText := make([][]float32, len(texts))
	for i, ids := range texts {
		byText[i], outputs = slices.Concat(outputs[:len(ids)]...), outputs[len(ids):]
	}
	return byText, nil
}

// competeByMean takes the softmax of the mean of each text's log-probabilities.
// That of their sums would favour short texts, and be far too sure: every token
// is predicted from all the others, so the same evidence counts many times.
func competeByMean(texts []string, byText [][]float32) []qa.Score {
	sums, means := make([]float64, len(texts)), make([]float64, len(texts))
	for i, logProbs := range byText {
		for _, logProb := range logProbs {
			sums[i] += float64(logProb)
		}
		means[i] = sums[i] / float64(len(logProbs))
	}
	scores := compete(texts, means)
	for i, sum := range sums {
		scores[i].LogProb = sum
	}
	return scores
}
