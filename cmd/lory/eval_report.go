package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/lory-qa/lory/internal/eval"
)

// maxConfusionLabels is the most that fit across a screen.
const maxConfusionLabels = 20

func (r evalReport) writeJSON(w io.Writer) error {
	var object strings.Builder
	encoder := json.NewEncoder(&object)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(r); err != nil {
		return err
	}
	// Of the characters that JSON leaves, DEL alone is not spelt out as JSON would.
	_, err := io.WriteString(w, printable(strings.ReplaceAll(object.String(), "\x7f", `\u007f`)))
	return err
}

func (r evalReport) writeText(w io.Writer) error {
	sections := []string{r.heading(), r.scores(), r.comparison(), r.categories(), r.confusion(), r.notes(), r.settings()}
	sections = slices.DeleteFunc(sections, func(section string) bool { return section == "" })
	_, err := io.WriteString(w, printable(strings.Join(sections, "\n")))
	return err
}

func (r evalReport) heading() string {
	return fmt.Sprintf("%s on %s: %s, %d failed, %d missing\n",
		cmp.Or(r.Model, r.Predictions), r.Data, records(r.Count), r.Failed, r.Missing)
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
			fmt.Sprintf("%+.2f to %+.2f", d.Interval[0], d.Interval[1]), fmt.Sprintf("%.2g", d.P),
		})
	}
	return fmt.Sprintf("Against %s: %d failed, %d missing\n", r.Against, r.Comparison.Failed, r.Comparison.Missing) + aligned(rows)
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
	return fmt.Sprintf("%.1f (%2.0f to %3.0f)", scores.Metrics[name], interval[0], interval[1])
}

func (r evalReport) confusion() string {
	switch {
	case r.Confusion == nil:
		return ""
	case len(r.Confusion.Labels) > maxConfusionLabels:
		return fmt.Sprintf("The confusion matrix of %d labels is too wide to show; --json has it.\n", len(r.Confusion.Labels))
	}
	rows := [][]string{slices.Concat([]string{`right \ predicted`}, r.Confusion.Labels, []string{"(none)"})}
	for i, label := range r.Confusion.Labels {
		row := []string{label}
		for _, count := range r.Confusion.Counts[i] {
			row = append(row, strconv.Itoa(count))
		}
		rows = append(rows, row)
	}
	return aligned(rows)
}

func (r evalReport) notes() string {
	var text strings.Builder
	if r.TrainedOn != nil {
		fmt.Fprintf(&text, "Warning: %s\n", r.TrainedOn.Detail)
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&text, "Note: %s\n", note)
	}
	return text.String()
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
