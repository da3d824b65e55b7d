package metric

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ExactMatch is 1 if the prediction equals one of the answers once both are
// normalised as the script of SQuAD 2.0 does, and otherwise 0.
//
// No answers mean that the question has none: only an empty prediction matches.
func ExactMatch(prediction string, answers []string) float64 {
	return best(prediction, answers, func(predicted, gold []string) float64 {
		if slices.Equal(predicted, gold) {
			return 1
		}
		return 0
	})
}

// F1 is the overlap in words, from 0 to 1, between the prediction and the answer
// that it is closest to. It reads its arguments as [ExactMatch] does.
func F1(prediction string, answers []string) float64 {
	return best(prediction, answers, func(predicted, gold []string) float64 {
		if len(predicted)+len(gold) == 0 {
			return 1
		}
		return 2 * float64(shared(predicted, gold)) / float64(len(predicted)+len(gold))
	})
}

// Version1 returns [ExactMatch] and [F1] by the script of SQuAD 1.1. It differs
// only on a prediction with no words, which matches any answer that has none
// either, but overlaps with nothing.
func Version1(prediction string, answers []string) (exactMatch, f1 float64) {
	if len(words(prediction)) > 0 {
		return ExactMatch(prediction, answers), F1(prediction, answers)
	}
	if slices.ContainsFunc(answers, func(answer string) bool { return len(words(answer)) == 0 }) {
		return 1, 0
	}
	return 0, 0
}

// best returns the prediction's highest score against any answer. An answer with
// no words, such as ".", counts only if all are so.
func best(prediction string, answers []string, score func(predicted, gold []string) float64) float64 {
	predicted := words(prediction)
	var scores []float64
	for _, answer := range answers {
		if gold := words(answer); len(gold) > 0 {
			scores = append(scores, score(predicted, gold))
		}
	}
	if len(scores) == 0 {
		return score(predicted, nil)
	}
	return slices.Max(scores)
}

// shared counts the words that two texts have in common, repeats included.
func shared(a, b []string) int {
	unused := make(map[string]int, len(a))
	for _, word := range a {
		unused[word]++
	}
	count := 0
	for _, word := range b {
		if unused[word] > 0 {
			unused[word]--
			count++
		}
	}
	return count
}

// isBoundary reports whether r parts words, as for Python's regular expressions.
func isBoundary(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }

// words normalises text by SQuAD's rules: lower case, with ASCII punctuation
// deleted and without "a", "an" and "the".
func words(text string) []string {
	text = strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII && (unicode.IsPunct(r) || unicode.IsSymbol(r)) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
	var kept strings.Builder
	for text != "" {
		end := strings.IndexFunc(text, isBoundary)
		if end < 0 {
			end = len(text)
		}
		word := text[:end]
		if word == "a" || word == "an" || word == "the" {
			word = " "
		}
		_, size := utf8.DecodeRuneInString(text[end:])
		kept.WriteString(word)
		kept.WriteString(text[end : end+size])
		text = text[end+size:]
	}
	return strings.Fields(kept.String())
}
