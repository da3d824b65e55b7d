package answer

import (
	"fmt"
	"maps"
	"slices"
	"sort"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/internal/tokenizer"
	"github.com/lory-qa/lory/qa"
)

// An input is a prompt in tokens, divided into windows if it is too long for one.
type input struct {
	prompt.Prompt
	tokens  []tokenizer.Token
	context window // the tokens of the whole context
	windows []window

	lacking  charset // the given characters that the vocabulary lacks
	warnings []string
}

// newInput tokenizes p, once. It has no windows until it is divided.
func newInput(t *tokenizer.Tokenizer, p prompt.Prompt) *input {
	in := &input{Prompt: p, tokens: t.Encode(p.Text), lacking: charset{}}
	in.context = in.field(qa.Context)
	for _, slot := range qa.Slots() {
		field := in.field(slot)
		if lacking := lackedBy(t, p.Text, in.tokens[field.from:field.to]); len(lacking) > 0 {
			maps.Copy(in.lacking, lacking)
			in.warnings = append(in.warnings, lacking.warning(string(slot)))
		}
	}
	return in
}

// unreadable describes a text that is not blank, yet has no tokens.
const unreadable = "holds nothing that the model reads"

// encode tokenizes those of slots that d shows, as one plain text.
func (d *draft) encode(t *tokenizer.Tokenizer, slots ...qa.Slot) *input {
	slots = slices.DeleteFunc(slots, func(slot qa.Slot) bool { return !d.knows(slot) })
	in := newInput(t, prompt.Plain(d.Values, slots...))
	d.warn(in.warnings...)
	for _, slot := range slots {
		if in.field(slot).len() == 0 {
			d.warnf("%s: %s", slot, unreadable)
		}
	}
	return in
}

// field returns the tokens of a slot's value, which are none if it is not given.
func (in *input) field(slot qa.Slot) window {
	span := in.Fields[slot]
	return window{
		from: sort.Search(len(in.tokens), func(i int) bool { return in.tokens[i].End > span.Start }),
		to:   sort.Search(len(in.tokens), func(i int) bool { return in.tokens[i].End > span.End }),
	}
}

// A share is the part of every window that one field of a record takes up.
type share struct {
	field  string
	tokens int
}

// tooLong blames the longest field that cannot be read in parts: one of the
// prompt's, or the one beside it.
func (in *input) tooLong(limit int, beside share) error {
	longest := beside
	for _, slot := range qa.Slots() {
		if tokens := in.field(slot).len(); slot != qa.Context && tokens > longest.tokens {
			longest = share{string(slot), tokens}
		}
	}
	return fmt.Errorf("%s: at %d tokens, is too long for the model's window of %d, which must hold the rest of the prompt too; only the context can be read in parts",
		longest.field, longest.tokens, limit)
}

// ids returns the prompt with only one window of the context.
func (in *input) ids(w window) []int32 {
	return tokenizer.IDs(slices.Concat(in.tokens[:in.context.from], in.tokens[w.from:w.to], in.tokens[in.context.to:]))
}

// text returns the text of a window that is not empty.
func (in *input) text(w window) string {
	return in.Text[in.tokens[w.from].Start:in.tokens[w.to-1].End]
}

// offset returns about where in the context a window starts, in bytes. It is not
// exact because a dialect may trim or escape the context.
func (in *input) offset(w window) int {
	if w.from == in.context.from {
		return 0
	}
	return in.tokens[w.from].Start - in.Fields[qa.Context].Start
}

// A charset is a set of characters, in compatibility-composed form (NFKC).
type charset map[rune]bool

// lackedBy returns the characters of text that its tokens show the vocabulary lacks.
func lackedBy(t *tokenizer.Tokenizer, text string, tokens []tokenizer.Token) charset {
	unknown := func(token tokenizer.Token) bool { return token.ID == t.Unknown() }
	suspects := charset{}
	for _, token := range tokens {
		if unknown(token) {
			for _, r := range norm.NFKC.String(text[token.Start:token.End]) {
				suspects[r] = true
			}
		}
	}
	// An unknown token may cover known characters too, as "½" does its digits.
	maps.DeleteFunc(suspects, func(r rune, _ bool) bool {
		return !slices.ContainsFunc(t.Encode(string(r)), unknown)
	})
	return suspects
}

// has reports whether c holds r, or the small letter that a dialect may make of it.
func (c charset) has(r rune) bool { return c[r] || c[unicode.ToLower(r)] }

func (c charset) warning(field string) string {
	const shown = 20
	chars, more := slices.Sorted(maps.Keys(c)), ""
	if len(chars) > shown {
		chars, more = chars[:shown], fmt.Sprintf(" and %d more characters", len(chars)-shown)
	}
	return fmt.Sprintf("%s: the model cannot read %q%s, which its vocabulary lacks", field, string(chars), more)
}
