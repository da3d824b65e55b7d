package metric

import "strings"

// RougeL is the F-measure of the longest subsequence of words that the
// prediction shares with any one reference. On ASCII text it is the rougeL of
// Google's rouge-score without stemming; other letters count too, where that
// package drops them.
func RougeL(prediction string, references []string) float64 {
	split := func(text string) []string { return strings.FieldsFunc(strings.ToLower(text), isBoundary) }
	predicted := split(prediction)
	var highest float64
	for _, reference := range references {
		if gold := split(reference); len(gold) > 0 {
			highest = max(highest, 2*float64(commonSubsequence(predicted, gold))/float64(len(predicted)+len(gold)))
		}
	}
	return highest
}

// commonSubsequence returns the length of the longest one.
func commonSubsequence(a, b []string) int {
	above, row := make([]int, len(b)+1), make([]int, len(b)+1)
	for _, word := range a {
		for j := range b {
			if word == b[j] {
				row[j+1] = above[j] + 1
			} else {
				row[j+1] = max(row[j], above[j+1])
			}
		}
		above, row = row, above
	}
	return above[len(b)]
}
