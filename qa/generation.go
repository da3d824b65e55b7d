package qa

// Generation holds MACAW's ten generator options, which mean what they mean in
// Transformers' generate, and a seed. A zero field takes its default, so the
// zero value is greedy search.
type Generation struct {
	// MinLength and MaxLength bound the output in tokens, counting the decoder's
	// start token. The defaults are 1 and 128.
	MinLength int `json:"min_length,omitempty"`
	MaxLength int `json:"max_length,omitempty"`

	// NumBeams is the width of a beam search. The default, 1, searches greedily.
	NumBeams int `json:"num_beams,omitempty"`

	// NumReturnSequences is how many outputs to return; all but the first become
	// alternatives. More than the default, 1, needs as many beams, or sampling.
	NumReturnSequences int `json:"num_return_sequences,omitempty"`

	// DoSample draws tokens at random from the model's distribution.
	DoSample bool `json:"do_sample,omitempty"`

	// TopK samples among the most likely tokens only. The default is 50, and
	// new(0) lifts the limit.
	TopK *int `json:"top_k,omitempty"`

	// TopP samples among the most likely tokens that together hold this much
	// probability. The default is 1.
	TopP float64 `json:"top_p,omitempty"`

	// Temperature divides the logits before sampling. The default is 1.
	Temperature float64 `json:"temperature,omitempty"`

	// LengthPenalty ranks finished beams by log-probability over length to this
	// power. The default is 1, and new(0.0) ranks by log-probability alone.
	LengthPenalty *float64 `json:"length_penalty,omitempty"`

	// RepetitionPenalty above the default, 1, discourages tokens already written.
	RepetitionPenalty float64 `json:"repetition_penalty,omitempty"`

	// Seed decides what sampling draws. The same record and seed give the same
	// result, alone or in any batch.
	Seed uint64 `json:"seed,omitempty"`
}
