package qa

import (
	"slices"
	"strings"
)

// Values holds the five slots. A slot that is empty or blank has no value.
type Values struct {
	Question    string   `json:"question,omitempty"`
	Options     []string `json:"options,omitempty"`
	Answer      string   `json:"answer,omitempty"`
	Context     string   `json:"context,omitempty"`
	Explanation string   `json:"explanation,omitempty"`
}

// Has reports whether slot has a value.
func (v Values) Has(slot Slot) bool {
	if slot == Options {
		return len(v.Options) > 0
	}
	return !blank(v.Text(slot))
}

// Text returns the value of slot. [Options] come as [JoinOptions] writes them.
func (v Values) Text(slot Slot) string {
	if slot == Options {
		return JoinOptions(v.Options)
	}
	if field := v.field(slot); field != nil {
		return *field
	}
	return ""
}

// SetText sets one of the four text slots. It panics on any other slot,
// [Options] included.
func (v *Values) SetText(slot Slot, text string) {
	field := v.field(slot)
	if field == nil {
		panic("qa: SetText: " + string(slot) + " is not a text slot")
	}
	*field = text
}

// field returns where a text slot is stored, or nil for any other slot.
func (v *Values) field(slot Slot) *string {
	switch slot {
	case Question:
		return &v.Question
	case Answer:
		return &v.Answer
	case Context:
		return &v.Context
	case Explanation:
		return &v.Explanation
	}
	return nil
}

// copySlot gives slot the value that it has in from.
func (v *Values) copySlot(slot Slot, from Values) {
	if slot == Options {
		v.Options = slices.Clone(from.Options)
	} else if field := v.field(slot); field != nil {
		*field = from.Text(slot)
	}
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }
