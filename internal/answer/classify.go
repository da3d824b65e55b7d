package answer

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/lory-qa/lory/qa"
)

// evenOdds is the probability from which a label judged on its own applies, by default.
const evenOdds = 0.5

// judgesAlone reports whether each of the given labels is judged on its own.
func (d *draft) judgesAlone() bool { return d.Classify.MultiLabel || len(d.labels()) == 1 }

// labels returns the labels that the record gives, if any.
func (d *draft) labels() []string {
	if !d.knows(qa.Options) {
		return nil
	}
	return d.Options
}

// sentences puts each label into the record's template, or else into fallback.
func (d *draft) sentences(fallback string) []string {
	return mapped(d.labels(), func(label string) string {
		return strings.Replace(cmp.Or(d.Classify.Template, fallback), "{}", strings.TrimSpace(label), 1)
	})
}

// labelOnce gives the text the one label that fits it best, from the labels'
// log-probabilities in each window. Every part of the text has a say, in
// proportion to its length.
func (d *draft) labelOnce(rule string, labels []string, windows []window, byWindow [][]float64) {
	means, total := make([]float64, len(labels)), 0.0
	for w, logProbs := range byWindow {
		weight := float64(max(windows[w].len(), 1))
		total += weight
		for i, logProb := range logProbs {
			means[i] += (logProb - means[i]) * (weight / total)
		}
	}
	d.pick(rule, compete(labels, means))
	d.declineBelow(d.minConfidence(0))
}

// labelEach gives the text every label that applies, from each label's
// log-probability in each window. A label applies if it does to any part.
func (d *draft) labelEach(rule string, labels []string, table [][]float64) {
	scores := make([]qa.Score, len(labels))
	for i, logProbs := range table {
		scores[i] = qa.Score{Text: labels[i], LogProb: slices.Max(logProbs)}
		if !repeats(labels, i) {
			scores[i].Probability = math.Exp(scores[i].LogProb)
		}
	}
	least := d.minConfidence(evenOdds)
	likelier := func(a, b qa.Score) int { return cmp.Compare(b.Probability, a.Probability) }
	for _, score := range slices.SortedStableFunc(slices.Values(scores), likelier) {
		if score.Probability >= least {
			d.Labels = append(d.Labels, score.Text)
		}
	}
	d.pick(rule, scores)
	d.declineBelow(least)
	if d.Labels == nil && d.MustAnswer {
		d.Labels = []string{d.Answer}
	}
}

func (d *draft) minConfidence(fallback float64) float64 {
	return *cmp.Or(d.Classify.MinConfidence, &fallback)
}

// declineBelow withdraws an answer that is not sure enough. The confidence that
// fell short stays.
func (d *draft) declineBelow(least float64) {
	if d.Confidence < least && !d.MustAnswer {
		d.Answer, d.Choice, d.NoAnswer = "", nil, true
	}
}

// byLabel gathers what logProb says of each of n labels in each window's output.
func byLabel[T any](n int, byWindow []T, logProb func(output T, label int) float64) [][]float64 {
	table := make([][]float64, n)
	for i := range table {
		table[i] = mapped(byWindow, func(output T) float64 { return logProb(output, i) })
	}
	return table
}
