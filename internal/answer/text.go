package answer

import (
	"strings"

	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/qa"
)

// wordStart begins the spelling of a token that follows a space.
const wordStart = "▁"

func (g *Generator) startsWord(id int32) bool {
	return strings.HasPrefix(g.model.Tokenizer.Piece(id), wordStart)
}

// spell returns the text of tokens, with a [gap] for each unknown token, and the
// offset in it at which each token ends.
func (g *Generator) spell(tokens []int32) (text string, ends []int) {
	var b strings.Builder
	ends = make([]int, len(tokens))
	for i, id := range tokens {
		if g.startsWord(id) {
			b.WriteByte(' ')
		}
		if id == g.model.Tokenizer.Unknown() {
			b.WriteRune(gap)
		} else {
			b.WriteString(strings.TrimSpace(g.model.Tokenizer.Decode(tokens[i : i+1])))
		}
		ends[i] = b.Len()
	}
	return b.String(), ends
}

// wholeWords drops the last word of tokens, which more tokens may yet change.
func (g *Generator) wholeWords(tokens []int32) []int32 {
	for i := len(tokens) - 1; i > 0; i-- {
		if g.startsWord(tokens[i]) {
			return tokens[:i]
		}
	}
	return nil
}

func stopOf(sequence decode.Sequence) qa.Stop {
	if sequence.Cut {
		return qa.StopLimit
	}
	return qa.StopEnd
}

// tidy closes up the space that models trained on tokenized text put before
// punctuation and contractions. Words such as ".5" and ".NET" keep theirs.
func tidy(text string) string {
	var b strings.Builder
	for word := range strings.FieldsSeq(text) {
		switch strings.TrimRight(word, ".,;:?!") {
		case "", "'s", "'m", "'re", "'ve", "'ll", "n't":
		default:
			if b.Len() > 0 {
				b.WriteByte(' ')
			}
		}
		b.WriteString(word)
	}
	return b.String()
}

// sources are the given texts, from which a model may have copied.
type sources []*passage

// restore fills each gap in text whose word stands in a source. It works word by
// word, so that the start of a text restores to the start of the whole.
func (s sources) restore(text string) string {
	if !strings.ContainsRune(text, gap) {
		return text
	}
	var b strings.Builder
	for text != "" {
		end := strings.IndexFunc(text, func(r rune) bool { return r != gap && !inWord(r) })
		if end < 0 {
			end = len(text)
		}
		end = max(end, 1)
		b.WriteString(s.restoreWord(text[:end]))
		text = text[end:]
	}
	return b.String()
}

func (s sources) restoreWord(word string) string {
	if strings.Contains(word, string(gap)) {
		for _, source := range s {
			if span, ok := source.find(word, 0); ok {
				return source.at(span)
			}
		}
	}
	return word
}

// gapWarning explains the gaps that remain in text, if any.
func gapWarning(field, text string) []string {
	if !strings.ContainsRune(text, gap) {
		return nil
	}
	return []string{field + ": \uFFFD marks characters that the model's vocabulary lacks, and that the given text did not restore"}
}
