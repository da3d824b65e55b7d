package qa

import (
	"cmp"
	"errors"
	"fmt"
	"math"
)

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

// WithDefaults returns g with every unset field at its default, so that no
// pointer is nil.
func (g Generation) WithDefaults() Generation {
	g.MinLength = cmp.Or(g.MinLength, 1)
	g.MaxLength = cmp.Or(g.MaxLength, 128)
	g.NumBeams = cmp.Or(g.NumBeams, 1)
	g.NumReturnSequences = cmp.Or(g.NumReturnSequences, 1)
	g.TopK = cmp.Or(g.TopK, new(50))
	g.TopP = cmp.Or(g.TopP, 1)
	g.Temperature = cmp.Or(g.Temperature, 1)
	g.LengthPenalty = cmp.Or(g.LengthPenalty, new(1.0))
	g.RepetitionPenalty = cmp.Or(g.RepetitionPenalty, 1)
	return g
}

func (g Generation) check() error {
	g = g.WithDefaults()
	if err := cmp.Or(g.checkRanges(), g.checkAgreement()); err != nil {
		return fmt.Errorf("generation.%w", err)
	}
	return nil
}

// checkRanges bounds the penalties and the temperature too: far beyond any use,
// but short of where they would overflow a score.
func (g Generation) checkRanges() error {
	return cmp.Or(
		within("max_length", g.MaxLength, 2, MaxOutputTokens),
		within("min_length", g.MinLength, 0, MaxOutputTokens),
		within("num_beams", g.NumBeams, 1, MaxBeams),
		within("num_return_sequences", g.NumReturnSequences, 1, MaxSequences),
		within("top_k", *g.TopK, 0, math.MaxInt32),
		within("top_p", g.TopP, 0, 1),
		within("temperature", g.Temperature, 0.0001, 100),
		within("length_penalty", *g.LengthPenalty, -10, 10),
		within("repetition_penalty", g.RepetitionPenalty, 0.01, 100),
	)
}

func within[T int | float64](field string, value, lowest, highest T) error {
	if value >= lowest && value <= highest {
		return nil
	}
	return fmt.Errorf("%s: %v is not between %v and %v", field, value, lowest, highest)
}

// checkAgreement refuses options that contradict, or would be ignored for want
// of, another.
func (g Generation) checkAgreement() error {
	defaults := Generation{}.WithDefaults()
	switch {
	case g.MinLength > g.MaxLength:
		return fmt.Errorf("min_length: %d is above max_length, %d", g.MinLength, g.MaxLength)
	case g.NumReturnSequences > g.NumBeams && (g.NumBeams > 1 || !g.DoSample):
		return fmt.Errorf("num_return_sequences: %d needs as many beams, or do_sample without beams", g.NumReturnSequences)
	case g.MaxLength*max(g.NumBeams, g.NumReturnSequences) > MaxSearchTokens:
		return fmt.Errorf("max_length: %d for each of %d beams or sequences is above %d tokens in all",
			g.MaxLength, max(g.NumBeams, g.NumReturnSequences), MaxSearchTokens)
	case g.DoSample:
		return nil
	case *g.TopK != *defaults.TopK:
		return errors.New("top_k: has no effect without do_sample")
	case g.TopP != defaults.TopP:
		return errors.New("top_p: has no effect without do_sample")
	case g.Temperature != defaults.Temperature:
		return errors.New("temperature: has no effect without do_sample")
	}
	return nil
}
