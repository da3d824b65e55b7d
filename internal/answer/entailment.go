package answer

import (
	"context"
	"slices"
	"strings"

	"github.com/lory-qa/lory/qa"
)

// hypothesis is the default template, as in Transformers.
const hypothesis = "This example is {}."

// inference finds the logits of a head that was trained on natural language
// inference (NLI). A head of two labels has the other in place of contradiction.
func inference(labels []string) (entails, contradicts int, ok bool) {
	index := func(prefix string) int {
		return slices.IndexFunc(labels, func(label string) bool { return strings.HasPrefix(strings.ToLower(label), prefix) })
	}
	entails, contradicts = index("entail"), index("contradict")
	if len(labels) == 2 {
		contradicts = 1 - entails
	}
	return entails, contradicts, entails >= 0 && contradicts >= 0
}

// labelByEntailment gives labels that the model was not trained on, by whether the
// text entails a sentence about each.
func (e *Encoder) labelByEntailment(ctx context.Context, d *draft, entails, contradicts int) error {
	labels := d.labels()
	in := d.encode(e.model.Tokenizer, qa.Context)
	sentences := d.encodeChoices(e.model.Tokenizer, choices{"options", labels}, d.sentences(hypothesis), e.model.Tokenizer.Encode)
	byWindow, err := e.runPairs(ctx, in, "options", sentences...)
	if err != nil {
		return err
	}
	if d.judgesAlone() {
		d.labelEach(ruleEntailment, labels, byLabel(len(labels), byWindow, func(logits [][]float32, i int) float64 {
			return against(logits[i][entails], logits[i][contradicts])
		}))
		return nil
	}
	d.labelOnce(ruleEntailment, labels, in.windows, mapped(byWindow, func(bySentence [][]float32) []float64 {
		return logSoftmax(mapped(bySentence, func(logits []float32) float32 { return logits[entails] }))
	}))
	return nil
}
