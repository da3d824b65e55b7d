package decode_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/internal/tensor/cpu"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
)

// mirror is a span head whose logit for a token is its id. A negative id is damage.
type mirror struct{ nn.Model }

func (mirror) Forward(p *tensor.Pass, texts []nn.Text) *tensor.Tensor {
	var logits []float32
	for _, id := range nn.NewStack(texts, 0).Tokens {
		if logits = append(logits, float32(id)); id < 0 {
			logits[len(logits)-1] = float32(math.NaN())
		}
	}
	return p.Upload(logits, len(logits), 1)
}

func newBatcher(t *testing.T) *decode.Batcher {
	t.Helper()
	b := decode.NewBatcher(mirror{}, nn.SpanHead, cpu.New(kernel.Available()[0], 1))
	t.Cleanup(func() { b.Close() })
	return b
}

func TestBatcherGivesEachCallerItsOwnOutputs(t *testing.T) {
	b := newBatcher(t)
	rapid.Check(t, func(r *rapid.T) {
		var callers sync.WaitGroup
		for caller, lengths := range rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(1, 500), 0, 12), 1, 8).Draw(r, "lengths") {
			var texts []nn.Text
			var want [][]float32
			for i, n := range lengths {
				texts = append(texts, nn.Text{Tokens: slices.Repeat([]int32{int32(100*caller + i)}, n)})
				want = append(want, slices.Repeat([]float32{float32(100*caller + i)}, n))
			}
			callers.Go(func() {
				if got, err := b.Run(t.Context(), slices.Values(texts)); err != nil || !slices.EqualFunc(got, want, slices.Equal) {
					r.Errorf("caller %d got the wrong outputs, or %v", caller, err)
				}
			})
		}
		callers.Wait()
	})
}

func TestBatcherStops(t *testing.T) {
	b := newBatcher(t)
	endless := func(each func()) func(func(nn.Text) bool) {
		return func(yield func(nn.Text) bool) {
			for yield(nn.Text{Tokens: make([]int32, 100)}) {
				each()
			}
		}
	}
	if _, err := b.Run(t.Context(), slices.Values([]nn.Text{{Tokens: []int32{1, -1}}})); err == nil {
		t.Error("an output that is not a number was returned")
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := b.Run(ctx, endless(cancel)); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
	if _, err := b.Run(t.Context(), endless(func() { b.Close() })); !errors.Is(err, decode.ErrClosed) {
		t.Errorf("closed: got %v", err)
	}
}
