package answer

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/lory-qa/lory/qa"
)

// maxAnswerTokens is the longest answer that a span head is trusted with, as in
// the evaluation of SQuAD models. One word may be longer.
const maxAnswerTokens = 30

// A page is what a span head made of one window, word by word.
type page struct {
	text  string // the whole context
	words []word
	none  float64 // the probability that the window holds no answer

	logSum float64 // what the two softmaxes took from a find's logit
}

// A word is a run of tokens that an answer takes whole or not at all.
type word struct {
	qa.Span
	tokens       window
	starts, ends float64 // the probabilities that the answer starts, and ends, in it
}

// newPage gathers into words the logits of a window's tokens, which
// are followed by that of no answer.
func newPage(in *input, w window, startLogits, endLogits []float32) page {
	starts, ends := logSoftmax(startLogits), logSoftmax(endLogits)
	var words []word
	for i := w.from; i < w.to; i++ {
		if i == w.from || !in.continuesWord(i) {
			words = append(words, word{Span: qa.Span{Start: in.tokens[i].Start}, tokens: window{from: i}})
		}
		last := &words[len(words)-1]
		last.End, last.tokens.to = max(last.End, in.endWithAccents(i)), i+1
		last.starts += math.Exp(starts[i-w.from])
		last.ends += math.Exp(ends[i-w.from])
	}
	none := starts[w.len()] + ends[w.len()]
	p := page{in.Text, withoutSpaces(in.Text, words), math.Exp(none), float64(startLogits[w.len()]+endLogits[w.len()]) - none}

	// An answer that runs up to a cut may be part of something longer, which the
	// neighbouring window holds whole.
	if w.from > in.context.from && len(p.words) > 0 {
		p.words[0].starts = 0
	}
	if w.to < in.context.to && len(p.words) > 0 {
		p.words[len(p.words)-1].ends = 0
	}
	return p
}

// withoutSpaces drops the words that are only white space. An answer that starts
// in one starts with the next word, and one that ends there ends with the one before.
func withoutSpaces(text string, words []word) []word {
	kept, starts := words[:0], 0.0
	for _, w := range words {
		starts += w.starts
		if w.Span = trim(text, w.Span); w.Start < w.End {
			w.starts, starts = starts, 0
			kept = append(kept, w)
		} else if len(kept) > 0 {
			kept[len(kept)-1].ends += w.ends
		}
	}
	return kept
}

// endWithAccents returns where token i ends, with the accents after it that the
// tokenizer stripped.
func (in *input) endWithAccents(i int) int {
	end, next := in.tokens[i].End, len(in.Text)
	if i+1 < len(in.tokens) {
		next = max(end, in.tokens[i+1].Start)
	}
	return next - len(strings.TrimLeftFunc(in.Text[end:next], unicode.IsMark))
}

// trim drops the white space at the edges of a span of text.
func trim(text string, span qa.Span) qa.Span {
	span.Start = span.End - len(strings.TrimLeftFunc(text[span.Start:span.End], unicode.IsSpace))
	span.End = span.Start + len(strings.TrimRightFunc(text[span.Start:span.End], unicode.IsSpace))
	return span
}

// best returns up to top of the page's likeliest finds, none a rival of a better one.
func (p page) best(top int) []find {
	var finds []find
	for len(finds) < top {
		next, ok := p.bestBeside(finds)
		if !ok {
			break
		}
		finds = append(finds, next)
	}
	return finds
}

func (p page) bestBeside(taken []find) (best find, ok bool) {
	for i, first := range p.words {
		for j, last := range p.words[i:] {
			if j > 0 && last.tokens.to-first.tokens.from > maxAnswerTokens {
				break
			}
			if probability := first.starts * last.ends; !ok || probability > best.probability {
				f := find{
					Span: qa.Span{Start: first.Start, End: last.End}, text: p.text[first.Start:last.End],
					probability: min(probability, 1), none: p.none, logit: math.Log(max(probability, math.SmallestNonzeroFloat64)) + p.logSum,
				}
				if !slices.ContainsFunc(taken, f.rivals) {
					best, ok = f, true
				}
			}
		}
	}
	return best, ok
}
