package benchdata

import (
	"slices"
	"strings"
	"unicode"
)

// F1 scores a prediction's words against the gold answer's, from 0 to 1, by
// SQuAD's rules: case, ASCII punctuation and articles do not count. A text
// without words matches only another such text.
func F1(prediction, gold string) float64 {
	got, want := words(prediction), words(gold)
	total := len(got) + len(want)
	if total == 0 {
		return 1
	}
	shared := 0
	for _, word := range got {
		if i := slices.Index(want, word); i >= 0 {
			want = slices.Delete(want, i, i+1)
			shared++
		}
	}
	return 2 * float64(shared) / float64(total)
}

func words(text string) []string {
	text = strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII && (unicode.IsPunct(r) || unicode.IsSymbol(r)) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
	return slices.DeleteFunc(strings.Fields(text), func(word string) bool {
		return word == "a" || word == "an" || word == "the"
	})
}
