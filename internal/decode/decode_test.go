package decode_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/internal/nn"
	_ "github.com/lory-qa/lory/internal/seeded"
	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/internal/tensor/cpu"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
	"github.com/lory-qa/lory/qa"
)

const start, end, vocabulary = 0, 1, 6

// oracle gives the logits that follow an output, which begins with start.
type oracle func(input, output []int32) []float32

// arbitrary's logits depend on all of the input and the output.
func arbitrary(input, output []int32) []float32 {
	var seed uint64
	for _, token := range slices.Concat(input, output) {
		seed = seed*31 + uint64(token) + 1
	}
	random, logits := rand.New(rand.NewPCG(seed, 0)), make([]float32, vocabulary)
	for i := range logits {
		logits[i] = float32(2 * random.NormFloat64())
	}
	return logits
}

// echo repeats its input.
func echo(input, output []int32) []float32 {
	logits := make([]float32, vocabulary)
	logits[input[min(len(output), len(input))-1]] = 10
	return logits
}

// model is an oracle that, like a real model, sees only what it is fed.
type model struct {
	oracle
	device         tensor.Device
	passes, states atomic.Int32
}

type state struct {
	model  *model
	tokens []int32
}

func (m *model) NewState(tensor.Device) nn.State {
	m.states.Add(1)
	return &state{model: m}
}

func (s *state) Free() {
	s.model.states.Add(-1)
}

func (m *model) Forward(_ *tensor.Pass, feeds []nn.Feed) *tensor.Tensor {
	m.passes.Add(1)
	var logits []float32
	for _, feed := range feeds {
		s, ok := feed.State.(*state)
		if !ok {
			s = new(state)
		}
		kept := len(feed.Parents) - len(feed.Tokens)
		s.tokens = append(s.tokens[:kept], feed.Tokens...)
		for leaf := kept; leaf < len(s.tokens); leaf++ {
			var output []int32
			for node := leaf; node >= 0; node = int(feed.Parents[node]) {
				output = slices.Insert(output, 0, s.tokens[node])
			}
			logits = append(logits, m.oracle(feed.Input, output)...)
		}
	}
	return m.device.Upload(logits, len(logits)/vocabulary, vocabulary)
}

func serve(t *testing.T, o oracle) (*decode.Scheduler, *model) {
	t.Helper()
	m := &model{oracle: o, device: cpu.New(kernel.Available()[0], 1)}
	s := decode.New(m, m.device, decode.Markers{Start: start, End: end})
	t.Cleanup(func() {
		s.Close()
		if n := m.states.Load(); n != 0 {
			t.Errorf("%d states were never freed", n)
		}
	})
	return s, m
}

func generate(t *testing.T, s *decode.Scheduler, r decode.Request) []decode.Sequence {
	t.Helper()
	sequences, err := s.Generate(t.Context(), r)
	if err != nil {
		t.Error(err)
	}
	return sequences
}

// logProb is arbitrary's log-probability of tokens after a prefix.
func logProb(input, prefix, tokens []int32) (sum float64) {
	for i, token := range tokens {
		logits, total := arbitrary(input, slices.Concat([]int32{start}, prefix, tokens[:i])), 0.0
		for _, l := range logits {
			total += math.Exp(float64(l))
		}
		sum += float64(logits[token]) - math.Log(total)
	}
	return sum
}

func texts(least, most int) *rapid.Generator[[]int32] {
	return rapid.SliceOfN(rapid.Int32Range(2, vocabulary-1), least, most)
}

var requests = rapid.Custom(func(t *rapid.T) decode.Request {
	g := qa.Generation{
		MinLength: rapid.IntRange(0, 12).Draw(t, "min"), MaxLength: rapid.IntRange(12, 30).Draw(t, "max"),
		NumBeams: rapid.SampledFrom([]int{1, 1, 3}).Draw(t, "beams"), DoSample: rapid.Bool().Draw(t, "sample"),
		RepetitionPenalty: rapid.SampledFrom([]float64{1, 0.7, 1.5}).Draw(t, "penalty"),
	}
	if g.DoSample || g.NumBeams > 1 {
		g.NumReturnSequences = rapid.IntRange(1, 3).Draw(t, "sequences")
	}
	return decode.Request{Input: texts(1, 20).Draw(t, "input"), Prefix: texts(0, 3).Draw(t, "prefix"), Generation: g}
})

