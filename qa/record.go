// Package qa defines the record that every part of Lory speaks.
//
// A [Record] has five slots: question, options, answer, context and
// explanation. Some are given and some are wanted; a model fills the wanted
// ones and adds a [Result].
package qa

import (
	"encoding/json"
	"slices"
)

// Record is one request and, once answered, its result.
type Record struct {
	ID string `json:"id,omitempty"`

	Values

	// Want lists the slots to fill, in order. It defaults to the answer.
	Want []Slot `json:"want,omitempty"`

	// Given lists the slots to show the model, in order. It defaults to every
	// slot that has a value and is not wanted, in the order of [Slots].
	Given []Slot `json:"given,omitempty"`

	// Input, if set, goes to the model as it stands, in place of a prompt built
	// from slots. The reply is [Result.Output].
	Input string `json:"input,omitempty"`

	// Candidates are values of the first wanted slot (or replies to Input) to
	// score in place of generating one. The model's prompt does not show them.
	Candidates []string `json:"candidates,omitempty"`

	// Generation tunes the search for generated text.
	Generation Generation `json:"generation,omitzero"`

	// Top is how many answers a span reader gives; all but the first become
	// alternatives. The default is 1.
	Top int `json:"top,omitempty"`

	// MustAnswer makes a reader give its best answer even if it would rather say
	// that the context holds none.
	MustAnswer bool `json:"must_answer,omitempty"`

	// Classify, if set, makes the options labels for the context, and the question
	// optional. A model that was trained on its own labels needs no options.
	Classify *Classification `json:"classify,omitempty"`

	// Expected holds the values that came with the request for wanted slots.
	// The model never sees them.
	Expected Values `json:"expected,omitzero"`

	Result

	// Extra carries JSON fields from input to output as they were written: those
	// that Lory does not know or could not read, and an id that was a number.
	Extra map[string]json.RawMessage `json:"-"`
}

// Angle returns the slots that the model is shown and the slots that it fills,
// with the defaults of Given and Want applied. A raw Input has neither.
func (r Record) Angle() Angle {
	if r.Input != "" {
		return Angle{}
	}
	angle := Angle{Given: slices.Clone(r.Given), Want: slices.Clone(r.Want)}
	if len(angle.Want) == 0 {
		angle.Want = []Slot{Answer}
	}
	if len(angle.Given) == 0 {
		for _, slot := range Slots() {
			if r.Has(slot) && !slices.Contains(angle.Want, slot) {
				angle.Given = append(angle.Given, slot)
			}
		}
	}
	return angle
}

// Result is what a model adds to a record, beside the wanted slots.
type Result struct {
	// Output is the reply to [Record.Input].
	Output string `json:"output,omitempty"`

	// Choice is the index, from 0, of the chosen option or candidate. With
	// generated options it is the index of the answer among them.
	Choice *int `json:"choice,omitempty"`

	// Confidence is the model's probability, from 0 to 1, of what it gave.
	Confidence float64 `json:"confidence,omitempty"`

	// Scores has one entry for each option or candidate, in their order.
	Scores []Score `json:"scores,omitempty"`

	// Labels lists every label that applies, best first, if each was judged on
	// its own.
	Labels []string `json:"labels,omitempty"`

	// Scoring names the rule that turned Scores' log-probabilities into
	// probabilities.
	Scoring string `json:"scoring,omitempty"`

	// Alternatives are the runners-up of a search, best first.
	Alternatives []Alternative `json:"alternatives,omitempty"`

	// Span locates the answer in the context, if it stands there.
	Span *Span `json:"span,omitempty"`

	// NoAnswer reports that the model found no answer; Answer is then empty.
	NoAnswer bool `json:"no_answer,omitempty"`

	// Stop says why generation ended. It is empty if nothing was generated.
	Stop Stop `json:"stop,omitempty"`

	// Warnings describe what may have made the result worse, such as characters
	// that the model's vocabulary lacks.
	Warnings []string `json:"warnings,omitempty"`

	// Error is why the record failed.
	Error string `json:"error,omitempty"`
}

// Score is the model's opinion of one option or candidate.
type Score struct {
	Text string `json:"text"`
	// Probability is normalised: a record's probabilities sum to 1, unless each
	// label was judged on its own.
	Probability float64 `json:"probability"`
	// LogProb is the model's raw log-probability of the text, from which the rule
	// named in [Result.Scoring] made Probability.
	LogProb float64 `json:"logprob"`
}

// Alternative is one runner-up of a search.
type Alternative struct {
	// Values holds the wanted slots.
	Values
	// Output is set in their place for a raw [Record.Input].
	Output     string  `json:"output,omitempty"`
	Confidence float64 `json:"confidence"`
	// Span locates the answer in the context, if it stands there.
	Span *Span `json:"span,omitempty"`
	// Stop is empty if nothing was generated.
	Stop Stop `json:"stop,omitempty"`
}

// Stop says why generation ended.
type Stop string

// The reasons generation ends.
const (
	StopEnd   Stop = "end"   // the model finished
	StopLimit Stop = "limit" // the text was cut off at Generation.MaxLength
)
