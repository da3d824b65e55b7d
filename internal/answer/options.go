package answer

import (
	"bytes"
	"context"
	"crypto/sha256"
	"math"
	"slices"
	"strings"

	"github.com/lory-qa/lory/qa"
)

const (
	wantedOptions = 4  // the answer and three distractors
	attempts      = 12 // replies to draw distractors from, as many are variants
)

// distract fills the options for a dialect whose reply is one wrong option. It
// keeps the first replies of a wide search that differ from the answer and from
// each other by more than added words.
func (g *Generator) distract(ctx context.Context, d draft) ([]draft, error) {
	key, err := g.key(ctx, &d)
	if err != nil {
		return nil, err
	}
	shown := d
	shown.Answer = key
	shown.settle(qa.Answer, 0)
	w, err := g.newWriting(shown, g.model.Dialect.Prompt(shown.Values, shown.angle))
	if err != nil {
		return nil, err
	}
	best, err := w.generate(ctx, g.distractorSearch(d.Generation, key), nil)
	if err != nil {
		return nil, err
	}

	kept, logProb := []string{key}, 0.0
	for _, sequence := range best.sequences {
		text := w.polish(w.parse(sequence)[qa.Options].text)
		usable := !sequence.Cut && !strings.ContainsRune(text, gap) && !w.in.Declines(text) && len(gist(text)) > 0
		if usable && len(kept) < wantedOptions && !slices.ContainsFunc(kept, func(k string) bool { return overlap(k, text) }) {
			kept = append(kept, text)
			logProb += sequence.LogProb()
		}
	}
	d.warn(w.in.warnings...)
	d.stopped(qa.StopEnd)
	d.setOptions(key, kept[1:])
	d.settle(qa.Options, math.Exp(logProb))
	return []draft{d}, nil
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

// gist returns the words of an option, without case, punctuation or articles.
func gist(option string) []string {
	return slices.DeleteFunc(slices.Collect(words(option)), func(word string) bool {
		return word == "a" || word == "an" || word == "the"
	})
}

func same(a, b string) bool { return strings.Join(gist(a), "") == strings.Join(gist(b), "") }

// overlap reports whether two options are the same, or one only adds words to
// the other, as "force of gravity" does to "gravity".
func overlap(a, b string) bool {
	within := func(part, whole []string) bool {
		return len(part) > 0 && !slices.ContainsFunc(part, func(word string) bool { return !slices.Contains(whole, word) })
	}
	return same(a, b) || within(gist(a), gist(b)) || within(gist(b), gist(a))
}
