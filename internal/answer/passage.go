package answer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/lory-qa/lory/qa"
)

// gap stands in a model's text for a run of characters that its vocabulary lacks.
const gap = '\uFFFD'

// A passage is given text in which to find what a model copied from it. A copy
// is seldom exact: tokenizing normalises characters and spaces, a dialect may
// change case, and characters outside the vocabulary come back as a [gap].
type passage struct {
	text    string
	lacking charset
	folded  *folded // made on first need
}

// folded is text reduced to what survives copying.
type folded struct {
	text    string
	origins []origin // one for each byte of text
}

// An origin is the bytes of the original that a folded character came from.
type origin struct{ start, end int32 }

func newPassage(text string, lacking charset) *passage {
	return &passage{text: text, lacking: lacking}
}

// find locates copied as whole words of the passage, preferring an exact copy,
// and one at or after the byte from. It fails if a gap could be filled in two ways.
func (p *passage) find(copied string, from int) (qa.Span, bool) {
	if span, ok := firstFrom(p.exact(copied), from); ok && span.Start >= from {
		return span, true
	}
	pattern := newPassage(copied, p.lacking).fold().text
	var spans []qa.Span
	if inner := strings.Trim(pattern, string(gap)); inner != pattern {
		// Blind to both brackets of "{a}", a model may copy only one.
		spans = p.matches(string(gap) + inner + string(gap))
	}
	if spans == nil {
		spans = p.matches(pattern)
	}
	if strings.ContainsRune(pattern, gap) && slices.ContainsFunc(spans, func(span qa.Span) bool {
		// A run that ends a sentence is a text in another script, not a word.
		text := p.at(span)
		return text != p.at(spans[0]) || pattern == string(gap) && strings.ContainsFunc(text, endsSentence)
	}) {
		return qa.Span{}, false
	}
	return firstFrom(spans, from)
}

func (p *passage) at(span qa.Span) string { return p.text[span.Start:span.End] }

// firstFrom returns the first span that starts at or after from, else the last.
func firstFrom(spans []qa.Span, from int) (qa.Span, bool) {
	for i, span := range spans {
		if span.Start >= from || i == len(spans)-1 {
			return span, true
		}
	}
	return qa.Span{}, false
}

// exact returns where text stands in the passage, byte for byte.
func (p *passage) exact(text string) []qa.Span {
	return p.search(p.text, text, func(start, end int) qa.Span { return qa.Span{Start: start, End: end} })
}

// matches returns where the passage folds to pattern.
func (p *passage) matches(pattern string) []qa.Span {
	f := p.fold()
	return p.search(f.text, pattern, func(start, end int) qa.Span {
		return qa.Span{Start: int(f.origins[start].start), End: int(f.origins[end-1].end)}
	})
}

// search returns the occurrences of pattern in text that are whole words of the
// passage, once original has mapped them to it.
func (p *passage) search(text, pattern string, original func(start, end int) qa.Span) []qa.Span {
	var spans []qa.Span
	for at := 0; pattern != ""; at++ {
		i := strings.Index(text[at:], pattern)
		if i < 0 {
			break
		}
		at += i
		if span := original(at, at+len(pattern)); !splitsWord(p.text, span.Start) && !splitsWord(p.text, span.End) {
			spans = append(spans, span)
		}
	}
	return spans
}

// fold normalises the passage, lowers its case, drops spaces and invisible
// characters, and turns each run of lacking characters into one gap.
func (p *passage) fold() *folded {
	if p.folded != nil {
		return p.folded
	}
	text := make([]byte, 0, len(p.text))
	origins := make([]origin, 0, len(p.text))
	var last rune
	for start := 0; start < len(p.text); {
		end := start + norm.NFKC.NextBoundaryInString(p.text[start:], true)
		for _, r := range norm.NFKC.String(p.text[start:end]) {
			if p.lacking.has(r) {
				r = gap
			}
			switch {
			case !unicode.IsGraphic(r) || unicode.IsSpace(r):
			case r == gap && last == gap:
				origins[len(origins)-1].end = int32(end)
			default:
				last = r
				text = utf8.AppendRune(text, unicode.ToLower(r))
				for len(origins) < len(text) {
					origins = append(origins, origin{int32(start), int32(end)})
				}
			}
		}
		start = end
	}
	p.folded = &folded{string(text), origins}
	return p.folded
}
