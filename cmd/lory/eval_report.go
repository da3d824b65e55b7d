package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/internal/eval"
)

// What fits across a screen.
const (
	maxConfusionLabels = 20
	noteWidth          = 100
)

func (r evalReport) writeJSON(w io.Writer) error {
	var object bytes.Buffer
	encoder := json.NewEncoder(&object)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(r); err != nil {
		return err
	}
	_, err := w.Write(dataset.Line(bytes.TrimSpace(object.Bytes())))
	return err
}

func (r evalReport) writeText(w io.Writer) error {
	sections := []string{r.heading(), r.scores(), r.comparison(), r.categories(), r.confusion(), r.notes(), r.settings()}
	sections = slices.DeleteFunc(sections, func(section string) bool { return section == "" })
	_, err := io.WriteString(w, printable(strings.Join(sections, "\n")))
	return err
}

func (r evalReport) heading() string {
	return fmt.Sprintf("%s on %s: %s%s\n", cmp.Or(r.Model, r.Predictions), r.Data, records(r.Count), faults(r.Failed, r.Missing))
}

// faults is empty if there are none.
func faults(failed, missing int) string {
	if failed+missing == 0 {
		return ""
	}
	return fmt.Sprintf(" (%d failed and %d missing, counted as wrong)", failed, missing)
}

func (r evalReport) scores() string {
	if len(r.Metrics) == 0 {
		return ""
	}
	rows := [][]string{{"", "score", "95% interval"}}
	if r.Baseline != nil {
		rows[0] = append(rows[0], "majority")
	}
	for _, name := range sortedKeys(r.Metrics) {
		row := []string{name, score(r.Metrics[name]), fmt.Sprintf("%.2f to %.2f", r.Intervals[name][0], r.Intervals[name][1])}
		if count, ok := r.Counts[name]; ok {
			row[0] = fmt.Sprintf("%s (of %d)", name, count)
		}
		if r.Baseline != nil {
			row = append(row, score(r.Baseline.Metrics[name]))
		}
		rows = append(rows, row)
	}
	if r.CalibrationError != nil {
		rows = append(rows, []string{"calibration error", score(*r.CalibrationError)})
	}
	return aligned(rows)
}

func (r evalReport) comparison() string {
	if r.Comparison == nil {
		return ""
	}
	rows := [][]string{{"", "its score", "difference", "95% interval", "p"}}
	for _, name := range sortedKeys(r.Comparison.Metrics) {
		d := r.Comparison.Metrics[name]
		rows = append(rows, []string{
			name, score(d.Other), fmt.Sprintf("%+.2f", d.Lead),
			fmt.Sprintf("%+.2f to %+.2f", d.Interval[0], d.Interval[1]), pValue(d.P),
		})
	}
	return fmt.Sprintf("Against %s%s\n", r.Against, faults(r.Comparison.Failed, r.Comparison.Missing)) + aligned(rows)
}

func pValue(p float64) string {
	if p <= 0.0001 { // where an estimated one ends
		return "<=0.0001"
	}
	return fmt.Sprintf("%.2g", p)
}

func (r evalReport) categories() string {
	if len(r.Categories) == 0 {
		return ""
	}
	names := sortedKeys(r.Metrics)
	rows := [][]string{append([]string{"category", "count"}, names...)}
	for _, category := range sortedKeys(r.Categories) {
		scores := r.Categories[category]
		row := []string{category, strconv.Itoa(scores.Count)}
		for _, name := range names {
			row = append(row, scoreWithInterval(scores, name))
		}
		rows = append(rows, row)
	}
	return aligned(rows)
}

func scoreWithInterval(scores eval.Scores, name string) string {
	interval, ok := scores.Intervals[name]
	if !ok {
		return "-"
	}
	return fmt.Sprintf("%s %12s", score(scores.Metrics[name]), fmt.Sprintf("(%.0f to %.0f)", interval[0], interval[1]))
}

func (r evalReport) confusion() string {
	switch {
	case r.Confusion == nil:
		return ""
	case len(r.Confusion.Labels) > maxConfusionLabels:
		return fmt.Sprintf("The confusion matrix of %d labels is too wide to show; --json has it.\n", len(r.Confusion.Labels))
	}
	predicted := r.Confusion.Labels
	if slices.ContainsFunc(r.Confusion.Counts, func(counts []int) bool { return counts[len(predicted)] > 0 }) {
		predicted = slices.Concat(predicted, []string{"(none)"})
	}
	rows := [][]string{append([]string{`right \ predicted`}, predicted...)}
	for i, label := range r.Confusion.Labels {
		row := []string{label}
		for _, count := range r.Confusion.Counts[i][:len(predicted)] {
			row = append(row, strconv.Itoa(count))
		}
		rows = append(rows, row)
	}
	return aligned(rows)
}

func (r evalReport) notes() string {
	var text strings.Builder
	if r.TrainedOn != nil {
		text.WriteString(wrapped("Warning:", r.TrainedOn.Detail))
	}
	for _, note := range r.Notes {
		text.WriteString(wrapped("Note:", note))
	}
	return text.String()
}

// wrapped breaks a text between words, into lines that hang from its title.
func wrapped(title, text string) string {
	var lines strings.Builder
	line, indent := title, strings.Repeat(" ", len(title))
	for word := range strings.SplitSeq(text, " ") {
		if len(line) > len(title) && runewidth.StringWidth(line+word) >= noteWidth {
			lines.WriteString(line + "\n")
			line = indent
		}
		line += " " + word
	}
	return lines.String() + line + "\n"
}

func (r evalReport) settings() string {
	limit := "none"
	if r.Limit > 0 {
		limit = strconv.Itoa(r.Limit)
	}
	var text strings.Builder
	for _, setting := range [][2]string{
		{"benchmark", r.Benchmark},
		{"data hash", r.Digest},
		{"angle", r.Angle},
		{"labels", strings.Join(r.Renamed, ", ")},
		{"limit", limit},
		{"seed", strconv.FormatUint(r.Seed, 10)},
		{"revision", r.Revision},
		{"precision", r.Precision},
		{"protocol", r.Protocol},
		{"lory", r.Version},
	} {
		if setting[1] != "" {
			fmt.Fprintf(&text, "%-10s %s\n", setting[0], setting[1])
		}
	}
	return text.String()
}

func score(value float64) string { return fmt.Sprintf("%.2f", value) }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// aligned lays out rows with their first cells to the left, and the others to
// the right. No row may be longer than the first.
func aligned(rows [][]string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], runewidth.StringWidth(cell))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		text.WriteString(runewidth.FillRight(row[0], widths[0]))
		for i := 1; i < len(row); i++ {
			text.WriteString("   " + runewidth.FillLeft(row[i], widths[i]))
		}
		text.WriteByte('\n')
	}
	return text.String()
}
