package answer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lory-qa/lory/qa"
)

// classify labels a text with a classifier. An NLI model takes any labels, unless
// a question makes the text one of a pair, such as it was trained on.
func (e *Encoder) classify(ctx context.Context, d *draft) error {
	if e.model.Regression {
		return errors.New("classify: the model's problem_type is regression, so it gives a quantity and no label; it can rank options, and for labels use " + labellers)
	}
	if entails, contradicts, ok := inference(e.model.Labels); ok && !d.knows(qa.Question) {
		if len(d.labels()) == 0 {
			return fmt.Errorf("options: an NLI model needs labels to choose from, or a question as the hypothesis for its own: %s", listed(e.model.Labels))
		}
		return e.labelByEntailment(ctx, d, entails, contradicts)
	}
	if d.Classify.Template != "" {
		return fmt.Errorf("classify.template: has no effect on a model's own labels; use %s, and give no question", labellers)
	}
	return e.labelAsTrained(ctx, d)
}

// labelAsTrained gives the head's own labels, or those of them that d lists.
func (e *Encoder) labelAsTrained(ctx context.Context, d *draft) error {
	labels := d.labels()
	if len(labels) == 0 {
		labels = e.model.Labels
	}
	places, err := e.placesOf(d, labels)
	if err != nil {
		return err
	}
	question, err := e.encodeQuestion(d)
	if err != nil {
		return err
	}
	in := d.encode(e.model.Tokenizer, qa.Context)
	pairs, err := e.runPairs(ctx, in, "question", question)
	if err != nil {
		return err
	}
	byWindow := slices.Concat(pairs...)

	trainedAlone := e.model.MultiLabel || len(e.model.Labels) == 1
	switch {
	case trainedAlone || d.Classify.MultiLabel:
		if !trainedAlone {
			d.warn("classify.multi_label: the model was trained to give one label, so its probabilities for several are rough")
		}
		d.labelEach(ruleSigmoid, labels, byLabel(len(labels), byWindow, func(logits []float32, i int) float64 {
			return against(logits[places[i]], 0)
		}))
	case len(labels) == 1:
		d.labelEach(ruleSoftmax, labels, byLabel(1, byWindow, func(logits []float32, _ int) float64 {
			return logSoftmax(logits)[places[0]]
		}))
	default:
		d.labelOnce(ruleSoftmax, labels, in.windows, mapped(byWindow, func(logits []float32) []float64 {
			logProbs := logSoftmax(logits)
			return mapped(places, func(place int) float64 { return logProbs[place] })
		}))
	}
	return nil
}

// placesOf finds labels among the head's own: as written, or else in any case.
func (e *Encoder) placesOf(d *draft, labels []string) ([]int, error) {
	places := make([]int, len(labels))
	for i, label := range labels {
		if places[i] = slices.Index(e.model.Labels, label); places[i] < 0 {
			places[i] = slices.IndexFunc(e.model.Labels, func(own string) bool { return strings.EqualFold(own, strings.TrimSpace(label)) })
		}
		if places[i] < 0 {
			return nil, fmt.Errorf("options: the model has no label %.60q, only %s; for labels of your own, give no question and use %s",
				label, listed(e.model.Labels), labellers)
		}
		if repeats(labels, i) {
			d.warnRepeated("options", label)
		} else if first := slices.Index(places, places[i]); first < i {
			return nil, fmt.Errorf("options: %.60q and %.60q are the same label of the model", labels[first], label)
		}
	}
	return places, nil
}

func listed(labels []string) string {
	return strings.Join(mapped(labels, func(label string) string { return fmt.Sprintf("%q", label) }), ", ")
}
