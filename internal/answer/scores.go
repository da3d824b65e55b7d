package answer

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/lory-qa/lory/internal/tokenizer"
	"github.com/lory-qa/lory/qa"
)

// The rules by which texts are scored, as [qa.Result.Scoring] names them.
const (
	ruleSum        = "sum"        // the log-probability of a text as the model's whole reply
	ruleYesNo      = "yes_no"     // the reply "yes" against "no"
	ruleMaskedMean = "pll_mean"   // the mean log-probability of a text's tokens, each masked in turn
	ruleSoftmax    = "softmax"    // a head's logits against each other
	ruleSigmoid    = "sigmoid"    // a head's logits, each on its own
	ruleEntailment = "entailment" // how surely the context entails a sentence about a label
)

// choices are texts to choose among, and the field of the record that gave them.
type choices struct {
	field string
	texts []string
}

// encodeChoices tokenizes each choice, in the wording that the model gets, and
// warns of what they lose.
func (d *draft) encodeChoices(t *tokenizer.Tokenizer, c choices, worded []string, encode func(string) []tokenizer.Token) [][]int32 {
	ids := make([][]int32, len(worded))
	lacking := charset{}
	first := make(map[string]int, len(worded)) // by spelling, which text had it first
	for i, text := range c.texts {
		tokens := encode(worded[i])
		ids[i] = tokenizer.IDs(tokens)
		maps.Copy(lacking, lackedBy(t, worded[i], tokens))
		if len(tokens) == 0 {
			d.warnf("%s[%d]: %s", c.field, i, unreadable)
		}
		spelling := fmt.Sprint(ids[i])
		switch j, ok := first[spelling]; {
		case !ok:
			first[spelling] = i
		case c.texts[j] == text:
			d.warnRepeated(c.field, text)
		default:
			d.warnf("%s: %q and %q tokenize alike, so the model cannot tell them apart", c.field, c.texts[j], text)
		}
	}
	if len(lacking) > 0 {
		d.warn(lacking.warning(c.field))
	}
	return ids
}

func (d *draft) warnRepeated(field, text string) {
	d.warnf("%s: %q is repeated, and only the first counts", field, text)
}

// compete shares a probability of 1 among texts, by their log-probabilities.
func compete(texts []string, logProbs []float64) []qa.Score {
	merits := slices.Clone(logProbs)
	for i := range texts {
		if repeats(texts, i) {
			merits[i] = math.Inf(-1) // or a repeat would halve its text's probability
		}
	}
	scores := make([]qa.Score, len(texts))
	for i, share := range logSoftmax(merits) {
		scores[i] = qa.Score{Text: texts[i], Probability: math.Exp(share), LogProb: logProbs[i]}
	}
	return scores
}

func repeats(texts []string, i int) bool { return slices.Contains(texts[:i], texts[i]) }

// score returns the best of scores. The first choice made for a record is the
// one that its result reports.
func (d *draft) score(rule string, scores []qa.Score) qa.Score {
	choice := 0
	for i, score := range scores {
		if score.Probability > scores[choice].Probability {
			choice = i
		}
	}
	if d.Scores == nil {
		d.Choice, d.Scores, d.Scoring = &choice, scores, rule
	}
	return scores[choice]
}

// pick makes the best of scores the answer.
func (d *draft) pick(rule string, scores []qa.Score) {
	best := d.score(rule, scores)
	d.Answer, d.Confidence = best.Text, best.Probability
}

// locate finds a chosen answer in the context, if that is given and holds it,
// preferring a place at or after the byte from.
func (d *draft) locate(from int) {
	if !d.knows(qa.Context) {
		return
	}
	if span, ok := firstFrom(newPassage(d.Context, nil).exact(d.Answer), from); ok {
		d.Span = &span
	}
}

// logSoftmax turns logits into log-probabilities.
func logSoftmax[T float32 | float64](logits []T) []float64 {
	top, total := float64(slices.Max(logits)), 0.0
	for _, logit := range logits {
		total += math.Exp(float64(logit) - top)
	}
	logProbs, logTotal := make([]float64, len(logits)), math.Log(total)
	for i, logit := range logits {
		logProbs[i] = float64(logit) - top - logTotal
	}
	return logProbs
}

// against returns the log-probability of yes, if no is its only rival.
func against[T float32 | float64](yes, no T) float64 { return logSoftmax([]T{yes, no})[0] }

// mapped returns what f makes of each item.
func mapped[T, R any](items []T, f func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
