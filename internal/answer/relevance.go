package answer

import (
	"math"
	"slices"

	"github.com/lory-qa/lory/qa"
)

// relevanceWeight converts relevance to the scale of a log-probability.
const relevanceWeight = 0.5

// relevance scores each window by the words that it shares with the other given
// slots, each weighted by how few windows hold it. A model's confidence alone
// misleads, as it is often sure of a reply to a window about something else.
func (in *input) relevance(windows []window) []float64 {
	query := make(map[string]int) // each word's place in holders
	for _, slot := range qa.Slots() {
		if field := in.field(slot); slot != qa.Context && field.len() > 0 {
			for word := range words(in.text(field)) {
				if _, ok := query[word]; !ok {
					query[word] = len(query)
				}
			}
		}
	}

	holders := make([][]int, len(query))
	for i, w := range windows {
		for word := range words(in.text(w)) {
			if q, ok := query[word]; ok {
				holders[q] = append(holders[q], i)
			}
		}
	}

	scores := make([]float64, len(windows))
	for _, holding := range holders {
		holding = slices.Compact(holding)
		for _, i := range holding {
			scores[i] += relevanceWeight * math.Log(float64(len(windows))/float64(len(holding)))
		}
	}
	return scores
}
