package answer

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/tokenizer"
	"github.com/lory-qa/lory/qa"
)

// families holds a tiny tokenizer of each kind: WordPiece, byte-level BPE, Unigram,
// and one that puts the classification token last.
var families = sync.OnceValue(func() map[string]*tokenizer.Tokenizer {
	families := map[string]*tokenizer.Tokenizer{}
	for _, name := range []string{"bert", "roberta", "albert", "xlnet"} {
		t, err := tokenizer.Load("../tokenizer/testdata/families/" + name)
		if err != nil {
			panic(err)
		}
		families[name] = t
	}
	return families
})

func familyNames() []string { return slices.Sorted(maps.Keys(families())) }

// A scripted is an encoder whose script gives the head's numbers for a text.
type scripted struct {
	EncoderConfig
	script func(nn.Text) []float32
	texts  []nn.Text
}

func newScripted(family string, head nn.Head, labels ...string) *scripted {
	s := &scripted{EncoderConfig: EncoderConfig{Tokenizer: families()[family], Head: head, Window: testWindow, Labels: labels}}
	s.Runner = s
	return s
}

func (s *scripted) Run(_ context.Context, texts iter.Seq[nn.Text]) (outputs [][]float32, _ error) {
	for text := range texts {
		if len(text.Tokens) > s.Window {
			panic("a text is longer than the window")
		}
		s.texts, outputs = append(s.texts, text), append(outputs, s.script(text))
	}
	return outputs, nil
}

func (s *scripted) ids(text string) []int32 { return tokenizer.IDs(s.Tokenizer.Encode(text)) }

// place returns the first and last token of phrase, which follows a space, in text.
func (s *scripted) place(text nn.Text, phrase string) (first, last int, ok bool) {
	ids := s.ids("a " + phrase)[len(s.ids("a")):]
	for i := range len(text.Tokens) - len(ids) + 1 {
		if slices.Equal(text.Tokens[i:i+len(ids)], ids) {
			return i, i + len(ids) - 1, true
		}
	}
	return 0, 0, false
}

func (s *scripted) holds(text nn.Text, phrase string) bool {
	_, _, ok := s.place(text, phrase)
	return ok
}

func (s *scripted) try(t tester, rec qa.Record) (qa.Record, error) {
	t.Helper()
	rec, err := rec.Prepare()
	if err != nil {
		t.Fatalf("%v", err)
	}
	var streamed string
	got, err := NewEncoder(s.EncoderConfig).Answer(t.Context(), rec, func(_ qa.Slot, piece string) { streamed += piece })
	equal(t, "streamed answer", streamed, got.Answer)
	return got, err
}

func (s *scripted) ask(t tester, rec qa.Record) qa.Record {
	t.Helper()
	got, err := s.try(t, rec)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return got
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error is %v, want one that says %q", err, part)
		}
	}
}

func probabilities(rec qa.Record) []float64 {
	return mapped(rec.Scores, func(s qa.Score) float64 { return s.Probability })
}

func filler(sentences int) string { return strings.Repeat("The grass grows very slowly. ", sentences) }
