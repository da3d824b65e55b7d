package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lory-qa/lory/qa"
)

// formatResult writes the wanted slots and then any alternatives. One wanted
// slot is its bare value, for $(lory ask ...); several get labels. The labels of a
// multi-label classification, and a span reader's top answers, get a line each.
func formatResult(r qa.Record) string {
	if len(r.Labels) > 0 {
		return formatLines(r.Labels...)
	}
	if r.Top > 1 {
		answers := []string{r.Answer}
		for _, alternative := range r.Alternatives {
			answers = append(answers, alternative.Answer)
		}
		return formatLines(answers...)
	}
	want := r.Angle().Want
	replies := []string{formatReply(want, r.Values, r.Output)}
	for _, alternative := range r.Alternatives {
		replies = append(replies, formatReply(want, alternative.Values, alternative.Output))
	}
	if len(want) > 1 {
		return strings.Join(replies, "\n")
	}
	return strings.Join(replies, "")
}

// formatLines gives each text one line, even if it runs over several in a context.
func formatLines(texts ...string) string {
	var lines strings.Builder
	for _, text := range texts {
		lines.WriteString(strings.ReplaceAll(printable(text), "\n", " ") + "\n")
	}
	return lines.String()
}

func formatReply(want []qa.Slot, values qa.Values, output string) string {
	switch len(want) {
	case 0:
		return printable(output) + "\n"
	case 1:
		return printable(values.Text(want[0])) + "\n"
	}
	var reply strings.Builder
	for _, slot := range want {
		reply.WriteString(label(slot) + printable(values.Text(slot)) + "\n")
	}
	return reply.String()
}

func label(slot qa.Slot) string {
	return strings.ToUpper(string(slot[:1])) + string(slot[1:]) + ": "
}

// formatScores lists the options, candidates or labels in their order, or else a
// span reader's answers, best first. It marks what was given.
func formatScores(r qa.Record) string {
	var table strings.Builder
	row := func(given bool, probability float64, text string) {
		mark := ' '
		if given {
			mark = '*'
		}
		fmt.Fprintf(&table, "%c %5.1f%%  %s", mark, 100*probability, formatLines(text))
	}
	for i, score := range r.Scores {
		row(r.Choice != nil && *r.Choice == i || slices.Contains(r.Labels, score.Text), score.Probability, score.Text)
	}
	if r.Top > 1 {
		row(true, r.Confidence, cmp.Or(r.Answer, "(no answer)"))
		for _, alternative := range r.Alternatives {
			row(false, alternative.Confidence, alternative.Answer)
		}
	}
	return table.String()
}

// remarks says what a reader of the bare text would otherwise miss.
func remarks(r qa.Record) []string {
	var all []string
	for _, slot := range r.Angle().Want {
		if r.Expected.Has(slot) {
			all = append(all, fmt.Sprintf("the model did not see the %s you gave, as that is what it was asked for; see --want", slot))
		}
	}
	switch {
	case r.NoAnswer && r.Classify != nil:
		all = append(all, "no label is probable enough")
	case r.NoAnswer:
		all = append(all, "no answer found")
	}
	cutOff := func(a qa.Alternative) bool { return a.Stop == qa.StopLimit }
	if r.Stop == qa.StopLimit || slices.ContainsFunc(r.Alternatives, cutOff) {
		limit := r.Generation.WithDefaults().MaxLength
		all = append(all, fmt.Sprintf("warning: the text was cut off at %d tokens; raise --max-length", limit))
	}
	for _, warning := range r.Warnings {
		all = append(all, "warning: "+warning)
	}
	return all
}
