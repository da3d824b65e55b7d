package nn

// Text is one sequence's share of a pass through an encoder.
type Text struct {
	// Tokens include the special ones that frame the text.
	Tokens []int32

	// Segments says which text of a pair each token belongs to. Nil means the first.
	Segments []int32

	// Masked is the position that a masked language model reads, and Target is the
	// token whose log-probability there is wanted.
	Masked int
	Target int32
}

// Head is the kind of layer that ends an encoder.
type Head int

// The heads, and the numbers that each gives for a [Text].
const (
	SpanHead   Head = iota + 1 // for each token, the logits of an answer starting and of one ending there
	ChoiceHead                 // one logit, to compare with those of other options
	LabelHead                  // a logit for each label
	MaskHead                   // the log-probability of the target
)
