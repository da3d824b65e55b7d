package qa

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// JoinOptions writes options as MACAW does: "(A) x (B) y". The labels after Z
// are AA, AB and so on.
func JoinOptions(options []string) string {
	labelled := make([]string, len(options))
	for i, option := range options {
		labelled[i] = "(" + letters(i, 'A') + ") " + option
	}
	return strings.Join(labelled, " ")
}

// SplitOptions splits a labelled list, such as "(A) x (B) y", into its options.
//
// Labels look like "(A)", "A)" or "A." and count A, B, C; 1, 2, 3; G, H, J, K;
// or a, b, c. The text must begin with the first label and hold at least two,
// or the result is nil. A label out of turn stays part of an option's text.
func SplitOptions(text string) []string {
	text = strings.TrimSpace(text)
	for _, style := range [...]struct{ before, after string }{{"(", ")"}, {"", ")"}, {"", "."}} {
		for _, first := range []byte("A1Ga") {
			label := func(i int) string { return style.before + labelName(i, first) + style.after }
			if options := splitAt(text, label); len(options) >= 2 {
				return options
			}
		}
	}
	return nil
}

// splitAt cuts text at label(0), label(1) and so on, for as long as they occur.
func splitAt(text string, label func(int) string) []string {
	rest, ok := strings.CutPrefix(text, label(0))
	if !ok {
		return nil
	}
	var options []string
	for {
		next := label(len(options) + 1)
		at := indexLabel(rest, next)
		if at < 0 {
			return append(options, strings.TrimSpace(rest))
		}
		options = append(options, strings.TrimSpace(rest[:at]))
		rest = rest[at+len(next):]
	}
}

// indexLabel finds label where it stands as a label: after a space, unlike the
// "(B)" of "f(B)", and not as the start of a number or name, like "2.5" or "B.C.".
func indexLabel(text, label string) int {
	for from := 0; ; {
		i := strings.Index(text[from:], label)
		if i < 0 {
			return -1
		}
		at := from + i
		from = at + len(label)
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[from:])
		runsOn := strings.HasSuffix(label, ".") && from < len(text) && !unicode.IsSpace(after)
		if unicode.IsSpace(before) && !runsOn {
			return at
		}
	}
}

// labelName returns the i-th label of the alphabet that starts with first.
func labelName(i int, first byte) string {
	switch first {
	case '1':
		return strconv.Itoa(i + 1)
	case 'G':
		if i >= 2 {
			i++ // exams that count from G leave out I
		}
		return letters('G'-'A'+i, 'A')
	}
	return letters(i, first)
}

// letters counts from a as spreadsheet columns do: A to Z, then AA.
func letters(i int, a byte) string {
	last := string(rune(a) + rune(i%26))
	if i < 26 {
		return last
	}
	return letters(i/26-1, a) + last
}
