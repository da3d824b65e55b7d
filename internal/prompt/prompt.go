// Package prompt words a record for a text-to-text model, and reads the model's
// reply, in the [Dialect] that the model was trained on.
//
// The text that a model sees for a record is
//
//	dialect.Prompt(record.Values, record.Angle()).Text
package prompt

import (
	"slices"
	"strings"
	"unicode"

	"github.com/lory-qa/lory/qa"
)

// Prompt is one request to a model.
type Prompt struct {
	Text string

	// Fields locates the value of each given slot in Text. White space sets the
	// values apart from the wording, so no token straddles the two.
	Fields map[qa.Slot]qa.Span

	// Slots are those that the reply should fill: the first wanted slot, and the
	// rest too if the dialect can ask for several at once.
	Slots []qa.Slot

	// Prefix is how every reply begins.
	Prefix string

	// Distractor reports that a reply is one wrong option, not a list of options.
	Distractor bool

	dialect Dialect
}

// Prompt words an angle, whose wanted slots must pass [Dialect.Check]. Only the
// values of its given slots are shown.
func (d Dialect) Prompt(v qa.Values, angle qa.Angle) Prompt { return d.word(v, angle, false) }

// Insist is like [Dialect.Prompt], but does not invite the model to decline.
func (d Dialect) Insist(v qa.Values, angle qa.Angle) Prompt { return d.word(v, angle, true) }

// Plain joins the values of slots with spaces, for a model that takes no instructions.
func Plain(v qa.Values, slots ...qa.Slot) Prompt {
	var parts []part
	for _, slot := range slots {
		parts = append(parts, shown{v, slots}.part("", slot))
	}
	var p Prompt
	p.compose(" ", parts)
	return p
}

func (d Dialect) word(v qa.Values, angle qa.Angle, insist bool) Prompt {
	p := Prompt{Slots: angle.Want[:1], dialect: d}
	given := shown{v, angle.Given}
	switch d {
	case MACAW:
		p.Slots, p.Prefix = angle.Want, marker(angle.Want[0])+" ="
		p.compose(" ; ", macawParts(given, angle.Want))
	case UnifiedQA:
		p.compose(` \n `, unifiedParts(given))
	case Flan:
		p.Distractor = angle.Want[0] == qa.Options
		p.compose("\n", flanParts(given, angle.Want[0], insist))
	case T5:
		p.compose(" ", t5Parts(given))
	default:
		panic("prompt: unknown dialect " + string(d))
	}
	return p
}

// Reply returns the reply that would give value to the prompt's first slot.
func (p Prompt) Reply(value string) string {
	value = strings.TrimSpace(value)
	switch p.dialect {
	case MACAW:
		return p.Prefix + " " + escapeMarkers(value)
	case UnifiedQA:
		return unifiedReply(value)
	}
	return value
}

// Value is what a reply says for one slot.
type Value struct {
	Text string
	// Span is the stretch of the reply that says so, with the mark that ends it.
	Span qa.Span
}

// Parse reads a reply, [Prompt.Prefix] included. The result may lack slots that
// the prompt asked for, and hold others.
func (p Prompt) Parse(reply string) map[qa.Slot]Value {
	if p.dialect == MACAW {
		return parseMarked(reply)
	}
	return map[qa.Slot]Value{p.Slots[0]: {strings.TrimSpace(reply), qa.Span{End: len(reply)}}}
}

// Declines reports whether answer is the dialect's way of saying that the
// context holds none.
func (p Prompt) Declines(answer string) bool {
	if _, ok := p.Fields[qa.Context]; !ok {
		return false
	}
	// UnifiedQA brackets its phrase, with a character that T5 cannot write.
	answer = strings.ToLower(strings.TrimFunc(answer, func(r rune) bool { return !unicode.IsLetter(r) }))
	switch p.dialect {
	case MACAW:
		return answer == "noanswer"
	case UnifiedQA:
		return answer == "no answer"
	case Flan:
		return answer == "unanswerable"
	}
	return false
}

// A part of a prompt is some wording, then a slot's value unless slot is empty.
type part struct {
	wording string
	slot    qa.Slot
	value   string
}

func say(wording string) part { return part{wording: wording} }

// compose joins parts into the prompt's text, leaving out slots without a value.
func (p *Prompt) compose(separator string, parts []part) {
	var text strings.Builder
	p.Fields = make(map[qa.Slot]qa.Span)
	for _, part := range parts {
		if part.slot != "" && part.value == "" {
			continue
		}
		if text.Len() > 0 {
			text.WriteString(separator)
		}
		text.WriteString(part.wording)
		if part.slot != "" {
			p.Fields[part.slot] = qa.Span{Start: text.Len(), End: text.Len() + len(part.value)}
			text.WriteString(part.value)
		}
	}
	p.Text = text.String()
}

// shown is the share of a record's values that the model may see.
type shown struct {
	values qa.Values
	slots  []qa.Slot
}

func (s shown) has(slot qa.Slot) bool { return slices.Contains(s.slots, slot) }

// part returns wording followed by the slot's value, if it is shown.
func (s shown) part(wording string, slot qa.Slot) part {
	p := part{wording: wording, slot: slot}
	if s.has(slot) {
		p.value = strings.TrimSpace(s.values.Text(slot))
	}
	return p
}
