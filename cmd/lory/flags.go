package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/lory-qa/lory"
	"github.com/lory-qa/lory/qa"
)

// modelFlags are shared by every command.
type modelFlags struct {
	Model     string `short:"m" placeholder:"NAME|DIR" default:"${default_model}" help:"Hugging Face name or folder (default ${default})."`
	Precision string `placeholder:"fast|exact" enum:"fast,exact" default:"fast" help:"Arithmetic; exact is float32 (default ${default})."`
	Threads   int    `placeholder:"N" help:"CPU threads (default: one for each core)."`
	Seed      uint64 `placeholder:"N" help:"Seed for sampling (default 0)."`
}

// Validate is called by the parser.
func (f *modelFlags) Validate() error {
	switch {
	case f.Threads < 0:
		return errors.New("--threads cannot be negative")
	case f.Model == "":
		return errors.New("--model is empty")
	}
	return nil
}

func (f *modelFlags) open(ctx context.Context) (*lory.Model, error) {
	return f.openNamed(ctx, f.Model)
}

// openNamed shows the progress of any download or packing that a model needs.
func (f *modelFlags) openNamed(ctx context.Context, name string) (*lory.Model, error) {
	meter := newMeter(inBytes)
	defer meter.close()
	return lory.Open(ctx, name, &lory.Options{
		Precision: lory.Precision(f.Precision),
		Threads:   f.Threads,
		Progress:  meter.update,
	})
}

// generationFlags are MACAW's ten generator options. Nil is a flag not given.
type generationFlags struct {
	MinLength          *int     `json:"min_length" placeholder:"N" help:"Fewest tokens to write (default 1)."`
	MaxLength          *int     `json:"max_length" placeholder:"N" help:"Most tokens to write (default 128)."`
	NumBeams           *int     `json:"num_beams" placeholder:"N" help:"Width of the search (default 1, greedy)."`
	NumReturnSequences *int     `json:"num_return_sequences" placeholder:"N" help:"Outputs to give, with beams or sampling (default 1)."`
	DoSample           bool     `json:"do_sample" help:"Draw tokens at random."`
	TopK               *int     `json:"top_k" placeholder:"N" help:"Sample from the N likeliest tokens; 0 for all (default 50)."`
	TopP               *float64 `json:"top_p" placeholder:"P" help:"Sample from the likeliest tokens that hold this probability (default 1)."`
	Temperature        *float64 `json:"temperature" placeholder:"X" help:"Higher samples more freely (default 1)."`
	LengthPenalty      *float64 `json:"length_penalty" placeholder:"X" help:"Higher favours longer beams (default 1)."`
	RepetitionPenalty  *float64 `json:"repetition_penalty" placeholder:"X" help:"Above 1 discourages repeats (default 1)."`
}

// generation goes through JSON so that a flag is read exactly as the field of
// the same name in a batch, where a 0 that was written is not one left out.
func (f generationFlags) generation(seed uint64) (qa.Generation, error) {
	var g qa.Generation
	object, err := json.Marshal(f)
	if err != nil {
		return g, fmt.Errorf("generator options need finite numbers: %w", err)
	}
	err = json.Unmarshal(object, &g)
	if g.DoSample {
		g.Seed = seed
	}
	return g, err
}
