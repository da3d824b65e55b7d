package prompt

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/lory-qa/lory/qa"
)

// Dialect is the form of prompts and replies that a checkpoint was trained on.
type Dialect string

// The dialects.
const (
	MACAW     Dialect = "macaw"     // slot markers; any angle in one prompt
	UnifiedQA Dialect = "unifiedqa" // lower-case fields; answers only
	Flan      Dialect = "flan"      // plain instructions; one slot a prompt
	T5        Dialect = "t5"        // the original T5's reading task; answers only
)

// ByName returns the dialect with the given name, in any case.
func ByName(name string) (Dialect, error) {
	switch d := Dialect(strings.ToLower(name)); d {
	case MACAW, UnifiedQA, Flan, T5:
		return d, nil
	}
	return "", fmt.Errorf("unknown dialect %q: use macaw, unifiedqa, flan or t5", name)
}

// Detect chooses a checkpoint's dialect from its hub name or folder, else from
// savedAs, the _name_or_path of its config.json. If neither names a dialect, a
// model of the original T5 1.0 architecture gets [T5], and any other [Flan].
func Detect(name, savedAs string, original bool) Dialect {
	for _, word := range slices.Concat(modelWords(name), modelWords(savedAs)) {
		if d := Dialect(word); d == MACAW || d == UnifiedQA || d == Flan {
			return d
		}
	}
	if original {
		return T5
	}
	return Flan
}

// modelWords returns the words of the parts of a path that name the model: the
// last, and the repository's folder in a hub cache. The folders above say
// nothing about it.
func modelWords(path string) []string {
	parts := strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return r == '/' || r == '\\' })
	var words []string
	for i, part := range slices.Backward(parts) {
		if i == len(parts)-1 || strings.HasPrefix(part, "models--") {
			words = append(words, strings.FieldsFunc(part, func(r rune) bool { return !unicode.IsLetter(r) })...)
		}
	}
	return words
}

// Check returns an error if the dialect cannot fill one of the wanted slots.
func (d Dialect) Check(want []qa.Slot) error {
	for _, slot := range want {
		if slot != qa.Answer && (d == UnifiedQA || d == T5) {
			return fmt.Errorf("want: a model of the %s dialect only answers, and cannot write the %s; use a Flan-T5 or MACAW model", d, slot)
		}
	}
	return nil
}
