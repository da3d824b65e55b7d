package t5_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lory-qa/lory/internal/checkpoint"
	"github.com/lory-qa/lory/internal/model/t5"
	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/internal/tensor/cpu"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type example struct {
	Input, Target []int32
}

// trainee is a model whose weights are tracked, and can be changed in place.
type trainee struct {
	*t5.Model
	device  *cpu.Device
	values  map[string][]float32
	tensors map[string]*tensor.Tensor
}

// newTrainee takes weights from source, which returns nil for a name it lacks.
func newTrainee(t *testing.T, config []byte, source func(name string, p *nn.Param) []float32) trainee {
	t.Helper()
	m := trainee{
		t5.New(must(t5.ParseConfig(config))), cpu.New(kernel.Available()[0], 2),
		make(map[string][]float32), make(map[string]*tensor.Tensor),
	}
	t.Cleanup(func() { m.device.Close() })
	for name, p := range nn.Params(m.Model) {
		values := source(name, p)
		if values == nil {
			p.Value = m.tensors[p.Aliases[0]]
			continue
		}
		rows, cols := p.Dims()
		p.Value = m.device.Upload(values, rows, cols)
		p.Value.Tracked = true
		m.values[name], m.tensors[name] = values, p.Value
	}
	return m
}

// loss teacher-forces the examples as one batch, and takes any gradients.
func (m trainee) loss(p *tensor.Pass, examples ...example) float64 {
	defer p.Close()
	var feeds []nn.Feed
	var targets []int32
	for _, e := range examples {
		feed := nn.Feed{Input: e.Input, Tokens: append([]int32{0}, e.Target[:len(e.Target)-1]...)}
		for i := range feed.Tokens {
			feed.Parents = append(feed.Parents, int32(i-1))
		}
		feeds, targets = append(feeds, feed), append(targets, e.Target...)
	}
	loss := p.CrossEntropy(m.Forward(p, feeds), targets, 1/float64(len(targets)))
	p.Backward()
	return loss
}

// TestGradientsMatchFiniteDifferences checks every element of every weight, in
// a T5 of one encoder block and one decoder block with a tied output layer.
func TestGradientsMatchFiniteDifferences(t *testing.T) {
	const config = `{"vocab_size": 11, "d_model": 10, "d_kv": 3, "num_heads": 2, "d_ff": 7, "num_layers": 1,
		"feed_forward_proj": "gated-gelu", "relative_attention_num_buckets": 8, "relative_attention_max_distance": 6}`
	random := rand.New(rand.NewPCG(1, 2))
	m := newTrainee(t, []byte(config), func(name string, p *nn.Param) (values []float32) {
		rows, cols := p.Dims()
		for i := 0; i < rows*cols && name != "lm_head.weight"; i++ {
			if rows == 1 {
				values = append(values, float32(1+0.2*random.NormFloat64()))
			} else {
				values = append(values, float32(0.4*random.NormFloat64()))
			}
		}
		return values
	})
	batch := []example{
		{Input: []int32{3, 4, 5, 3, 9, 2, 7, 8, 1}, Target: []int32{6, 3, 3, 10, 2, 5, 4, 1}},
		{Input: []int32{7, 1}, Target: []int32{2, 8, 1}},
	}
	m.loss(tensor.NewRecordingPass(m.device), batch...)

	for name, values := range m.values {
		gradient := m.device.Download(m.tensors[name].Grad)
		largest := float64(max(slices.Max(gradient), -slices.Min(gradient)))
		for i, value := range values {
			slope := func(step float32) float64 {
				values[i] = value + step
				above := m.loss(tensor.NewPass(m.device), batch...)
				values[i] = value - step
				below := m.loss(tensor.NewPass(m.device), batch...)
				values[i] = value
				return (above - below) / float64(2*step)
			}
			// Two step sizes cancel the curvature. Float32 leaves a loss uncertain
			// by about 3e-7, and so a slope by noise.
			const step, noise = 1.0 / 256, 3e-7 * 256
			want := (4*slope(step) - slope(2*step)) / 3
			if !(math.Abs(float64(gradient[i])-want) <= 1e-3*largest+noise) {
				t.Errorf("%s[%d]: gradient %g, finite difference %g", name, i, gradient[i], want)
			}
		}
		if largest < 1e-3 {
			t.Errorf("%s: a gradient of %g is too small to check", name, largest)
		}
	}
}

func TestGradientsMatchPyTorch(t *testing.T) {
	for _, name := range []string{"flan", "macaw"} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join("../../../testdata/models", name)
			source := must(checkpoint.Open(dir))
			defer source.Close()
			m := newTrainee(t, must(os.ReadFile(filepath.Join(dir, "config.json"))), func(name string, p *nn.Param) []float32 {
				if !source.Has(name) {
					return nil
				}
				return must(source.Read(name, p.Shape...))
			})
			var reference struct {
				Gradients struct {
					example
					Loss  float64
					Norms map[string]float64
				}
			}
			if err := json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "reference.json"))), &reference); err != nil {
				t.Fatal(err)
			}
			want := reference.Gradients

			if loss := m.loss(tensor.NewRecordingPass(m.device), want.example); !(math.Abs(loss-want.Loss) < 1e-4) {
				t.Errorf("loss %g, want %g", loss, want.Loss)
			}
			for name, weight := range m.tensors {
				var squares float64
				for _, g := range m.device.Download(weight.Grad) {
					squares += float64(g) * float64(g)
				}
				if norm := math.Sqrt(squares); !(math.Abs(norm/want.Norms[name]-1) < 1e-3) {
					t.Errorf("%s: gradient norm %g, want %g", name, norm, want.Norms[name])
				}
			}
		})
	}
}