func TestSearchesKeepTheirPromisesAloneOrTogether(t *testing.T) {
	s, _ := serve(t, arbitrary)
	rapid.Check(t, func(rt *rapid.T) {
		batch := rapid.SliceOfN(requests, 1, 12).Draw(rt, "batch")
		together := make([][]decode.Sequence, len(batch))
		var all sync.WaitGroup
		for i, r := range batch {
			all.Go(func() { together[i] = generate(t, s, r) })
		}
		all.Wait()

		for i, r := range batch {
			g := r.Generation.WithDefaults()
			if alone := generate(t, s, r); !reflect.DeepEqual(alone, together[i]) || len(alone) != g.NumReturnSequences {
				rt.Fatalf("alone %v, together %v", alone, together[i])
			}
			for _, got := range together[i] {
				length := 1 + len(r.Prefix) + len(got.Tokens)
				ends := slices.Index(got.Tokens, end) == len(got.Tokens)-1
				if got.Cut == ends || length > g.MaxLength || got.Cut && length < g.MaxLength || ends && length <= g.MinLength {
					rt.Fatalf("%+v breaks the limits of %+v", got, r)
				}
				if want := logProb(r.Input, r.Prefix, got.Tokens); math.Abs(got.LogProb()-want) > 1e-4 {
					rt.Fatalf("log-probability %g, want %g", got.LogProb(), want)
				}
			}
		}
	})
}

func TestScoresOfAnyNumberOfCandidates(t *testing.T) {
	s, _ := serve(t, arbitrary)
	rapid.Check(t, func(rt *rapid.T) {
		n := rapid.SampledFrom([]int{1, 4, 150}).Draw(rt, "count")
		input, candidates := texts(1, 5).Draw(rt, "input"), rapid.SliceOfN(texts(1, 9), n, n).Draw(rt, "candidates")
		scored, err := s.Score(t.Context(), input, candidates)
		if err != nil {
			rt.Fatal(err)
		}
		for i, tokens := range candidates {
			if want := logProb(input, nil, tokens); math.Abs(scored[i].LogProb()-want) > 1e-4 {
				rt.Fatalf("candidate %d: %g, want %g", i, scored[i].LogProb(), want)
			}
		}
	})
}

func TestCopyingTakesFewPassesAndStreams(t *testing.T) {
	s, m := serve(t, echo)
	input := []int32{2, 3, 3, 4, 5, 4, 3, 5, 5, end}
	var streamed []int32
	got := generate(t, s, decode.Request{Input: input, OnTokens: func(tokens []int32) { streamed = tokens }})
	if !slices.Equal(got[0].Tokens, input) || !slices.Equal(streamed, input) || m.passes.Load() > 3 {
		t.Errorf("got %v, streamed %v, in %d passes", got, streamed, m.passes.Load())
	}
}

func TestSamplingDrawsFromTheNarrowedDistribution(t *testing.T) {
	weights := []float64{1, 2, 8, 5, 3, 1}
	s, _ := serve(t, func(_, _ []int32) (logits []float32) {
		for _, w := range weights {
			logits = append(logits, float32(math.Log(w)))
		}
		return logits
	})
	for name, c := range map[string]struct {
		options qa.Generation
		want    []float64
	}{
		"unlimited":   {qa.Generation{TopK: new(0)}, weights},
		"top k":       {qa.Generation{TopK: new(2)}, []float64{0, 0, 8, 5, 0, 0}},
		"top p":       {qa.Generation{TopP: 0.7}, []float64{0, 0, 8, 5, 3, 0}},
		"temperature": {qa.Generation{Temperature: 0.5}, []float64{1, 4, 64, 25, 9, 1}},
	} {
		const draws = 4000
		shares, total := make([]float64, vocabulary), 0.0
		c.options.DoSample, c.options.MaxLength = true, 2
		for c.options.Seed = range uint64(draws) {
			shares[generate(t, s, decode.Request{Input: []int32{2}, Generation: c.options})[0].Tokens[0]] += 1.0 / draws
		}
		for _, w := range c.want {
			total += w
		}
		for token, w := range c.want {
			if math.Abs(shares[token]-w/total) > 0.025 || w == 0 && shares[token] > 0 {
				t.Errorf("%s: token %d was drawn %.3f of the time, want %.3f", name, token, shares[token], w/total)
			}
		}
	}
}

func TestRequestsEndWhenCancelledOrClosed(t *testing.T) {
	s, _ := serve(t, arbitrary)
	endless := decode.Request{Input: []int32{2}, Generation: qa.Generation{MinLength: 1 << 20, MaxLength: 1 << 20}}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	endless.OnTokens = func([]int32) { cancel() }
	if _, err := s.Generate(ctx, endless); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}

	endless.OnTokens = func([]int32) { s.Close() }
	for range 2 {
		if _, err := s.Generate(t.Context(), endless); !errors.Is(err, decode.ErrClosed) {
			t.Errorf("after closing: %v", err)
		}
	}
}

func TestNaNFailsOnlyItsOwnRequest(t *testing.T) {
	s, _ := serve(t, func(input, output []int32) []float32 {
		if input[0] == 5 {
			return slices.Repeat([]float32{float32(math.NaN())}, vocabulary)
		}
		return echo(input, output)
	})
	var all sync.WaitGroup
	for first := range int32(4) {
		all.Go(func() {
			if _, err := s.Generate(t.Context(), decode.Request{Input: []int32{first + 2, end}}); (err != nil) != (first+2 == 5) {
				t.Errorf("input %d: %v", first+2, err)
			}
		})
	}
	all.Wait()
}
