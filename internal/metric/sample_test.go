package metric_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/lory-qa/lory/internal/metric"
)

func independent(scores ...[]float64) metric.Sample {
	return slices.Collect(slices.Chunk(slices.Concat(scores...), 1))
}

func times(n int, score float64) []float64 { return slices.Repeat([]float64{score}, n) }

// The bounds are SciPy's Wilson intervals.
func TestIntervalOfIndependentItemsIsWilsons(t *testing.T) {
	for _, c := range []struct {
		right, of int
		low, high float64
	}{
		{0, 10, 0, 0.27753279986288926},
		{1, 10, 0.017876213095072896, 0.4041500267952385},
		{7, 10, 0.39677814746114526, 0.892208732593699},
		{10, 10, 0.7224672001371109, 1},
		{1, 1, 0.20654931437723745, 1},
		{151, 299, 0.44864265632467254, 0.5612635170628234},
	} {
		low, high := independent(times(c.right, 1), times(c.of-c.right, 0)).Interval(0)
		if !near(low, c.low) || !near(high, c.high) {
			t.Errorf("%d of %d: got %v to %v, want %v to %v", c.right, c.of, low, high, c.low, c.high)
		}
	}
}

func TestIntervalHoldsTheMeanWithinItsRange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lowest := rapid.SampledFrom([]float64{0, -1}).Draw(t, "lowest")
		score := rapid.SampledFrom([]float64{lowest, 0, 1.0 / 3, 1})
		sample := metric.Sample(rapid.SliceOfN(rapid.SliceOfN(score, 1, 4), 1, 30).Draw(t, "sample"))
		low, high := sample.Interval(lowest)
		if !slices.IsSorted([]float64{lowest - 2e-9, low - 1e-9, sample.Mean(), high + 1e-9, 1 + 2e-9}) || !(low < high) {
			t.Fatalf("mean %v, from %v to %v", sample.Mean(), low, high)
		}
	})
}

// passages draws groups of items that share a level, which is uniform from 0 to 1.
func passages(r *rand.Rand, n int, score func(level float64) float64) metric.Sample {
	sample := make(metric.Sample, n)
	for i := range sample {
		level := r.Float64()
		for range 1 + r.IntN(12) {
			sample[i] = append(sample[i], score(level))
		}
	}
	return sample
}

func flip(r *rand.Rand, chance float64) float64 { return math.Floor(r.Float64() + chance) }

// share returns how often trial holds.
func share(trials int, trial func() bool) float64 {
	held := 0
	for range trials {
		if trial() {
			held++
		}
	}
	return float64(held) / float64(trials)
}

func TestIntervalCovers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		name          string
		groups        int
		lowest, truth float64
		score         func(level float64) float64
	}{
		{"right or wrong", 60, 0, 0.5, func(level float64) float64 { return flip(r, level) }},
		{"few passages", 10, 0, 0.5, func(level float64) float64 { return flip(r, level) }},
		{"mostly right", 60, 0, 0.9, func(level float64) float64 { return flip(r, 0.8+level/5) }},
		{"partial credit", 60, 0, 0.25, func(level float64) float64 { return level * r.Float64() }},
		{"few scores", 10, 0, 1.0 / 3, func(level float64) float64 { return level * level }},
		{"differences", 60, -1, 0.1, func(level float64) float64 { return flip(r, level) - flip(r, 0.4) }},
	} {
		covered := share(2000, func() bool {
			low, high := passages(r, c.groups, c.score).Interval(c.lowest)
			return low <= c.truth && c.truth <= high
		})
		if covered < 0.93 || covered > 0.975 {
			t.Errorf("%s: covers the true mean in %v of samples", c.name, covered)
		}
	}
}

// The values are SciPy's, from binomtest and an exhaustive permutation_test.
func TestPValue(t *testing.T) {
	for _, c := range []struct {
		sample       metric.Sample
		want, within float64
	}{
		{independent(times(9, 0)), 1, 0},
		{independent(times(4, 1), times(4, -1)), 1, 0},
		{independent(times(5, 1), times(40, 0)), 0.0625, 1e-12},
		{independent(times(10, 1), times(3, -1)), 0.09228515625, 1e-12},
		{independent(times(3, 1), times(10, -1)), 0.09228515625, 1e-12},
		{independent(times(600, 1), times(520, -1)), 0.018207019279300136, 1e-12},
		{metric.Sample{times(20, 1), times(20, 1)}, 0.5, 1e-12},
		{independent([]float64{0.5, -0.25, 1, 0.75, 0.1, -0.6, 0.9, 0.3, 0.4, 0.2}), 0.07421875, 0.008},
	} {
		if got := c.sample.PValue(); math.Abs(got-c.want) > c.within {
			t.Errorf("%d items: got %v, want %v", c.sample.Count(), got, c.want)
		}
	}
}

// Each passage suits one run better than the other, and neither is better overall.
func TestPValueBetweenEqualRuns(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	alarms := share(400, func() bool {
		return passages(r, 25, func(level float64) float64 { return flip(r, level) - flip(r, 1-level) }).PValue() <= 0.05
	})
	if alarms < 0.02 || alarms > 0.075 {
		t.Errorf("finds a difference in %v of samples", alarms)
	}
}

// The values are scikit-learn's.
func TestMacroF1(t *testing.T) {
	for _, c := range []struct {
		right, predicted []int
		want             float64
	}{
		{[]int{0, 0, 0, 1, 1, 2, 2, 2}, []int{0, 1, 0, 1, 3, 2, 0, 2}, 0.49166666666666664},
		{[]int{0, 0, 1, 1}, []int{0, -1, 1, 0}, 0.5833333333333333},
		{[]int{4, 4}, []int{4, 4}, 1},
	} {
		if got := independent(metric.MacroF1(c.right, c.predicted)).Mean(); !near(got, c.want) {
			t.Errorf("%v against %v: got %v, want %v", c.predicted, c.right, got, c.want)
		}
	}
}

func TestMacroF1IntervalCovers(t *testing.T) {
	// Label 1 is a fifth of the items, and a fifth of all predictions are wrong.
	const truth = (2*0.64/(0.8+0.68) + 2*0.16/(0.2+0.32)) / 2
	r := rand.New(rand.NewPCG(5, 6))
	right, predicted := make([]int, 150), make([]int, 150)
	covered := share(2000, func() bool {
		for i := range right {
			right[i] = int(flip(r, 0.2))
			predicted[i] = right[i] ^ int(flip(r, 0.2))
		}
		low, high := independent(metric.MacroF1(right, predicted)).Interval(0)
		return low <= truth && truth <= high
	})
	if covered < 0.93 || covered > 0.975 {
		t.Errorf("covers the true macro F1 in %v of samples", covered)
	}
}

func TestCalibrationError(t *testing.T) {
	// The top range is 0.45 too sure on three answers, and another 0.75 too shy on one.
	got := metric.CalibrationError([]float64{1, 0.95, 0.9, 0.25}, []float64{1, 0, 0.5, 1})
	if want := (3*0.45 + 0.75) / 4; !near(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
