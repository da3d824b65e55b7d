package metric

import (
	"math"
	"math/rand/v2"
	"slices"
)

// z is the normal quantile for a 95% interval.
const z = 1.959963984540054

// rounding is the size below which a sum of scores is taken for zero.
const rounding = 1e-9

// A Sample holds the scores of one or more items, in groups. Groups are
// independent, but the items of one need not be, as when they share a passage.
type Sample [][]float64

// Count returns the number of items.
func (s Sample) Count() int {
	count := 0
	for _, group := range s {
		count += len(group)
	}
	return count
}

// Mean returns the mean over items.
func (s Sample) Mean() float64 {
	return sum(s.totals(0)) / float64(s.Count())
}

// totals returns, for each group, how far its scores add up to more than center.
func (s Sample) totals(center float64) []float64 {
	totals := make([]float64, len(s))
	for i, group := range s {
		totals[i] = sum(group) - center*float64(len(group))
	}
	return totals
}

func sum(values []float64) float64 {
	var total float64
	for _, v := range values {
		total += v
	}
	return total
}

// Interval returns a 95% interval for a mean that lies between lowest and 1:
// lowest is 0 for scores, and -1 for their differences.
//
// It is Wilson's interval, at the number of independent right-or-wrong items
// that would be as precise as the sample (after Korn and Graubard, 1998).
func (s Sample) Interval(lowest float64) (low, high float64) {
	width, mean := 1-lowest, s.Mean()
	items, groups := float64(s.Count()), float64(len(s))
	var variance float64 // of the mean, scaled to lie between 0 and 1
	for _, total := range s.totals(mean) {
		variance += total * total / (items * items * width * width)
	}
	p := min(max((mean-lowest)/width, 0), 1)
	if math.Sqrt(variance) < rounding {
		// The groups all agree, which only bounds the share of those that would not.
		unseen := z * z / (groups + z*z)
		return lowest + width*p*(1-unseen), lowest + width*(p+(1-p)*unseen)
	}
	effective := p * (1 - p) / variance * reliability(groups)
	if !slices.ContainsFunc(slices.Concat(s...), func(score float64) bool { return score != lowest && score != 1 }) {
		effective /= reliability(items) // the mean alone settles such items' variance
	}
	shift := z * z / effective
	center, reach := p+shift/2, math.Sqrt(shift*p*(1-p)+shift*shift/4)
	return lowest + width*(center-reach)/(1+shift), lowest + width*(center+reach)/(1+shift)
}

// reliability discounts a variance estimated from n values: by Bessel's
// correction, and by the excess of Student's quantile over z, to first order.
func reliability(n float64) float64 {
	excess := 1 + (z*z+1)/(4*(n-1))
	return (n - 1) / n / (excess * excess)
}

// shuffles is how many random exchanges [Sample.PValue] tries.
const shuffles = 9999

// PValue takes the sample for the differences between two runs on the same items.
// It returns the probability of a mean so far from zero, either way, if each
// group's results had been dealt to the two runs by a coin.
//
// If the groups that differ all do so by the same amount, as independent
// right-or-wrong items do, that is McNemar's exact test. Otherwise it is
// estimated with a fixed seed, and is never below 0.0001.
func (s Sample) PValue() float64 {
	totals := slices.DeleteFunc(s.totals(0), func(t float64) bool { return math.Abs(t) < rounding })
	observed := math.Abs(sum(totals))
	if observed < rounding {
		return 1
	}
	size := math.Abs(totals[0])
	if !slices.ContainsFunc(totals, func(t float64) bool { return math.Abs(t) != size }) {
		lead := int(math.Round(observed / size))
		return min(2*headsAtMost((len(totals)-lead)/2, len(totals)), 1)
	}
	coin := rand.NewPCG(0, 0)
	asFar := 1 // the observed deal is one of those possible
	for range shuffles {
		var dealt float64
		for _, total := range totals {
			dealt += total * float64(int(coin.Uint64()&2)-1)
		}
		if math.Abs(dealt) > observed-rounding {
			asFar++
		}
	}
	return float64(asFar) / (shuffles + 1)
}

// headsAtMost is the probability of at most k heads in n tosses of a fair coin.
func headsAtMost(k, n int) float64 {
	var total float64
	logChance := -float64(n) * math.Ln2
	for heads := range k + 1 {
		total += math.Exp(logChance)
		logChance += math.Log(float64(n-heads) / float64(heads+1))
	}
	return total
}
