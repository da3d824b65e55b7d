package nn

// Feed is one sequence's share of a pass through an encoder-decoder model. The
// model returns a row of next-token logits for each of Tokens.
type Feed struct {
	// Input is the text that the output answers.
	Input []int32

	// Tokens are the output tokens that are new in this pass.
	Tokens []int32

	// Parents arranges the output tokens of earlier passes, followed by Tokens,
	// as a forest: see [tensor.Sequence]. Leaving out the latest of the earlier
	// tokens takes them back.
	Parents []int32

	// State carries the model's work from one pass to the next. It is nil if this
	// pass is the sequence's only one, as in training.
	State State
}

// State is what a model remembers about one sequence. The model makes it and
// the caller owns it, so models themselves hold nothing about a request.
type State interface {
	Free()
}
