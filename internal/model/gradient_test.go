package model_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lory-qa/lory/internal/checkpoint"
	"github.com/lory-qa/lory/internal/model"
	"github.com/lory-qa/lory/internal/model/bart"
	"github.com/lory-qa/lory/internal/model/bert"
	"github.com/lory-qa/lory/internal/model/t5"
	"github.com/lory-qa/lory/internal/model/xlnet"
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

// trainee is a model's weights, tracked and open to change in place.
type trainee struct {
	device  *cpu.Device
	values  map[string][]float32
	tensors map[string]*tensor.Tensor
}

// newTrainee takes weights from source, which returns nil for one that is tied.
func newTrainee(t *testing.T, m nn.Model, source func(name string, p *nn.Param) []float32) trainee {
	t.Helper()
	weights := trainee{cpu.New(kernel.Available()[0], 1), make(map[string][]float32), make(map[string]*tensor.Tensor)}
	t.Cleanup(func() { weights.device.Close() })
	for name, p := range nn.Params(m) {
		values := source(name, p)
		if values == nil {
			p.Value = weights.tensors[p.Aliases[0]]
			continue
		}
		rows, cols := p.Dims()
		p.Value = weights.device.Upload(values, rows, cols)
		p.Value.Tracked = true
		weights.values[name], weights.tensors[name] = values, p.Value
	}
	return weights
}

// objective is a loss on some fixed input.
type objective func(*tensor.Pass) float64

// at returns the loss, and takes any gradients.
func (o objective) at(p *tensor.Pass) float64 {
	defer p.Close()
	loss := o(p)
	p.Backward()
	return loss
}

// teacherForcing feeds the examples as one batch.
func teacherForcing(m *t5.Model, examples ...example) objective {
	var feeds []nn.Feed
	var targets []int32
	for _, e := range examples {
		shifted := append([]int32{0}, e.Target[:len(e.Target)-1]...)
		feeds = append(feeds, nn.Feed{Input: e.Input, Tokens: shifted, Parents: tensor.Chain(len(shifted))})
		targets = append(targets, e.Target...)
	}
	return func(p *tensor.Pass) float64 {
		return p.CrossEntropy(m.Forward(p, feeds), targets, 1/float64(len(targets)))
	}
}

// labelling gives each row of an encoder's logits an arbitrary target.
func labelling(m nn.Encoder) objective {
	texts := []nn.Text{
		{Tokens: []int32{3, 4, 5, 3, 9, 2, 7}, Segments: []int32{0, 0, 0, 1, 1, 1, 1}, Masked: 2},
		{Tokens: []int32{7, 1, 8}, Masked: 1},
	}
	return func(p *tensor.Pass) float64 {
		logits := m.Forward(p, texts)
		targets := make([]int32, logits.Rows)
		for i := range targets {
			targets[i] = int32(i % logits.Cols)
		}
		return p.CrossEntropy(logits, targets, 1/float64(len(targets)))
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	t.Run("t5", func(t *testing.T) {
		m := t5.New(must(t5.ParseConfig([]byte(`{"vocab_size": 11, "d_model": 10, "d_kv": 3, "num_heads": 2, "d_ff": 7, "num_layers": 1,
			"feed_forward_proj": "gated-gelu", "relative_attention_num_buckets": 8, "relative_attention_max_distance": 6}`))))
		checkGradients(t, m, teacherForcing(m,
			example{Input: []int32{3, 4, 5, 3, 9, 2, 7, 8, 1}, Target: []int32{6, 3, 3, 10, 2, 5, 4, 1}},
			example{Input: []int32{7, 1}, Target: []int32{2, 8, 1}},
		))
	})

	config := []byte(`{"vocab_size": 11, "max_position_embeddings": 7,
		"hidden_size": 6, "embedding_size": 5, "num_attention_heads": 2, "intermediate_size": 5, "num_hidden_layers": 2,
		"d_model": 6, "n_head": 2, "d_inner": 5, "n_layer": 1, "clamp_len": 4,
		"encoder_layers": 1, "encoder_attention_heads": 2, "encoder_ffn_dim": 5,
		"decoder_layers": 2, "decoder_attention_heads": 2, "decoder_ffn_dim": 5}`)
	for name, m := range map[string]nn.Encoder{
		"bert":   bert.New(must(bert.ParseConfig(bert.BERT, config)), model.Task{Head: nn.LabelHead, Outputs: 3}),
		"albert": bert.New(must(bert.ParseConfig(bert.ALBERT, config)), model.Task{Head: nn.MaskHead}),
		"xlnet":  xlnet.New(must(xlnet.ParseConfig(config)), model.Task{Head: nn.SpanHead, Outputs: 2}),
		"bart":   bart.New(must(bart.ParseConfig(config)), 3),
	} {
		t.Run(name, func(t *testing.T) { checkGradients(t, m, labelling(m)) })
	}
}

// checkGradients checks every element of every weight, with the output layer tied.
func checkGradients(t *testing.T, m nn.Model, loss objective) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	weights := newTrainee(t, m, func(name string, p *nn.Param) (values []float32) {
		rows, cols := p.Dims()
		for i := 0; i < rows*cols && p.Use != nn.Logits; i++ {
			if rows == 1 && strings.HasSuffix(name, "weight") { // a norm's gain
				values = append(values, float32(1+0.2*random.NormFloat64()))
			} else {
				values = append(values, float32(0.4*random.NormFloat64()))
			}
		}
		return values
	})
	loss.at(tensor.NewRecordingPass(weights.device))

	for name, values := range weights.values {
		gradient := weights.device.Download(weights.tensors[name].Grad)
		largest := float64(max(slices.Max(gradient), -slices.Min(gradient)))
		for i, value := range values {
			slope := func(step float32) float64 {
				values[i] = value + step
				above := loss.at(tensor.NewPass(weights.device))
				values[i] = value - step
				below := loss.at(tensor.NewPass(weights.device))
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
		// A key's bias moves all of a query's scores alike, and so has no gradient.
		if largest < 1e-3 && !strings.HasSuffix(name, "key.bias") && !strings.HasSuffix(name, "k_proj.bias") {
			t.Errorf("%s: a gradient of %g is too small to check", name, largest)
		}
	}
}

func TestT5GradientsMatchPyTorch(t *testing.T) {
	for _, name := range []string{"flan", "macaw"} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join("../../testdata/models", name)
			source := must(checkpoint.Open(dir))
			defer source.Close()
			m := t5.New(must(t5.ParseConfig(must(os.ReadFile(filepath.Join(dir, "config.json"))))))
			weights := newTrainee(t, m, func(name string, p *nn.Param) []float32 {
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

			if loss := teacherForcing(m, want.example).at(tensor.NewRecordingPass(weights.device)); !(math.Abs(loss-want.Loss) < 1e-4) {
				t.Errorf("loss %g, want %g", loss, want.Loss)
			}
			for name, weight := range weights.tensors {
				var squares float64
				for _, g := range weights.device.Download(weight.Grad) {
					squares += float64(g) * float64(g)
				}
				if norm := math.Sqrt(squares); !(math.Abs(norm/want.Norms[name]-1) < 1e-3) {
					t.Errorf("%s: gradient norm %g, want %g", name, norm, want.Norms[name])
				}
			}
		})
	}
}
