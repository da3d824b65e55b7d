package kernel_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/lory-qa/lory/internal/seeded"
	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
)

// trial is one random case of a property.
type trial struct {
	*rapid.T
	*kernel.Set
	random *rand.Rand
}

// forAll checks a property of every set that this machine runs, the plain Go
// one among them, against float64 arithmetic.
func forAll(t *testing.T, property func(trial)) {
	t.Helper()
	for _, set := range kernel.Available() {
		t.Run(set.Name, rapid.MakeCheck(func(t *rapid.T) {
			property(trial{t, set, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))})
		}))
	}
}

func (t trial) size(name string, least, most int) int {
	return rapid.IntRange(least, most).Draw(t.T, name)
}

// floats returns random values at a random alignment, between guards that must
// survive the trial.
func (t trial) floats(n int, spread float64) []float32 {
	const guard, margin = -12345, 32
	memory := slices.Repeat([]float32{guard}, n+2*margin)
	start := 1 + t.random.IntN(margin-1)
	x := memory[start : start+n : start+n]
	for i := range x {
		x[i] = float32(t.random.NormFloat64() * spread)
	}
	t.Cleanup(func() {
		if slices.ContainsFunc(slices.Concat(memory[:start], memory[start+n:]), func(v float32) bool { return v != guard }) {
			t.Errorf("wrote outside a slice")
		}
	})
	return x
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

func TestMulFloats(t *testing.T) {
	forAll(t, func(t trial) {
		rows, strips, depth := t.size("rows", 1, 3*kernel.TileRows), t.size("strips", 1, 4), t.size("depth", 1, 70)
		cols, gap, add := strips*kernel.StripWidth, t.size("gap", 0, 3), rapid.Bool().Draw(t.T, "add")
		a := kernel.Rows(t.floats(rows*depth, 1), depth)
		if rapid.Bool().Draw(t.T, "transposed") {
			a = kernel.Rows(a.Data, rows).T()
		}
		b := kernel.Strips{Data: t.floats(depth*cols, 1), Row: cols, Strip: kernel.StripWidth}
		if rapid.Bool().Draw(t.T, "packed") {
			b.Row, b.Strip = kernel.StripWidth, depth*kernel.StripWidth
		}
		c := kernel.Rows(t.floats(rows*(cols+gap), 1), cols+gap)
		before := slices.Clone(c.Data)

		t.MulFloats(c, a, b, rows, strips, depth, add)
		for at, got := range c.Data {
			i, j, want := at/c.Row, at%c.Row, 0.0
			if add || j >= cols {
				want = float64(before[at])
			}
			for k := 0; k < depth && j < cols; k++ {
				want += float64(a.From(i, k).Data[0]) * float64(b.From(j / kernel.StripWidth).Data[k*b.Row+j%kernel.StripWidth])
			}
			t.near(got, want, 1e-4)
		}
	})
}

func TestMulPairs(t *testing.T) {
	forAll(t, func(t trial) {
		rows, strips, depth := t.size("rows", 1, 3*kernel.TileRows), t.size("strips", 1, 4), 2*t.size("pairs", 1, 40)
		cols := strips * kernel.StripWidth
		a, b := kernel.Rows(t.floats(rows*depth, 1), depth), kernel.Rows(t.floats(depth*cols, 1), cols)
		left, right := kernel.Rows(t.floats(rows*depth/2, 1), depth/2), kernel.Rows(t.floats(depth/2*cols, 1), cols)
		t.PairColumns(left, a, rows, depth)
		for first := 0; first < depth; {
			n := 1 + t.random.IntN(depth-first)
			t.PairRows(right, first, b.From(first, 0), n, cols)
			first += n
		}

		c := t.floats(rows*cols, 1)
		t.MulPairs(kernel.Rows(c, cols), left, kernel.Strips{Data: right.Data, Row: cols, Strip: kernel.StripWidth}, rows, strips, depth/2, false)
		bfloat := func(x float32) float64 {
			fraction, exponent := math.Frexp(float64(x))
			return math.Ldexp(math.Round(fraction*256)/256, exponent)
		}
		for at, got := range c {
			var want float64
			for k := range depth {
				want += bfloat(a.Data[at/cols*depth+k]) * bfloat(b.Data[k*cols+at%cols])
			}
			t.near(got, want, 1e-4)
		}
	})
}

func TestTranspose(t *testing.T) {
	forAll(t, func(t trial) {
		depth := t.size("depth", 1, 70)
		stride := depth + t.size("gap", 0, 3)
		src, strip := t.floats(kernel.StripWidth*stride, 1), t.floats(depth*kernel.StripWidth, 1)
		t.Transpose(strip, src, stride, depth)
		for at, got := range strip {
			t.near(got, float64(src[at%kernel.StripWidth*stride+at/kernel.StripWidth]), 0)
		}
	})
}

func plainFactors(n int) []float32 {
	return kernel.Factors(slices.Repeat([]float32{1}, n))
}

func (t trial) encode(x []float32, rows, cols int) kernel.Codes {
	width := kernel.CodeWidth(cols)
	c := kernel.Codes{Data: make([]int8, rows*width), Row: width, Scales: t.floats(rows, 1), Sums: make([]int32, rows)}
	for i := range rows {
		t.Encode(c.From(i), 1, x[i*cols:][:cols], plainFactors(cols), t.floats(width, 1))
	}
	return c
}

func (t trial) mulCodes(a, weights kernel.Codes, rows int) kernel.View {
	panel := make([]byte, kernel.PanelBytes(a.Row))
	for j := range kernel.PanelWidth {
		kernel.SetColumn(panel, j, weights.From(j))
	}
	c := kernel.Rows(t.floats(rows*kernel.PanelWidth, 1), kernel.PanelWidth)
	t.MulCodes(c, a, panel, rows, kernel.Prefetch{From: 1 << 30, Step: 64}, kernel.Ending{})
	return c
}

func TestCodesApproximateTheProduct(t *testing.T) {
	forAll(t, func(t trial) {
		rows, depth := t.size("rows", 1, 3*kernel.TileRows), t.size("depth", 1, 300)
		x, w := t.floats(rows*depth, 1), t.floats(kernel.PanelWidth*depth, 0.1)
		x[0] *= float32(t.size("outlier", 0, 70000))
		for at, got := range t.mulCodes(t.encode(x, rows, depth), t.encode(w, kernel.PanelWidth, depth), rows).Data {
			left, right := x[at/kernel.PanelWidth*depth:][:depth], w[at%kernel.PanelWidth*depth:][:depth]
			t.near(got, dot(left, right), 0.01*math.Sqrt(dot(left, left)*dot(right, right)))
		}
	})
}

func TestMulCodesIsExactEvenAtTheExtremes(t *testing.T) {
	forAll(t, func(t trial) {
		rows, width := t.size("rows", 1, 3*kernel.TileRows), kernel.BlockWidth*t.size("blocks", 1, 2)
		extremes := func(n int) kernel.Codes {
			c := kernel.Codes{Row: width, Scales: slices.Repeat([]float32{1}, n), Sums: make([]int32, n)}
			for i := range n * width {
				c.Data = append(c.Data, []int8{-127, 127, 127, 0, 1}[t.random.IntN(5)])
				c.Sums[i/width] += int32(c.Data[i])
			}
			return c
		}
		a, w := extremes(rows), extremes(kernel.PanelWidth)
		for at, got := range t.mulCodes(a, w, rows).Data {
			var want float64
			for k := range width {
				want += float64(a.From(at / kernel.PanelWidth).Data[k]) * float64(w.From(at % kernel.PanelWidth).Data[k])
			}
			t.near(got, want, 0)
		}
	})
}

func TestASecondTermAddsEightBits(t *testing.T) {
	forAll(t, func(t trial) {
		x, scratch := t.floats(kernel.BlockWidth, 1), t.floats(kernel.BlockWidth, 1)
		c := kernel.Codes{Data: make([]int8, 2*len(x)), Row: len(x), Scales: t.floats(2, 1), Sums: make([]int32, 2)}
		t.Encode(c, 2, x, plainFactors(len(x)), scratch)
		for i := range scratch {
			scratch[i] = float32(c.Data[i])*c.Scales[0] + float32(c.From(1).Data[i])*c.Scales[1]
		}
		// A rotation keeps a row's length, which one term would miss by about 1e-3.
		t.near(float32(dot(scratch, scratch)/dot(x, x)), 1, 3e-5)
	})
}

// Packed weights are stored, and may be read by another instruction set.
func TestEverySetEncodesAlike(t *testing.T) {
	sets := kernel.Available()
	forAll(t, func(t trial) {
		x := t.floats(t.size("width", 1, 300), 3)
		got, want := t.encode(x, 1, len(x)), trial{t.T, sets[len(sets)-1], t.random}.encode(x, 1, len(x))
		if !slices.Equal(got.Data, want.Data) || got.Scales[0] != want.Scales[0] || got.Sums[0] != want.Sums[0] {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestNaNIsNeverLost(t *testing.T) {
	forAll(t, func(t trial) {
		x := t.floats(kernel.StripWidth*t.size("strips", 1, 9), 1)
		x[t.random.IntN(len(x))] = float32(math.NaN())
		scale := t.encode(x, 1, len(x)).Scales[0]
		t.End(kernel.Rows(x, len(x)), kernel.Ending{Activation: tensor.Activation(t.size("activation", 0, 4))}, 1, len(x))
		if _, sum := t.Softmax(x, nil, 1); !math.IsNaN(float64(scale)) || !math.IsNaN(float64(sum)) {
			t.Fatalf("scale %g, softmax sum %g", scale, sum)
		}
	})
}

func TestDotAndScale(t *testing.T) {
	forAll(t, func(t trial) {
		n := t.size("n", 0, 100)
		x, y, scaled := t.floats(n, 1), t.floats(n, 1), t.floats(n, 1)
		t.near(t.Dot(x, y), dot(x, y), 1e-4)
		bias, shifted := t.floats(n, 1), t.floats(n, 1)
		t.Scale(scaled, x, y, nil, 0.5)
		t.Scale(shifted, x, y, bias, 0.5)
		for i := range x {
			t.near(scaled[i], float64(x[i])*0.5*float64(y[i]), 1e-5)
			t.near(shifted[i], float64(scaled[i]+bias[i]), 1e-5)
		}
	})
}

func TestCentre(t *testing.T) {
	forAll(t, func(t trial) {
		n := rapid.SampledFrom([]int{1, 15, 16, 40, 64, 768}).Draw(t.T, "n")
		x, centred := t.floats(n, 1), t.floats(n, 1)
		mean := dot(x, slices.Repeat([]float32{1}, n)) / float64(n)
		t.near(t.Centre(centred, x), dot(x, x)-float64(n)*mean*mean, 1e-5*float64(n))
		for i := range x {
			t.near(centred[i], float64(x[i])-mean, 1e-6)
		}
	})
}

func TestSoftmax(t *testing.T) {
	forAll(t, func(t trial) {
		x := t.floats(kernel.StripWidth*t.size("strips", 1, 9), float64(t.size("spread", 1, 100)))
		padding := slices.Repeat([]float32{float32(math.Inf(-1))}, kernel.StripWidth)
		before, bias := slices.Clone(x), t.floats(len(x), 1)
		for i := range before {
			before[i] += bias[i]
		}
		padded := slices.Concat(before, padding)

		scale := rapid.SampledFrom([]float32{1, 0.125}).Draw(t.T, "scale")
		peak, sum := t.Softmax(x, bias, scale)
		var total float64
		for _, v := range before {
			total += math.Exp(float64(scale * (v - peak)))
		}
		t.near(peak, float64(slices.Max(before)), 0)
		t.near(sum, total, 1e-6*total)
		for i, v := range before {
			want := math.Exp(float64(scale*(v-peak))) / total
			t.near(x[i], want, 2e-6*want+1e-37)
		}

		t.Softmax(padded, nil, scale)
		if !slices.Equal(padded, slices.Concat(x, make([]float32, len(padding)))) {
			t.Fatalf("padding changed the result")
		}
	})
}

func TestEnd(t *testing.T) {
	activations := map[tensor.Activation]func(float64) float64{
		tensor.Identity: func(x float64) float64 { return x },
		tensor.ReLU:     func(x float64) float64 { return max(x, 0) },
		tensor.GELUTanh: func(x float64) float64 { return x / 2 * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x))) },
		tensor.GELU:     func(x float64) float64 { return x / 2 * (1 + math.Erf(x/math.Sqrt2)) },
		tensor.Tanh:     math.Tanh,
	}
	forAll(t, func(t trial) {
		rows, cols := t.size("rows", 1, 4), t.size("cols", 1, 70)
		activation := tensor.Activation(t.size("activation", 0, len(activations)-1))
		optional := func(name string, absent float32) (kernel.View, []float32) {
			if rapid.Bool().Draw(t.T, name) {
				x := t.floats(rows*cols, 1)
				return kernel.Rows(x, cols), x
			}
			return kernel.View{}, slices.Repeat([]float32{absent}, rows*cols)
		}
		times, factors := optional("times", 1)
		plus, addends := optional("plus", 0)
		bias, shifts := optional("bias", 0)
		bias.Row = 0
		y := t.floats(rows*cols, rapid.SampledFrom([]float64{1, 5, 70000}).Draw(t.T, "spread"))
		before := slices.Clone(y)

		t.End(kernel.Rows(y, cols), kernel.Ending{Bias: bias, Times: times, Plus: plus, Activation: activation}, rows, cols)
		for i, x := range before {
			want := activations[activation](float64(x+shifts[i%cols]))*float64(factors[i]) + float64(addends[i])
			t.near(y[i], want, 5e-6*max(1, math.Abs(want)))
		}
	})
}

func TestSkipUpTo(t *testing.T) {
	forAll(t, func(t trial) {
		x, limit := t.floats(t.size("n", 0, 100), 1), float32(t.size("limit", 0, 3))
		want := slices.IndexFunc(append(slices.Clone(x), limit+1), func(v float32) bool { return v > limit })
		if got := t.SkipUpTo(x, limit); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func TestChoose(t *testing.T) {
	t.Setenv("LORY_CPU", "portable")
	if set, err := kernel.Choose(); err != nil || set.Name != "portable" {
		t.Errorf("got %v, %v", set, err)
	}
	t.Setenv("LORY_CPU", "mmx")
	if _, err := kernel.Choose(); err == nil || !strings.Contains(err.Error(), "portable") {
		t.Errorf("got %v, want an error that lists the choices", err)
	}
}
