package answer

import (
	"fmt"
	"strings"
	"unicode"
)

const (
	minContextShare = 8 // a long context gets at least 1/8 of the model's window
	overlapShare    = 6 // neighbours share at least 1/6 of a full window's context
)

// A window is a range of an input's tokens, end exclusive.
type window struct{ from, to int }

func (w window) len() int { return w.to - w.from }

// divide covers the context with overlapping windows. Each fits within limit
// together with the rest of the prompt, the special tokens, and a text beside it.
func (in *input) divide(limit, special int, beside share) error {
	room := limit - special - beside.tokens - (len(in.tokens) - in.context.len())
	if room < min(in.context.len(), max(limit/minContextShare, 1)) {
		return in.tooLong(limit, beside)
	}
	overlap := room / overlapShare
	from := in.context.from
	for in.context.to-from > room {
		to := in.breakBefore(from+room, overlap)
		in.windows = append(in.windows, window{from, to})
		from = in.breakBefore(to-overlap, overlap)
	}
	in.windows = append(in.windows, window{from, in.context.to})
	return nil
}

// breakBefore returns the best place to cut, from at back to slack tokens earlier:
// the last start of a sentence, else of a word, else at itself.
func (in *input) breakBefore(at, slack int) int {
	word := 0
	for i := at; i > at-slack; i-- {
		previous := in.text(window{i - 1, i})
		if in.continuesWord(i) || !in.setApart(i) || strings.TrimSpace(previous) == "" {
			continue // a token that is only a space stays with the word after it
		}
		if strings.ContainsFunc(previous, endsSentence) {
			return i
		}
		word = max(word, i)
	}
	if word == 0 {
		return at
	}
	return word
}

// continuesWord reports whether token i shares a word or a character with the
// token before.
func (in *input) continuesWord(i int) bool {
	return in.tokens[i].Start < in.tokens[i-1].End || splitsWord(in.Text, in.tokens[i].Start)
}

// setApart reports whether token i comes after a space, or needs none in its script.
func (in *input) setApart(i int) bool {
	before, after := around(in.Text, in.tokens[i].Start)
	return unicode.IsSpace(before) || unicode.IsSpace(after) || unspaced(after)
}

// maxPairs bounds the work of a record whose every window is read once for each
// option or label.
const maxPairs = 100_000

func checkPairs(field string, texts, windows int) error {
	if texts > 1 && texts*windows > maxPairs {
		return fmt.Errorf("%s: %d, each with the context's %d windows, is over the limit of %d pairs", field, texts, windows, maxPairs)
	}
	return nil
}
