package qa

// Classification says how to label a text. The zero value picks one label.
type Classification struct {
	// Template makes a sentence of a label, which replaces its {}.
	Template string `json:"template,omitempty"`

	// MultiLabel judges each label on its own, so that several may apply, or none.
	MultiLabel bool `json:"multi_label,omitempty"`

	// MinConfidence is the least probability at which a label is given. Below it
	// the result is [Result.NoAnswer].
	MinConfidence float64 `json:"min_confidence,omitempty"`
}
