package main

import (
	"context"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/metric"
	"github.com/lory-qa/lory/qa"
)

func angle(want qa.Slot, given ...qa.Slot) qa.Angle {
	return qa.Angle{Given: given, Want: []qa.Slot{want}}
}

func f1(prediction, gold string) float64 { return 100 * metric.F1(prediction, []string{gold}) }

func gradeAnswer(_ context.Context, got qa.Record) ([]float64, error) {
	return []float64{f1(got.Answer, got.Expected.Answer), percent(got.NoAnswer)}, nil
}

func (b *bench) open(ctx context.Context) error {
	return b.compare(ctx, trial{
		angle:   angle(qa.Answer, qa.Question),
		items:   slices.Concat(b.arcEasy[:150], b.commonsense[:150]),
		rivals:  []wording{"Q: {Q} A:", "Answer this question: {Q}"},
		columns: []string{"F1", "No answer"},
		grade:   gradeAnswer,
	})
}

// read compares wordings on questions with their passages, then on questions
// with another's passage, which should get no answer.
func (b *bench) read(ctx context.Context) error {
	t := trial{
		angle: angle(qa.Answer, qa.Question, qa.Context),
		items: b.squad[:300],
		rivals: []wording{
			"{C} {Q}",
			"Article: {C} Question: {Q}",
			"{C} {Q} (or unanswerable)",
			`{C} {Q} (If the question is unanswerable, say "unanswerable")`,
		},
		columns: []string{"F1", "No answer"},
		grade:   gradeAnswer,
	}
	if err := b.compare(ctx, t); err != nil {
		return err
	}
	t.items = slices.Clone(b.squad[:60])
	for i := range t.items {
		t.items[i].Context, t.items[i].Answer = b.squad[300+i].Context, ""
	}
	return b.compare(ctx, t)
}

func (b *bench) yesNo(ctx context.Context) error {
	return b.compare(ctx, trial{
		angle:   angle(qa.Answer, qa.Question, qa.Context),
		opening: "Is ",
		items:   b.boolQ[:200],
		rivals:  []wording{"Article: {C} Question: {Q} (or unanswerable)"},
		columns: []string{"F1", "No answer"},
		grade:   gradeAnswer,
	})
}

// question grades a written question by its words, and by whether it leads back
// to the answer that it was written for.
func (b *bench) question(ctx context.Context) error {
	return b.compare(ctx, trial{
		angle: angle(qa.Question, qa.Answer, qa.Context),
		items: b.squad[:100],
		rivals: []wording{
			"{C} Write a question whose answer is: {A}",
			"Generate a question about the passage with the answer {A}. Passage: {C}",
			`{C} Generate a question that has the answer "{A}".`,
		},
		columns: []string{"F1", "Round-trip F1"},
		grade: func(ctx context.Context, got qa.Record) ([]float64, error) {
			back, err := b.ask(ctx, b.model.Scheduler, qa.Record{Values: qa.Values{Question: got.Question, Context: got.Context}})
			return []float64{f1(got.Question, got.Expected.Question), f1(back.Answer, got.Answer)}, err
		},
	})
}

// options grades each distractor by the closest of the exam's own.
func (b *bench) options(ctx context.Context) error {
	return b.compare(ctx, trial{
		angle:   angle(qa.Options, qa.Question, qa.Answer),
		items:   slices.Concat(b.arcEasy[:40], b.commonsense[:40]),
		rivals:  []wording{"{Q}", "Generate a plausible but incorrect answer to the question. Question: {Q} Wrong answer:", "{Q} OPTIONS: - {A} -"},
		columns: []string{"F1", "All four"},
		grade: func(_ context.Context, got qa.Record) ([]float64, error) {
			var total float64
			for _, option := range got.Options {
				var closest float64
				for _, gold := range got.Expected.Options {
					if option != got.Answer && gold != got.Answer {
						closest = max(closest, f1(option, gold))
					}
				}
				total += closest
			}
			return []float64{total / 3, percent(len(got.Options) == 4)}, nil
		},
	})
}

// explanation grades against the fact that each OpenBookQA question was built on,
// then against the sentence of a SQuAD passage that holds the answer.
func (b *bench) explanation(ctx context.Context) error {
	t := trial{
		angle: angle(qa.Explanation, qa.Question, qa.Answer),
		items: b.openBook[:100],
		rivals: []wording{
			"Question: {Q} Answer: {A} Explain why.",
			"Question: {Q} Answer: {A} What fact supports this?",
			"{Q} The answer is {A}. Give the rationale.",
		},
		columns: []string{"F1"},
		grade: func(_ context.Context, got qa.Record) ([]float64, error) {
			return []float64{f1(got.Explanation, got.Expected.Explanation)}, nil
		},
	}
	if err := b.compare(ctx, t); err != nil {
		return err
	}
	t.angle = angle(qa.Explanation, qa.Question, qa.Answer, qa.Context)
	t.rivals = []wording{"{C} Q: {Q} A: {A} Explanation:", "{C} Question: {Q} Answer: {A} Explain why."}
	t.items = slices.Clone(b.squad[:60])
	for i, rec := range t.items {
		sentences := strings.SplitAfter(rec.Context, ". ")
		t.items[i].Explanation = sentences[max(0, slices.IndexFunc(sentences, func(s string) bool { return strings.Contains(s, rec.Answer) }))]
	}
	return b.compare(ctx, t)
}
