package answer

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/qa"
)

const (
	wantedOptions = 4  // the answer and three distractors
	attempts      = 12 // replies to draw distractors from, as many are variants
)

// distract fills the options for a dialect whose reply is one wrong option.
func (g *Generator) distract(ctx context.Context, d draft) ([]draft, error) {
	key, err := g.key(ctx, &d)
	if err != nil {
		return nil, err
	}
	keyed := d
	keyed.Answer = key
	keyed.settle(qa.Answer, 0)
	angles := []qa.Angle{keyed.angle}
	if d.knows(qa.Question) {
		// A model that sees the answer may only repeat it. Its guesses at the bare
		// question make up the shortfall.
		angles = append(angles, qa.Angle{Given: []qa.Slot{qa.Question}, Want: []qa.Slot{qa.Answer}})
	}

	options, probability := []string{key}, 0.0 // that a reply is one of the distractors
	for _, angle := range angles {
		if len(options) == wantedOptions {
			break
		}
		w, err := g.newWriting(keyed, g.model.Dialect.Prompt(keyed.Values, angle))
		if err != nil {
			return nil, err
		}
		best, err := w.generate(ctx, g.distractorSearch(d.Generation, key), nil)
		if err != nil {
			return nil, err
		}
		d.warn(w.in.warnings...)
		for _, sequence := range best.sequences {
			if text, ok := w.distractor(sequence, options); ok && len(options) < wantedOptions {
				options = append(options, text)
				probability += math.Exp(sequence.LogProb())
			}
		}
	}
	d.stopped(qa.StopEnd)
	d.setOptions(key, options[1:])
	d.settle(qa.Options, min(probability, 1)) // two prompts may contribute
	return []draft{d}, nil
}

// distractor returns the text of a reply, and whether it is whole, legible and
// no variant of one of options.
func (w *writing) distractor(reply decode.Sequence, options []string) (string, bool) {
	text := w.polish(w.parse(reply)[w.in.Slots[0]].text)
	if reply.Cut || strings.ContainsRune(text, gap) || w.in.Declines(text) || !strings.ContainsFunc(text, inWord) {
		return text, false
	}
	return text, !slices.ContainsFunc(options, func(option string) bool { return variants(option, text) })
}

// distractorSearch widens a record's search to many replies, none of them much
// longer than key.
func (g *Generator) distractorSearch(search qa.Generation, key string) qa.Generation {
	search = search.WithDefaults()
	search.MaxLength = min(search.MaxLength, 2*len(g.model.Tokenizer.Encode(key))+8)
	search.MinLength = min(search.MinLength, search.MaxLength)
	search.NumReturnSequences = max(attempts, search.NumBeams)
	if !search.DoSample {
		search.NumBeams = search.NumReturnSequences
	}
	return search
}

// key returns the answer that generated options must hold: the one that d knows,
// or else the one that the model gives when asked aside.
func (g *Generator) key(ctx context.Context, d *draft) (string, error) {
	if d.knows(qa.Answer) {
		return d.Answer, nil
	}
	if d.NoAnswer {
		return "", nil
	}
	aside := newDraft(qa.Record{Values: d.Values, Generation: d.Generation})
	aside.angle.Given, aside.Generation.NumReturnSequences = d.angle.Given, 1
	drafts, err := g.step(ctx, aside, nil)
	if err != nil {
		return "", err
	}
	d.warn(drafts[0].Warnings...)
	d.stopped(drafts[0].Stop)
	return drafts[0].Answer, nil
}

// setOptions makes d's options of key and those of others that repeat nothing.
func (d *draft) setOptions(key string, others []string) {
	var options []string
	for _, option := range append([]string{key}, others...) {
		if option != "" && !slices.ContainsFunc(options, func(o string) bool { return same(o, option) }) {
			options = append(options, option)
		}
	}
	// The order depends on the texts alone, so it cannot betray the key.
	slices.SortFunc(options, func(a, b string) int {
		x, y := sha256.Sum256([]byte(d.Question+a)), sha256.Sum256([]byte(d.Question+b))
		return bytes.Compare(x[:], y[:])
	})
	d.Options = options

	if at := slices.Index(options, key); at < 0 {
		d.warn("options: the model found no answer to put among them")
	} else if d.Scores == nil {
		d.Choice = &at
	}
	if len(options) < wantedOptions {
		d.warnf("options: only %d of %d could be written that differ", len(options), wantedOptions)
	}
	d.warn(gapWarning("options", d.Text(qa.Options))...)
}

// splitOptions reads a labelled list, which may have only one item.
func splitOptions(text string) []string {
	if options := qa.SplitOptions(text); options != nil {
		return options
	}
	return []string{strings.TrimSpace(strings.TrimPrefix(text, "(A)"))}
}

// gist returns the words of an option, without case, an opening article, or the
// punctuation of a sentence. Other marks matter: 5 is not -5, nor 2.5 25, nor C C++.
func gist(option string) []string {
	var gist []string
	for word := range strings.FieldsSeq(strings.ToLower(option)) {
		if word = strings.TrimRight(strings.TrimLeft(word, `"'(`), `"').,;:!?`); word != "" {
			gist = append(gist, word)
		}
	}
	if len(gist) > 1 && slices.Contains([]string{"a", "an", "the"}, gist[0]) {
		return gist[1:]
	}
	return gist
}

func same(a, b string) bool { return slices.Equal(gist(a), gist(b)) }

// variants reports whether two options are the same, or one only inflects the
// other or adds words to it, as "gravitational pull" does to "gravity".
func variants(a, b string) bool {
	within := func(part, whole []string) bool {
		return len(part) > 0 && !slices.ContainsFunc(part, func(word string) bool { return !slices.Contains(whole, word) })
	}
	return same(a, b) || within(stems(a), stems(b)) || within(stems(b), stems(a))
}

// stems returns the gist of an option with each word cut to its first few
// letters, less a plural's ending. Numbers stay whole.
func stems(option string) []string {
	stems := gist(option)
	for i, word := range stems {
		if !strings.ContainsFunc(word, unicode.IsDigit) {
			stems[i] = fmt.Sprintf("%.5s", strings.TrimSuffix(word, "s"))
		}
	}
	return stems
}
