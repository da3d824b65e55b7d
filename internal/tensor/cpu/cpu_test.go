package cpu_test

import (
	"cmp"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/lory-qa/lory/internal/seeded"
	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/internal/tensor/cpu"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
)

// trial is one random case of a property, on a device of random make.
type trial struct {
	*rapid.T
	device *cpu.Device
	pass   *tensor.Pass
	random *rand.Rand
}

func forAll(t *testing.T, property func(trial)) {
	t.Helper()
	rapid.Check(t, func(t *rapid.T) {
		sets := kernel.Available()
		kernels := sets[rapid.IntRange(0, len(sets)-1).Draw(t, "set")]
		kernels.FastPairs = true // so that every machine tests them
		device := cpu.New(kernels, rapid.IntRange(1, 3).Draw(t, "threads"))
		defer device.Close()
		property(trial{t, device, tensor.NewPass(device), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))})
	})
}

func (t trial) size(name string, least, most int) int {
	return rapid.IntRange(least, most).Draw(t.T, name)
}

// matrix is a tensor and its values.
type matrix struct {
	*tensor.Tensor
	values []float32
}

func (t trial) matrix(rows, cols int) matrix {
	values := make([]float32, rows*cols)
	for i := range values {
		values[i] = float32(t.random.NormFloat64())
	}
	return matrix{t.device.Upload(values, rows, cols), values}
}

func (t trial) read(x *tensor.Tensor) matrix {
	return matrix{x, t.device.Download(x)}
}

func (m matrix) row(i int) []float32 {
	return m.values[i*m.Cols:][:m.Cols]
}

func (t trial) rows(m matrix, first, n int) *tensor.Tensor {
	return t.device.Upload(m.values[first*m.Cols:], n, m.Cols)
}

func (t trial) pack(w matrix, how cpu.Packing) *tensor.Tensor {
	powers := make([]float32, w.Cols) // wrong ones cost only a little accuracy
	for i := range powers {
		powers[i] = t.random.Float32()
	}
	return t.device.Packed(t.device.Pack(nil, w.values, w.Rows, w.Cols, powers), w.Rows, w.Cols, how)
}

func (t trial) near(got float32, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= tolerance) {
		t.Fatalf("got %g, want %g within %g", got, want, tolerance)
	}
}

func dot(x, y []float32) (sum float64) {
	for i := range x {
		sum += float64(x[i]) * float64(y[i])
	}
	return sum
}

func TestLinearIsRightAndIgnoresOtherRows(t *testing.T) {
	forAll(t, func(t trial) {
		// One dimension at a time is large enough to be split.
		sizes := []int{t.size("rows", 1, 14), t.size("in", 1, 70), t.size("out", 1, 140)}
		sizes[t.size("large", 0, 2)] += rapid.SampledFrom([]int{0, 0, 1100}).Draw(t.T, "extra")
		rows, in, out := sizes[0], sizes[1], sizes[2]
		x, w, plus := t.matrix(rows, in), t.matrix(out, in), t.matrix(rows, out)
		bias, activation, least := t.matrix(1, out), tensor.Identity, math.Inf(-1)
		if rapid.Bool().Draw(t.T, "relu") {
			activation, least = tensor.ReLU, 0
		}
		weight, tolerance := w.Tensor, 1e-4
		if rapid.Bool().Draw(t.T, "packed") {
			weight, tolerance = t.pack(w, cpu.Packing{Fine: rapid.Bool().Draw(t.T, "fine")}), 0.1
		}

		y := t.read(t.pass.Linear(x.Tensor, weight, tensor.Ending{Bias: bias.Tensor, Activation: activation, Plus: plus.Tensor}))
		for at, got := range y.values {
			t.near(got, max(dot(x.row(at/out), w.row(at%out))+float64(bias.values[at%out]), least)+float64(plus.values[at]), tolerance*math.Sqrt(float64(in)))
		}

		i := t.random.IntN(rows)
		alone := t.read(t.pass.Linear(t.rows(x, i, 1), weight, tensor.Ending{Bias: bias.Tensor, Activation: activation, Plus: t.rows(plus, i, 1)}))
		if !slices.Equal(alone.values, y.row(i)) {
			t.Fatalf("row %d differs alone", i)
		}
	})
}

