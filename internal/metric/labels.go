package metric

import "math"

// MacroF1 returns a score for each item, such that their mean is the macro F1:
// the mean F1 of the labels that are right or predicted anywhere. Labels count
// from 0, and a negative prediction is none.
//
// An item's score is the macro F1 plus the item's first-order influence on it,
// so [Sample.Interval] and [Sample.PValue] apply. It may lie outside 0 to 1.
func MacroF1(right, predicted []int) []float64 {
	hits, uses := map[int]float64{}, map[int]float64{}
	highest := 0
	for i, label := range right {
		uses[label]++
		if predicted[i] >= 0 {
			uses[predicted[i]]++
		}
		if predicted[i] == label {
			hits[label]++
		}
		highest = max(highest, label, predicted[i])
	}
	labels := float64(len(uses))
	f1 := func(label int) float64 { return 2 * hits[label] / max(uses[label], 1) }
	var macro float64
	for label := range highest + 1 { // in order, so that the sum repeats to the bit
		macro += f1(label) / labels
	}

	// pull is the effect of one more use of a label, which is a hit (1) or not (0).
	pull := func(label int, hit float64) float64 {
		return (hit - f1(label)) / uses[label] * float64(len(right)) / labels
	}
	scores := make([]float64, len(right))
	for i, label := range right {
		switch {
		case predicted[i] == label:
			scores[i] = macro + 2*pull(label, 1)
		case predicted[i] < 0:
			scores[i] = macro + pull(label, 0)
		default:
			scores[i] = macro + pull(label, 0) + pull(predicted[i], 0)
		}
	}
	return scores
}

// CalibrationError is the expected calibration error: over ten equal ranges of
// confidence, the mean gap between confidence and the share that is correct,
// weighted by the answers in each range. Both arguments run from 0 to 1.
func CalibrationError(confidence, correct []float64) float64 {
	var gaps [10]float64
	for i, c := range confidence {
		gaps[min(int(c*float64(len(gaps))), len(gaps)-1)] += c - correct[i]
	}
	var total float64
	for _, gap := range gaps {
		total += math.Abs(gap)
	}
	return total / float64(len(confidence))
}
