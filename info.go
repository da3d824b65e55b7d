package lory

import (
	"slices"

	"github.com/lory-qa/lory/internal/nn"
)

// Kind says how a model answers, and so which records it can.
type Kind string

// The kinds of model.
const (
	TextToText     Kind = "text-to-text"    // writes any slot, chooses and classifies
	SpanReader     Kind = "span reader"     // finds the answer in the context
	MultipleChoice Kind = "multiple choice" // chooses an option
	Classifier     Kind = "classifier"      // gives its own labels or, if it judges entailment, any
	MaskedLanguage Kind = "masked language" // chooses the option that reads best
)

// Info describes a model.
type Info struct {
	// Name is the hub name or folder that it was opened by.
	Name string

	// Revision is its commit on the hub. A folder's begins with "local-", and
	// changes when the folder's files do.
	Revision string

	Kind Kind

	// Dialect is the form of a [TextToText] model's prompts: "flan", "macaw",
	// "unifiedqa" or "t5".
	Dialect string

	// Labels are those that a [Classifier] was trained to give.
	Labels []string
}

// Info describes the model.
func (m *Model) Info() Info {
	info := Info{
		Name: m.name, Revision: m.loaded.Revision, Kind: TextToText,
		Dialect: string(m.loaded.Dialect), Labels: slices.Clone(m.loaded.Labels),
	}
	switch m.loaded.Head {
	case nn.SpanHead:
		info.Kind = SpanReader
	case nn.ChoiceHead:
		info.Kind = MultipleChoice
	case nn.LabelHead:
		info.Kind = Classifier
	case nn.MaskHead:
		info.Kind = MaskedLanguage
	}
	return info
}
