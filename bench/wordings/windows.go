package main

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/lory-qa/lory/internal/answer"
	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/qa"
)

// recorded keeps the reply to every window, for rival rules to choose among.
type recorded struct {
	answer.Decoder
	mu      sync.Mutex
	replies []decode.Sequence
}

func (r *recorded) Generate(ctx context.Context, request decode.Request) ([]decode.Sequence, error) {
	sequences, err := r.Decoder.Generate(ctx, request)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.replies = append(r.replies, sequences...)
	return sequences, err
}

// windows hides each question's passage among others, and compares rules for
// choosing among the windows that give an answer.
func (b *bench) windows(ctx context.Context) error {
	const passages = 10
	items := b.squad[:120]
	figures, err := means(ctx, items, func(ctx context.Context, i int, rec qa.Record) ([]float64, error) {
		var texts []string
		for _, other := range b.squad[len(items)+i*passages:][:passages-1] {
			texts = append(texts, other.Context)
		}
		rec.Context = strings.Join(slices.Insert(texts, i%passages, rec.Context), "\n\n")
		model := &recorded{Decoder: b.model.Scheduler}
		got, err := b.ask(ctx, model, rec)
		if err != nil {
			return nil, err
		}
		answers := slices.DeleteFunc(model.replies, func(s decode.Sequence) bool {
			return b.model.Tokenizer.Decode(s.Tokens) == "unanswerable"
		})
		best := func(rule func(decode.Sequence) float64) float64 {
			if len(answers) == 0 {
				return 0
			}
			return b.gradeReply(slices.MaxFunc(answers, func(x, y decode.Sequence) int { return cmp.Compare(rule(x), rule(y)) }), rec)
		}
		return []float64{
			f1(got.Answer, rec.Answer),
			best(decode.Sequence.LogProb),
			best(func(s decode.Sequence) float64 { return s.LogProb() / float64(len(s.Tokens)) }),
			best(func(s decode.Sequence) float64 { return b.gradeReply(s, rec) }),
		}, nil
	})
	if err != nil {
		return err
	}
	printHeader("QC->A in windows", len(items), "F1")
	for i, rule := range []string{"log-probability and shared words", "log-probability", "log-probability per token", "the best possible choice"} {
		printRow(rule, figures[i])
	}
	return nil
}

func (b *bench) gradeReply(s decode.Sequence, rec qa.Record) float64 {
	return f1(b.model.Tokenizer.Decode(s.Tokens), rec.Answer)
}
