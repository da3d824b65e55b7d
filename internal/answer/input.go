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
	end     int32
	context window // the tokens of the whole context
	windows []window

	lacking  charset // the given characters that the vocabulary lacks
	warnings []string
}

// encode tokenizes p, once, and plans how the model will read it.
func (g *Generator) encode(p prompt.Prompt) (*input, error) {
	in := &input{Prompt: p, tokens: g.model.Tokenizer.Encode(p.Text), end: g.model.End, lacking: charset{}}
	in.context = in.field(qa.Context)
	room := g.model.Window - (len(in.tokens) + 1 - in.context.len())
	if room < min(in.context.len(), g.model.Window/minContextShare) {
		return nil, in.tooLong(g.model.Window)
	}
	in.windows = g.divide(in, room)
	for _, slot := range qa.Slots() {
		field := in.field(slot)
		if lacking := g.lacking(p.Text, in.tokens[field.from:field.to]); len(lacking) > 0 {
			maps.Copy(in.lacking, lacking)
			in.warnings = append(in.warnings, lacking.warning(string(slot)))
		}
	}
	return in, nil
}

// field returns the tokens of a slot's value, which are none if it is not given.
func (in *input) field(slot qa.Slot) window {
	span := in.Fields[slot]
	return window{
		from: sort.Search(len(in.tokens), func(i int) bool { return in.tokens[i].End > span.Start }),
		to:   sort.Search(len(in.tokens), func(i int) bool { return in.tokens[i].End > span.End }),
	}
}

// tooLong blames the longest slot that cannot be read in parts.
func (in *input) tooLong(limit int) error {
	var longest qa.Slot
	for _, slot := range qa.Slots() {
		if slot != qa.Context && in.field(slot).len() > in.field(longest).len() {
			longest = slot
		}
	}
	return fmt.Errorf("%s: at %d tokens, is too long for the model's window of %d, which must hold the rest of the prompt too; only the context can be read in parts",
		longest, in.field(longest).len(), limit)
}

// ids returns the model's input for one window: the prompt, with only that part
// of the context.
func (in *input) ids(w window) []int32 {
	tokens := slices.Concat(in.tokens[:in.context.from], in.tokens[w.from:w.to], in.tokens[in.context.to:])
	return append(tokenizer.IDs(tokens), in.end)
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

// lacking returns the characters of text that its tokens show the vocabulary lacks.
func (g *Generator) lacking(text string, tokens []tokenizer.Token) charset {
	unknown := func(t tokenizer.Token) bool { return t.ID == g.model.Tokenizer.Unknown() }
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
		return !slices.ContainsFunc(g.model.Tokenizer.Encode(string(r)), unknown)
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
