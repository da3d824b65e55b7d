package prompt

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lory-qa/lory/qa"
)

func marker(slot qa.Slot) string {
	if slot == qa.Options {
		return "$mcoptions$"
	}
	return "$" + string(slot) + "$"
}

// macawParts lists the wanted slots' markers, then each given slot.
func macawParts(given shown, want []qa.Slot) []part {
	var parts []part
	for _, slot := range want {
		parts = append(parts, say(marker(slot)))
	}
	for _, slot := range given.slots {
		p := given.part(marker(slot)+" = ", slot)
		p.value = escapeMarkers(p.value)
		parts = append(parts, p)
	}
	return parts
}

// escapeMarkers keeps a user's text from opening a slot, by putting a space
// after each dollar sign that could start a marker. It does not look for the
// slots' names, as the tokenizer folds many spellings into them.
func escapeMarkers(text string) string {
	var b strings.Builder
	afterDollar := false
	for _, r := range text {
		harmless := r < utf8.RuneSelf && unicode.IsPrint(r) && !unicode.IsLetter(r)
		if afterDollar && !harmless {
			b.WriteByte(' ')
		}
		b.WriteRune(r)
		afterDollar = r == '$' || r == '＄' || r == '﹩'
	}
	return b.String()
}

// parseMarked reads "$answer$ = x ; $explanation$ = y" as MACAW does, except
// that only the five slots' markers count, so "$x$" stays in its value.
func parseMarked(reply string) map[qa.Slot]Value {
	values := make(map[qa.Slot]Value)
	for slot, span := range markedSpans(reply) {
		text := strings.TrimSpace(reply[span.Start:span.End])
		text = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(text, "="), ";"))
		switch value := values[slot]; {
		case value.Text == "":
			values[slot] = Value{text, span}
		case text != "":
			values[slot] = Value{value.Text + " ~AND~ " + text, value.Span}
		}
	}
	return values
}

// markedSpans yields each marker's slot, and the text from it to the next marker.
func markedSpans(reply string) iter.Seq2[qa.Slot, qa.Span] {
	return func(yield func(qa.Slot, qa.Span) bool) {
		slot, at := nextMarker(reply, 0)
		for slot != "" {
			start := at + len(marker(slot))
			next, end := nextMarker(reply, start)
			if !yield(slot, qa.Span{Start: start, End: end}) {
				return
			}
			slot, at = next, end
		}
	}
}

// nextMarker finds the first marker in text[from:]. If there is none, it returns
// no slot and the end of text.
func nextMarker(text string, from int) (qa.Slot, int) {
	for at := from; at < len(text); at++ {
		if text[at] != '$' {
			continue
		}
		for _, slot := range qa.Slots() {
			if strings.HasPrefix(text[at:], marker(slot)) {
				return slot, at
			}
		}
	}
	return "", len(text)
}
