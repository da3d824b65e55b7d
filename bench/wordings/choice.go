package main

import (
	"context"
	"slices"
	"strings"

	"github.com/lory-qa/lory/qa"
)

// choice compares wordings of multiple choice, each under three scoring rules.
func (b *bench) choice(ctx context.Context) error {
	items := slices.Concat(b.arcEasy[:250], b.arcChallenge[:250], b.openBook[:250], b.commonsense[:250])
	choosing := angle(qa.Answer, qa.Question, qa.Options)
	printHeader(choosing.String(), len(items), "Sum", "Per token", "Per character", "Tokens")
	for _, form := range []struct {
		wording wording
		label   string // the form of the label to score; the option's text if empty
	}{
		{shipped(choosing, ""), ""},
		{"Question: {Q} OPTIONS: - {M} Answer:", ""},
		{"{Q} (A) {M}", ""},
		{"{Q} (A) {M}", "(A)"},
		{"{Q} A. {M} Answer:", "A"},
	} {
		figures, err := means(ctx, items, func(ctx context.Context, _ int, rec qa.Record) ([]float64, error) {
			replies := slices.Clone(rec.Options)
			if form.label != "" {
				for i := range replies {
					replies[i] = strings.Replace(form.label, "A", letter(i), 1)
				}
			}
			return b.gradeChoice(ctx, form.wording.fill(rec.Values), replies, slices.Index(rec.Options, rec.Answer))
		})
		if err != nil {
			return err
		}
		name := form.wording.String()
		if form.label != "" {
			name += ", scoring `" + form.label + "`"
		}
		printRow(name, figures...)
	}
	return nil
}

// gradeChoice returns whether each rule picks the reply at key, then the length
// of the prompt.
func (b *bench) gradeChoice(ctx context.Context, prompt string, replies []string, key int) ([]float64, error) {
	input, candidates := b.encode(prompt), make([][]int32, len(replies))
	for i, reply := range replies {
		candidates[i] = b.encode(reply)
	}
	sequences, err := b.model.Scheduler.Score(ctx, input, candidates)
	if err != nil {
		return nil, err
	}
	var sum, perToken, perCharacter []float64
	for i, s := range sequences {
		sum = append(sum, s.LogProb())
		perToken = append(perToken, s.LogProb()/float64(len(s.Tokens)))
		perCharacter = append(perCharacter, s.LogProb()/float64(len(replies[i])))
	}
	right := func(scores []float64) float64 { return percent(slices.Index(scores, slices.Max(scores)) == key) }
	return []float64{right(sum), right(perToken), right(perCharacter), float64(len(input))}, nil
}
