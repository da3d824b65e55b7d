package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lory-qa/lory/qa"
)

// formatResult writes the wanted slots and then any alternatives. One wanted
// slot is its bare value, for $(lory ask ...); several get labels.
func formatResult(r qa.Record) string {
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

// formatScores lists the options or candidates in their order, marking the choice.
func formatScores(r qa.Record) string {
	var table strings.Builder
	for i, score := range r.Scores {
		mark := ' '
		if r.Choice != nil && *r.Choice == i {
			mark = '*'
		}
		fmt.Fprintf(&table, "%c %5.1f%%  %s\n", mark, 100*score.Probability, printable(score.Text))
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
	if r.NoAnswer {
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
