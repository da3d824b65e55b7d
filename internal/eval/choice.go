package eval

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/lory-qa/lory/qa"
)

func answered(p *qa.Record) bool { return p != nil && p.Error == "" }

// choice returns the index of the option that p chose, or -1 if there is none.
// Without an index among the options, p names one by its text or else its letter.
func (it item) choice(p *qa.Record) int {
	switch {
	case !answered(p) || p.NoAnswer:
		return -1
	case p.Choice != nil && len(p.Candidates) == 0:
		return *p.Choice
	}
	if i := it.byText(p.Answer); i >= 0 {
		return i
	}
	return it.byLetter(p.Answer)
}

// strays reports whether p gives an answer that is none of the item's options.
func (it item) strays(p *qa.Record) bool {
	return it.chooses() && answered(p) && !p.NoAnswer && it.choice(p) < 0
}

func (it item) byText(answer string) int {
	if i := slices.Index(it.request.Options, strings.TrimSpace(answer)); i >= 0 {
		return i
	}
	answer = fold(answer)
	return slices.IndexFunc(it.request.Options, func(option string) bool { return fold(option) == answer })
}

func (it item) byLetter(answer string) int {
	answer = strings.TrimSpace(answer)
	if len(answer) == 1 && 'A' <= answer[0] && int(answer[0]-'A') < min(len(it.request.Options), 26) {
		return int(answer[0] - 'A')
	}
	return -1
}

// readLetters settles answers such as "C" where one option is carbon's symbol.
// They are letters if more of the file's answers can only be letters than texts.
func (t *Task) readLetters(predictions Predictions) {
	lead := 0
	letters := map[*qa.Record]int{}
	for i, p := range predictions {
		it := t.items[i]
		if !it.chooses() || !answered(p) || p.Choice != nil {
			continue
		}
		if letter := it.byLetter(p.Answer); letter >= 0 {
			letters[p] = letter
			lead++
		}
		if it.byText(p.Answer) >= 0 {
			lead--
		}
	}
	if lead > 0 {
		for p, letter := range letters {
			p.Choice = &letter
		}
	}
}

// fold removes what saving or typing a text again may change: case, spacing and
// the form of its characters.
func fold(text string) string {
	return strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(text))), " ")
}
