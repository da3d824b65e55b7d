package qa

import (
	"cmp"
	"fmt"
	"strings"
)

// Slot names one of the five parts of a record.
type Slot string

// The five slots.
const (
	Question    Slot = "question"
	Options     Slot = "options"
	Answer      Slot = "answer"
	Context     Slot = "context"
	Explanation Slot = "explanation"
)

// Slots lists every slot, in the order given slots reach a model by default.
func Slots() []Slot {
	return []Slot{Question, Options, Answer, Explanation, Context}
}

// ParseSlot reads a slot's full name, in any case.
// It also takes "mcoptions", MACAW's name for [Options].
func ParseSlot(name string) (Slot, error) {
	switch slot := Slot(strings.ToLower(strings.TrimSpace(name))); slot {
	case Question, Options, Answer, Context, Explanation:
		return slot, nil
	case "mcoptions":
		return Options, nil
	}
	return "", fmt.Errorf("unknown slot %q: use question, options, answer, context or explanation", name)
}

// Letter returns the slot's letter in an [Angle]: Q, M, A, C or E.
func (s Slot) Letter() string {
	if s == Options {
		return "M"
	}
	return strings.ToUpper(string(s[:min(1, len(s))]))
}

// ParseLetter reads what [Slot.Letter] writes, in any case.
func ParseLetter(letter string) (Slot, error) {
	for _, slot := range Slots() {
		if strings.EqualFold(letter, slot.Letter()) {
			return slot, nil
		}
	}
	return "", fmt.Errorf("unknown letter %q: use Q (question), M (options), A (answer), C (context) or E (explanation)", letter)
}

// Angle says which slots are given and which are wanted, each in order.
type Angle struct {
	Given, Want []Slot
}

// String writes the angle as MACAW does, such as "QM->AE".
func (a Angle) String() string {
	var b strings.Builder
	for _, slot := range a.Given {
		b.WriteString(slot.Letter())
	}
	b.WriteString("->")
	for _, slot := range a.Want {
		b.WriteString(slot.Letter())
	}
	return b.String()
}

// ParseAngle reads what [Angle.String] writes, in any case. It also takes "-"
// and "→" for the arrow.
func ParseAngle(text string) (Angle, error) {
	given, want, ok := strings.Cut(strings.NewReplacer("->", "-", "→", "-", " ", "").Replace(text), "-")
	if !ok || given == "" || want == "" {
		return Angle{}, fmt.Errorf("%.60q is not an angle: write given and wanted letters, such as QM->A", text)
	}
	givenSlots, givenErr := parseLetters(given)
	wantSlots, wantErr := parseLetters(want)
	return Angle{Given: givenSlots, Want: wantSlots}, cmp.Or(givenErr, wantErr)
}

func parseLetters(text string) ([]Slot, error) {
	var slots []Slot
	for _, letter := range text {
		slot, err := ParseLetter(string(letter))
		if err != nil {
			return nil, err
		}
		slots = append(slots, slot)
	}
	return slots, nil
}
