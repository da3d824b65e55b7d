package decode

import "github.com/lory-qa/lory/qa"

// Request asks for text to be generated.
type Request struct {
	Input []int32

	// Prefix is how the output must begin. Being known, it is fed in one step.
	Prefix []int32

	Generation qa.Generation

	// OnTokens, if set, is told all the tokens so far whenever there are more,
	// provided that the search follows a single hypothesis. It runs on the
	// caller's goroutine, so a slow one delays no other request.
	OnTokens func(tokens []int32)
}

// Sequence is a generated or scored output.
type Sequence struct {
	// Tokens follow the request's prefix, and close with the end token unless
	// Cut is set.
	Tokens []int32

	// LogProbs has the model's own log-probability for each token, before any
	// penalty or temperature.
	LogProbs []float32

	// Cut reports that the output reached its length limit.
	Cut bool
}

// LogProb returns the log-probability of the whole sequence.
func (s Sequence) LogProb() float64 {
	var sum float64
	for _, p := range s.LogProbs {
		sum += float64(p)
	}
	return sum
}
