package answer

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tokenizer"
	"github.com/lory-qa/lory/qa"
)

// Runner runs an encoder. It returns, for each text in order, the numbers that
// the model's [nn.Head] gives, all finite. It is safe for concurrent use; see [decode.Batcher].
type Runner interface {
	Run(ctx context.Context, texts iter.Seq[nn.Text]) ([][]float32, error)
}

// EncoderConfig describes a model that reads but does not write.
type EncoderConfig struct {
	Runner    Runner
	Tokenizer *tokenizer.Tokenizer
	Head      nn.Head
	Window    int // how many tokens the model reads at once, special ones included

	Labels     []string // of a [nn.LabelHead], in the order of its logits
	MultiLabel bool     // whether it was trained to judge each label on its own
	Regression bool     // whether its one logit was trained to be a quantity
}

// An Encoder answers records with a model that reads but does not write. It is
// safe for concurrent use.
type Encoder struct {
	model EncoderConfig
}

// NewEncoder returns an Encoder for the model that config describes.
func NewEncoder(config EncoderConfig) *Encoder {
	return &Encoder{model: config}
}

// Answer is like [Generator.Answer]. The answer is streamed in one piece.
func (e *Encoder) Answer(ctx context.Context, rec qa.Record, stream func(qa.Slot, string)) (qa.Record, error) {
	method, err := e.method(rec)
	if err != nil {
		return rec, err
	}
	return newDraft(rec).answerBy(ctx, method, stream)
}

// encodeQuestion returns the question's tokens, or nil if it is not given.
func (e *Encoder) encodeQuestion(d *draft) ([]int32, error) {
	if !d.knows(qa.Question) {
		return nil, nil
	}
	ids := tokenizer.IDs(d.encode(e.model.Tokenizer, qa.Question).tokens)
	if len(ids) == 0 {
		return nil, errors.New("question: " + unreadable)
	}
	return ids, nil
}

// divide plans windows of in that leave room for the longest of partners, the
// other texts of its pairs, which came from the named field. A nil partner is none.
func (e *Encoder) divide(in *input, field string, partners ...[]int32) error {
	longest := slices.MaxFunc(partners, func(a, b []int32) int { return cmp.Compare(len(a), len(b)) })
	special := len(e.model.Tokenizer.Frame(nil, longest).IDs) - len(longest)
	if err := in.divide(e.model.Window, special, share{field, len(longest)}); err != nil {
		return err
	}
	return checkPairs(field, len(partners), len(in.windows))
}

// runPairs runs each window of in with each of seconds after it, and returns the
// head's numbers by window, then by second text.
func (e *Encoder) runPairs(ctx context.Context, in *input, field string, seconds ...[]int32) ([][][]float32, error) {
	if err := e.divide(in, field, seconds...); err != nil {
		return nil, err
	}
	outputs, err := e.model.Runner.Run(ctx, func(yield func(nn.Text) bool) {
		for _, w := range in.windows {
			first := in.ids(w)
			for _, second := range seconds {
				if !yield(textOf(e.model.Tokenizer.Frame(first, second))) {
					return
				}
			}
		}
	})
	return slices.Collect(slices.Chunk(outputs, len(seconds))), err
}

func textOf(framed tokenizer.Framed) nn.Text {
	return nn.Text{Tokens: framed.IDs, Segments: framed.Segments}
}
