package answer

import (
	"context"
	"math"
	"slices"

	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/internal/tokenizer"
	"github.com/lory-qa/lory/qa"
)

// insistBeams is how many replies are searched for one that answers.
const insistBeams = 4

// A writing is one step in which the model generates text.
type writing struct {
	*Generator
	in      *input
	context *passage // empty unless the context is given
	sources sources
}

func (g *Generator) newWriting(d draft, p prompt.Prompt) (*writing, error) {
	in, err := g.encode(p)
	if err != nil {
		return nil, err
	}
	w := &writing{Generator: g, in: in, context: newPassage("", nil)}
	for _, slot := range d.angle.Given {
		source := newPassage(d.Text(slot), in.lacking)
		w.sources = append(w.sources, source)
		if slot == qa.Context {
			w.context = source
		}
	}
	return w, nil
}

// write has the model reply to p, and returns a draft for each reply.
func (g *Generator) write(ctx context.Context, d draft, p prompt.Prompt, stream *streamer) ([]draft, error) {
	w, err := g.newWriting(d, p)
	if err != nil {
		return nil, err
	}
	best, err := w.generate(ctx, d.Generation, stream)
	if err == nil && d.MustAnswer {
		best, err = w.insist(ctx, &d, best)
	}
	if err != nil {
		return nil, err
	}
	d.warn(w.in.warnings...)
	drafts := make([]draft, len(best.sequences))
	for i, sequence := range best.sequences {
		drafts[i] = d
		if err := w.fill(ctx, &drafts[i], sequence, best.window); err != nil {
			return nil, err
		}
	}
	return drafts, nil
}

// generate returns the replies to the window that serves best.
func (w *writing) generate(ctx context.Context, generation qa.Generation, stream *streamer) (reading, error) {
	return w.read(ctx, w.in, w.generating(generation, stream), w.judge)
}

// generating returns a run that writes replies.
func (w *writing) generating(generation qa.Generation, stream *streamer) run {
	request := decode.Request{Prefix: tokenizer.IDs(w.model.Tokenizer.Encode(w.in.Prefix)), Generation: generation}
	if stream != nil && len(w.in.windows) == 1 {
		request.OnTokens = func(tokens []int32) { w.preview(tokens, stream) }
	}
	return func(ctx context.Context, ids []int32) ([]decode.Sequence, error) {
		request := request
		request.Input = ids
		return w.model.Decoder.Generate(ctx, request)
	}
}

// insist drops the replies that decline to answer. If all do, it searches the
// window again with more beams.
func (w *writing) insist(ctx context.Context, d *draft, r reading) (reading, error) {
	if !slices.Contains(w.in.Slots, qa.Answer) {
		return r, nil
	}
	declines := func(s decode.Sequence) bool { return w.declines(w.parse(s)[qa.Answer].text) }
	answers := slices.DeleteFunc(slices.Clone(r.sequences), declines)
	if len(answers) == 0 {
		search := d.Generation
		search.NumBeams, search.NumReturnSequences = insistBeams, insistBeams
		wider, err := w.readEach(ctx, w.in, []window{r.window}, w.generating(search, nil))
		if err != nil {
			return r, err
		}
		answers = slices.DeleteFunc(wider[0].sequences, declines)
	}
	if len(answers) == 0 {
		d.warn("must_answer: the model would give no answer even so")
		return r, nil
	}
	return reading{r.window, answers[:min(len(answers), len(r.sequences))]}, nil
}

// A said is the text that a reply gives for one slot, as the model spelt it.
type said struct {
	text    string
	logProb float64
	tokens  int
}

// probability is 0 for a text that the model never got to.
func (s said) probability() float64 {
	if s.tokens == 0 {
		return 0
	}
	return math.Exp(s.logProb)
}

// parse divides a reply, and its log-probability, among slots.
func (w *writing) parse(sequence decode.Sequence) map[qa.Slot]said {
	text, ends := w.spell(sequence.Tokens)
	slots := make(map[qa.Slot]said)
	for slot, value := range w.in.Parse(w.in.Prefix + text) {
		s := said{text: value.Text}
		for i, logProb := range sequence.LogProbs {
			if end := len(w.in.Prefix) + ends[i]; end >= value.Span.Start && end <= value.Span.End {
				s.logProb += float64(logProb)
				s.tokens++
			}
		}
		slots[slot] = s
	}
	return slots
}

// judge weighs a window by its best reply: by the answer, if one is asked for.
// Other slots are long, and weighed by the token so that brevity does not win.
func (w *writing) judge(r reading) verdict {
	slots := w.parse(r.sequences[0])
	if !slices.Contains(w.in.Slots, qa.Answer) {
		first := slots[w.in.Slots[0]]
		if first.text == "" {
			return verdict{kind: nothing}
		}
		return verdict{whole, first.logProb / float64(max(first.tokens, 1))}
	}
	switch answer := slots[qa.Answer]; {
	case w.declines(answer.text):
		return verdict{nothing, answer.logProb}
	case w.in.atCutEdge(r.window, answer.text):
		return verdict{partial, answer.logProb}
	default:
		return verdict{whole, answer.logProb}
	}
}

func (w *writing) declines(answer string) bool { return answer == "" || w.in.Declines(answer) }

// preview streams the words of an unfinished reply that nothing later can change.
func (w *writing) preview(tokens []int32, stream *streamer) {
	slots := w.parse(decode.Sequence{Tokens: w.wholeWords(tokens)})
	for _, slot := range w.in.Slots {
		// Options are rearranged at the end, and an answer respelt from the context.
		if slot == qa.Options || slot == qa.Answer && w.context.text != "" {
			return
		}
		stream.send(slot, w.polish(slots[slot].text))
	}
}

func (w *writing) polish(text string) string { return w.sources.restore(tidy(text)) }

// fill settles the slots that a reply gives. One that it skips stays wanted,
// unless it is the first, for which asking again would change nothing.
func (w *writing) fill(ctx context.Context, d *draft, sequence decode.Sequence, from window) error {
	d.stopped(stopOf(sequence))
	slots := w.parse(sequence)
	given := slices.DeleteFunc(slices.Clone(w.in.Slots), func(slot qa.Slot) bool {
		return slots[slot].text == "" && slot != w.in.Slots[0]
	})
	for _, slot := range given {
		if slot != qa.Options {
			w.setText(d, slot, slots[slot].text, from)
			d.settle(slot, slots[slot].probability())
		}
	}
	if !slices.Contains(given, qa.Options) {
		return nil
	}

	// The options come last because they must hold the answer.
	key, err := w.key(ctx, d)
	if err != nil {
		return err
	}
	d.setOptions(key, splitOptions(w.polish(slots[qa.Options].text)))
	d.settle(qa.Options, slots[qa.Options].probability())
	return nil
}

func (w *writing) setText(d *draft, slot qa.Slot, text string, from window) {
	if slot == qa.Answer {
		if d.NoAnswer = text == "" && d.Stop != qa.StopLimit || w.in.Declines(text); d.NoAnswer {
			return
		}
		if span, ok := w.context.find(text, w.in.offset(from)); ok {
			d.Answer, d.Span = w.context.at(span), &span
			return
		}
	}
	text = w.polish(text)
	d.SetText(slot, text)
	d.warn(gapWarning(string(slot), text)...)
	if text == "" {
		d.warnf("%s: the model wrote nothing", slot)
	}
}
