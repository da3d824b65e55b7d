package answer

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/qa"
)

// A find is a stretch of the context that may be the answer.
type find struct {
	qa.Span
	text        string
	probability float64 // within its window
	none        float64 // the probability that its window holds no answer

	// logit is the head's own score, before any softmax. Only this compares well
	// between windows: in one that is beside the point, something is still likeliest.
	logit float64
}

// rivals reports whether f would repeat other, or a part of it.
func (f find) rivals(other find) bool {
	return f.Start < other.End && other.Start < f.End || strings.EqualFold(f.text, other.text)
}

// readSpans answers with the stretch of the context that a span head scores
// highest. Its confidence comes from its own window alone, where "no answer"
// competes too, so it does not depend on how many others there are.
func (e *Encoder) readSpans(ctx context.Context, d *draft) error {
	question, err := e.encodeQuestion(d)
	if err != nil {
		return err
	}
	if question == nil {
		return errors.New("question: is empty")
	}
	in := d.encode(e.model.Tokenizer, qa.Context)
	if err := e.divide(in, "question", question); err != nil {
		return err
	}
	outputs, err := e.model.Runner.Run(ctx, func(yield func(nn.Text) bool) {
		for _, w := range in.windows {
			if !yield(e.frameWindow(question, in.ids(w)).Text) {
				return
			}
		}
	})
	if err != nil {
		return err
	}

	top := max(d.Top, 1)
	var finds []find
	for i, w := range in.windows {
		starts, ends := e.frameWindow(question, in.ids(w)).logits(outputs[i], w.len())
		finds = append(finds, newPage(in, w, starts, ends).best(top)...)
	}
	if len(finds) == 0 {
		return errors.New("context: " + unreadable)
	}
	d.setFinds(distinct(finds, top), top)
	return nil
}

// A framedWindow is a question and a window of the context, as a span head reads them.
type framedWindow struct {
	nn.Text
	context int // where the context starts
	none    int // the classification token, at which the head points if there is no answer
}

// frameWindow keeps the question next to the classification token, which XLNet has last.
func (e *Encoder) frameWindow(question, context []int32) framedWindow {
	if framed := e.model.Tokenizer.Frame(question, context); framed.First > 0 {
		return framedWindow{textOf(framed), framed.Second, 0}
	}
	framed := e.model.Tokenizer.Frame(context, question)
	return framedWindow{textOf(framed), framed.First, len(framed.IDs) - 1}
}

// logits returns those of the answer starting, and ending, at each of the
// context's n tokens, and last of there being none.
func (f framedWindow) logits(output []float32, n int) (starts, ends []float32) {
	side := func(offset int) []float32 {
		picked := make([]float32, n, n+1)
		for i := range picked {
			picked[i] = output[2*(f.context+i)+offset]
		}
		return append(picked, output[2*f.none+offset])
	}
	return side(0), side(1)
}

// distinct returns up to top of finds, best first, none a rival of a better one.
func distinct(finds []find, top int) []find {
	slices.SortStableFunc(finds, func(a, b find) int { return cmp.Compare(b.logit, a.logit) })
	var kept []find
	for _, f := range finds {
		if len(kept) < top && !slices.ContainsFunc(kept, f.rivals) {
			kept = append(kept, f)
		}
	}
	return kept
}

// setFinds makes the best of finds the answer, unless its own window thinks none
// likelier, and the next ones alternatives, each as sure as its odds against the best.
func (d *draft) setFinds(finds []find, top int) {
	trimmed := trim(d.Context, qa.Span{End: len(d.Context)}).Start // the model read the rest
	place := func(f find) *qa.Span { return &qa.Span{Start: trimmed + f.Start, End: trimmed + f.End} }

	best := finds[0]
	if best.none > best.probability && !d.MustAnswer {
		d.NoAnswer, d.Confidence = true, best.none
	} else {
		d.Answer, d.Span, d.Confidence = best.text, place(best), best.probability
		finds = finds[1:]
	}
	for _, f := range finds[:min(len(finds), top-1)] {
		confidence := best.probability * math.Exp(f.logit-best.logit)
		d.Alternatives = append(d.Alternatives, qa.Alternative{Values: qa.Values{Answer: f.text}, Confidence: confidence, Span: place(f)})
	}
}