func TestAttentionOverAForest(t *testing.T) {
	forAll(t, func(t trial) {
		n, heads, width := t.size("tokens", 1, 70), t.size("heads", 1, 3), t.size("width", 1, 70)
		q, k, v := t.matrix(n, heads*width), t.matrix(n, heads*width), t.matrix(n, heads*width)
		table, tolerance := t.matrix(3, heads), 1e-4
		if t.device.RoundAttention = rapid.Bool().Draw(t.T, "round"); t.device.RoundAttention {
			tolerance = 0.15
		}
		bias := &tensor.RelativeBias{Table: table.Tensor, Buckets: []int32{2, 1, 0, 0, 0}}
		parents := make([]int32, n)
		for i := range parents {
			parents[i] = int32(max(-1, i-1-t.random.IntN(3)))
		}
		attend := func(first, count int, cache tensor.Cache) []float32 {
			s := tensor.Sequence{Queries: count, Keys: count, Cache: cache, Cached: first, Parents: parents[:first+count]}
			a := tensor.Attention{Heads: heads, Sequences: []tensor.Sequence{s}, Bias: bias}
			return t.read(t.pass.Attend(t.rows(q, first, count), t.rows(k, first, count), t.rows(v, first, count), a)).values
		}

		whole := attend(0, n, nil)
		for i := range n {
			for h := range heads {
				part := func(m matrix, row int) []float32 { return m.row(row)[h*width:][:width] }
				sums, total := make([]float64, width), 0.0
				for key, back := i, 0; key >= 0; key, back = int(parents[key]), back+1 {
					weight := math.Exp(dot(part(q, i), part(k, key)) + float64(table.row(min(back, 2))[h]))
					total += weight
					for j, value := range part(v, key) {
						sums[j] += weight * float64(value)
					}
				}
				for j, sum := range sums {
					t.near(whole[(i*heads+h)*width+j], sum/total, tolerance)
				}
			}
		}

		// In steps, each of which also feeds tokens that the next takes back.
		var stepwise []float32
		cache := t.device.NewCache()
		for first := 0; first < n; {
			fed := 1 + t.random.IntN(min(n-first, 20))
			kept := 1 + t.random.IntN(fed)
			stepwise = append(stepwise, attend(first, fed, cache)[:kept*heads*width]...)
			first += kept
		}
		if !slices.Equal(stepwise, whole) {
			t.Fatalf("steps through a cache differ from one pass")
		}
	})
}

func TestPredict(t *testing.T) {
	forAll(t, func(t trial) {
		logits, top := t.matrix(1, t.size("vocabulary", 1, 3000)), t.size("top", 0, 80)
		var want []tensor.Logit
		var total float64
		for i, value := range logits.values {
			logits.values[i] = float32(math.Round(float64(value) * 8)) // so that some tie
			want = append(want, tensor.Logit{Token: int32(i), Value: logits.values[i]})
			total += math.Exp(float64(logits.values[i]))
		}
		asked := want[t.random.IntN(len(want))]
		slices.SortStableFunc(want, func(a, b tensor.Logit) int { return cmp.Compare(b.Value, a.Value) })

		got := t.pass.Predict(logits.Tensor, []tensor.Query{{Top: top, Tokens: []int32{asked.Token}}})[0]
		t.near(got.LogSum, math.Log(total), 1e-5)
		if !slices.Equal(got.Top, want[:min(top, len(want))]) || got.Tokens[0] != asked {
			t.Fatalf("got %v", got)
		}
	})
}

func TestPredictRescoresPackedLogitsExactly(t *testing.T) {
	forAll(t, func(t trial) {
		x, w := t.matrix(2, 100), t.matrix(t.size("vocabulary", 3, 300), 100)
		end := tensor.Ending{Bias: t.matrix(1, w.Rows).Tensor}
		query := tensor.Query{Top: 1, Tokens: []int32{2}}
		predict := func(weight *tensor.Tensor) tensor.Prediction {
			return t.pass.Predict(t.pass.Linear(x.Tensor, weight, end), []tensor.Query{query, query})[1]
		}
		got, want := predict(t.pack(w, cpu.Packing{Exact: w.values})), predict(w.Tensor)
		t.near(got.Top[0].Value, float64(want.Top[0].Value), 1e-4)
		t.near(got.Tokens[0].Value, float64(want.Tokens[0].Value), 1e-4)
	})
}

func TestKnownOutliersCostFewerBits(t *testing.T) {
	forAll(t, func(t trial) {
		const rows, in, out, outlier = 8, 256, 64, 300
		x, w := t.matrix(rows, in), t.matrix(out, in)
		powers := slices.Repeat([]float32{1}, in)
		powers[0] = outlier * outlier
		for i := range rows {
			x.row(i)[0] *= outlier
		}
		squaredError := func(powers []float32) (sum float64) {
			weight := t.device.Packed(t.device.Pack(nil, w.values, out, in, powers), out, in, cpu.Packing{})
			for at, got := range t.read(t.pass.Linear(x.Tensor, weight, tensor.Ending{})).values {
				sum += math.Pow(float64(got)-dot(x.row(at/out), w.row(at%out)), 2)
			}
			return sum
		}
		if plain, balanced := squaredError(nil), squaredError(powers); !(balanced < plain/4) {
			t.Fatalf("squared error %g, and %g without balancing", balanced, plain)
		}
	})
}

// A stored pack from another format would pass its checksum and give nonsense.
func TestPackVersionFollowsTheFormat(t *testing.T) {
	const rows, cols = 70, 300
	weight := make([]float32, rows*cols)
	for i := range weight {
		weight[i] = float32(i*i%1009) - 500
	}
	for _, kernels := range kernel.Available() {
		d := cpu.New(kernels, 1)
		if sum := crc32.ChecksumIEEE(d.Pack(nil, weight, rows, cols, nil)); cpu.PackVersion != 3 || sum != 0xb32615e4 {
			t.Errorf("%s: version %d has checksum %#x; the two must change together", kernels.Name, cpu.PackVersion, sum)
		}
	}
}
