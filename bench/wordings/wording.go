package main

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/lory-qa/lory/internal/answer"
	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/qa"
)

// A wording is a prompt with places for a record's values: {Q}, {A}, {C}, {E},
// and the options as "- {M}", "(A) {M}" or "A. {M}".
type wording string

// shipped returns the Flan dialect's own wording for an angle, and for a
// question with the given opening.
func shipped(angle qa.Angle, opening string) wording {
	places := qa.Values{Question: opening + "{Q}", Options: []string{"{M}"}, Answer: "{A}", Context: "{C}", Explanation: "{E}"}
	return wording(strings.NewReplacer("\n", " ", opening+"{Q}", "{Q}").Replace(prompt.Flan.Prompt(places, angle).Text))
}

func (w wording) fill(v qa.Values) string {
	list := func(label func(i int) string) string {
		items := make([]string, len(v.Options))
		for i, option := range v.Options {
			items[i] = label(i) + " " + option
		}
		return strings.Join(items, " ")
	}
	return strings.NewReplacer(
		"{Q}", v.Question, "{A}", v.Answer, "{C}", v.Context, "{E}", v.Explanation,
		"- {M}", list(func(int) string { return "-" }),
		"(A) {M}", qa.JoinOptions(v.Options),
		"A. {M}", list(func(i int) string { return letter(i) + "." }),
	).Replace(string(w))
}

func (w wording) String() string { return "`" + string(w) + "`" }

func letter(i int) string { return string(rune('A' + i)) }

// reworded puts its own input in place of Lory's, so that a rival's reply goes
// through the same steps.
type reworded struct {
	answer.Decoder
	input []int32
	once  bool // leave later requests, which refill options, as they are
}

func (r *reworded) Generate(ctx context.Context, request decode.Request) ([]decode.Sequence, error) {
	if r.input != nil {
		request.Input = r.input
	}
	if r.once {
		r.input = nil
	}
	return r.Decoder.Generate(ctx, request)
}

// A trial compares wordings of one angle that generates.
type trial struct {
	angle   qa.Angle
	opening string // of the questions, if it decides the wording
	items   []qa.Record
	rivals  []wording
	columns []string
	// grade returns the figure in each column for a result, whose gold values are
	// in Expected.
	grade func(context.Context, qa.Record) ([]float64, error)
}

func (b *bench) compare(ctx context.Context, t trial) error {
	printHeader(t.angle.String(), len(t.items), append(t.columns, "Tokens")...)
	for _, w := range append([]wording{shipped(t.angle, t.opening)}, t.rivals...) {
		figures, err := means(ctx, t.items, func(ctx context.Context, i int, rec qa.Record) ([]float64, error) {
			rec.Given, rec.Want = t.angle.Given, t.angle.Want
			input := b.encode(w.fill(rec.Values))
			got, err := b.ask(ctx, &reworded{b.model.Scheduler, input, t.angle.Want[0] == qa.Options}, rec)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", rec.ID, err)
			}
			if i < b.show {
				log.Printf("%s [%s] => %s", rec.Question, rec.Answer, got.Text(t.angle.Want[0]))
			}
			figures, err := t.grade(ctx, got)
			return append(figures, float64(len(input))), err
		})
		if err != nil {
			return err
		}
		printRow(w.String(), figures...)
	}
	return nil
}
