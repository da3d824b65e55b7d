package answer

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/internal/tokenizer"
	"github.com/lory-qa/lory/qa"
)

const (
	testEnd    = 1
	testWindow = 256
)

// tiny knows ASCII letters, digits, "é" and $'(),-.:;=? only.
var tiny = sync.OnceValue(func() *tokenizer.Tokenizer {
	t, err := tokenizer.Load("../tokenizer/testdata/tiny")
	if err != nil {
		panic(err)
	}
	return t
})

// A reply is a text and its log-probability, all of it on the first token.
type reply struct {
	text    string
	logProb float32
}

// A fake is a scripted model. Its script returns the replies to a prompt, best
// first: it generates those, and scores any other text as most unlikely.
type fake struct {
	dialect prompt.Dialect
	script  func(prompt string) []reply

	mu    sync.Mutex
	calls []call
}

type call struct {
	decode.Request
	prompt string
	scored bool
}

// saying returns a model that gives one text to each prompt in turn.
func saying(dialect prompt.Dialect, texts ...string) *fake {
	return &fake{dialect: dialect, script: func(string) []reply {
		text := texts[0]
		texts = texts[1:]
		return []reply{{text, -1}}
	}}
}

// offering returns a model that has the same replies to every prompt.
func offering(dialect prompt.Dialect, replies ...reply) *fake {
	return &fake{dialect: dialect, script: func(string) []reply { return replies }}
}

func (f *fake) run(r decode.Request, scored bool) []reply {
	f.mu.Lock()
	defer f.mu.Unlock()
	text := tiny().Decode(r.Input)
	f.calls = append(f.calls, call{r, text, scored})
	return f.script(text)
}

func (r reply) sequence() decode.Sequence {
	tokens := append(encodeIDs(r.text), testEnd)
	logProbs := make([]float32, len(tokens))
	logProbs[0] = r.logProb
	return decode.Sequence{Tokens: tokens, LogProbs: logProbs}
}

func (f *fake) Generate(_ context.Context, r decode.Request) ([]decode.Sequence, error) {
	replies, options := f.run(r, false), r.Generation.WithDefaults()
	var sequences []decode.Sequence
	for _, reply := range replies[:min(len(replies), options.NumReturnSequences)] {
		s := reply.sequence()
		if limit := options.MaxLength - 1; len(s.Tokens) > limit {
			s = decode.Sequence{Tokens: s.Tokens[:limit], LogProbs: s.LogProbs[:limit], Cut: true}
		}
		sequences = append(sequences, s)
	}
	if r.OnTokens != nil && len(sequences) == 1 {
		for i := range sequences[0].Tokens {
			r.OnTokens(sequences[0].Tokens[:i+1])
		}
	}
	return sequences, nil
}

func (f *fake) Score(_ context.Context, input []int32, candidates [][]int32) ([]decode.Sequence, error) {
	replies := f.run(decode.Request{Input: input}, true)
	sequences := make([]decode.Sequence, len(candidates))
	for i, candidate := range candidates {
		sequences[i] = decode.Sequence{Tokens: candidate, LogProbs: []float32{-1000}}
		for _, reply := range replies {
			if s := reply.sequence(); slices.Equal(s.Tokens, candidate) {
				sequences[i] = s
			}
		}
	}
	return sequences, nil
}

func (f *fake) prompts() []string {
	prompts := make([]string, len(f.calls))
	for i, c := range f.calls {
		prompts[i] = c.prompt
	}
	return prompts
}

func (f *fake) generator() *Generator {
	return NewGenerator(Config{Decoder: f, Tokenizer: tiny(), Dialect: f.dialect, End: testEnd, Window: testWindow})
}

// tester is what both testing and rapid provide.
type tester interface {
	Helper()
	Context() context.Context
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// ask answers rec, and checks that what was streamed adds up to the result.
func (f *fake) ask(t tester, rec qa.Record) qa.Record {
	t.Helper()
	rec, err := rec.Prepare()
	if err != nil {
		t.Fatalf("%v", err)
	}
	streamed := map[qa.Slot]string{}
	got, err := f.generator().Answer(t.Context(), rec, func(slot qa.Slot, piece string) { streamed[slot] += piece })
	if err != nil {
		t.Fatalf("%v", err)
	}
	equal(t, "streamed output", streamed[""], got.Output)
	for _, slot := range rec.Angle().Want {
		equal(t, "streamed "+string(slot), streamed[slot], got.Text(slot))
	}
	return got
}

func equal[T any](t tester, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-3), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantWarning(t *testing.T, rec qa.Record, text string) {
	t.Helper()
	if !strings.Contains(strings.Join(rec.Warnings, "\n"), text) {
		t.Errorf("no warning says %q: %q", text, rec.Warnings)
	}
}

func encodeIDs(text string) []int32 { return tokenizer.IDs(tiny().Encode(text)) }

func asking(v qa.Values, want ...qa.Slot) qa.Record { return qa.Record{Values: v, Want: want} }
