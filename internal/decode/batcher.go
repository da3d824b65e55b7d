package decode

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tensor"
)

// passTokens is where an encoder's pass stops admitting texts. Larger passes
// are no faster.
const passTokens = 768

// Batcher is the scheduler of an encoder, whose requests take one pass each. It
// is safe for concurrent use.
type Batcher struct {
	queue[*reading]

	model  nn.Encoder
	head   nn.Head
	device tensor.Device
}

// reading is some texts on their way through one pass.
type reading struct {
	texts   []nn.Text
	tokens  int
	outputs [][]float32 // ready once done is closed
	done    chan struct{}
}

// NewBatcher starts a batcher, which has the device to itself until Close.
func NewBatcher(model nn.Encoder, head nn.Head, device tensor.Device) *Batcher {
	b := &Batcher{model: model, head: head, device: device}
	b.start(b.serve)
	return b
}

// Run returns, for each text, the numbers that [nn.Head] describes. It takes
// texts a pass at a time, so other callers get their turns in between.
func (b *Batcher) Run(ctx context.Context, texts iter.Seq[nn.Text]) ([][]float32, error) {
	var outputs [][]float32
	for r := range readings(texts) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := b.submit(ctx, r); err != nil {
			return nil, err
		}
		select {
		case <-r.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		for _, output := range r.outputs {
			if slices.ContainsFunc(output, notFinite) {
				return nil, errNotFinite
			}
		}
		outputs = append(outputs, r.outputs...)
	}
	return outputs, nil
}

// readings groups texts into passes.
func readings(texts iter.Seq[nn.Text]) iter.Seq[*reading] {
	return func(yield func(*reading) bool) {
		r := &reading{done: make(chan struct{})}
		for text := range texts {
			if r.tokens >= passTokens {
				if !yield(r) {
					return
				}
				r = &reading{done: make(chan struct{})}
			}
			r.texts, r.tokens = append(r.texts, text), r.tokens+len(text.Tokens)
		}
		if len(r.texts) > 0 {
			yield(r)
		}
	}
}

func (b *Batcher) serve() {
	for {
		r, ok := b.next()
		if !ok {
			return
		}
		var batch []*reading
		var texts []nn.Text
		for tokens := 0; ok; r, ok = b.poll() {
			batch, texts = append(batch, r), append(texts, r.texts...)
			if tokens += r.tokens; tokens >= passTokens {
				break
			}
		}
		outputs := b.read(texts)
		for _, r := range batch {
			r.outputs, outputs = outputs[:len(r.texts)], outputs[len(r.texts):]
			close(r.done)
		}
	}
}

// read makes one pass, and returns each text's output.
func (b *Batcher) read(texts []nn.Text) [][]float32 {
	pass := tensor.NewPass(b.device)
	defer pass.Close()
	logits := b.model.Forward(pass, texts)

	outputs := make([][]float32, len(texts))
	if b.head == nn.MaskHead {
		targets := make([]int32, len(texts))
		for i, text := range texts {
			targets[i] = text.Target
		}
		for i, logProb := range pass.LogProbs(logits, targets) {
			outputs[i] = []float32{logProb}
		}
		return outputs
	}
	values := b.device.Download(logits)
	for i, text := range texts {
		n := logits.Cols
		if b.head == nn.SpanHead {
			n *= len(text.Tokens)
		}
		outputs[i], values = values[:n:n], values[n:]
	}
	return outputs
}

func notFinite(x float32) bool {
	return math.IsNaN(float64(x)) || math.IsInf(float64(x), 0)
}
