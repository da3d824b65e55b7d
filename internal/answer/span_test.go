package answer

import (
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/qa"
)

// pointing returns a span reader that points at each of phrases, at the later ones
// less surely, and otherwise at no answer.
func pointing(family string, phrases ...string) *scripted {
	s := newScripted(family, nn.SpanHead)
	s.script = func(text nn.Text) []float32 {
		logits := slices.Repeat([]float32{-20}, 2*len(text.Tokens))
		none := 0
		if family == "xlnet" {
			none = len(text.Tokens) - 1
		}
		logits[2*none], logits[2*none+1] = 0, 0
		for i, phrase := range slices.Backward(phrases) {
			if first, last, ok := s.place(text, phrase); ok {
				logits[2*first], logits[2*last+1] = float32(5-i), float32(5-i)
			}
		}
		return logits
	}
	return s
}

func reads(context string) qa.Record {
	return asking(qa.Values{Question: "Where?", Context: context})
}

func TestSpanIsFoundAnywhereWithTheSameConfidence(t *testing.T) {
	want := math.Pow(1/(1+math.Exp(-5)), 2)
	for _, family := range familyNames() {
		for _, sentences := range []int{0, 30, 1000} {
			text := " \n" + filler(sentences) + "The code is 7341. " + filler(sentences/2)
			got := pointing(family, "7341").ask(t, reads(text))
			at := strings.Index(text, "7341")
			equal(t, family+" span", got.Span, &qa.Span{Start: at, End: at + 4})
			equal(t, family+" answer", got.Answer, "7341")
			equal(t, family+" confidence", got.Confidence, want)
		}
	}
}

func TestSpanAcrossAnEdgeComesWholeAndOnce(t *testing.T) {
	for _, family := range familyNames() {
		for words := 1; words < 2*testWindow; words++ {
			rec := reads(strings.Repeat("a ", words) + "Port Ellen" + strings.Repeat(" a", testWindow))
			rec.Top = 3
			got := pointing(family, "Port Ellen", "Port", "Ellen").ask(t, rec)
			equal(t, family+" span", got.Span, &qa.Span{Start: 2 * words, End: 2*words + len("Port Ellen")})
			for _, other := range got.Alternatives {
				if strings.ContainsAny(other.Answer, "PE") {
					t.Fatalf("%s after %d words: %q is a runner-up", family, words, other.Answer)
				}
			}
		}
	}
}

func TestTopMergesWindows(t *testing.T) {
	rec := reads("Or Lima. " + filler(40) + "In Oslo. " + filler(40) + "Yes, Oslo.")
	rec.Top = 2
	got := pointing("bert", "Oslo", "Lima").ask(t, rec)
	equal(t, "answer", got.Answer, "Oslo")
	equal(t, "alternatives", got.Alternatives, []qa.Alternative{
		{Values: qa.Values{Answer: "Lima"}, Confidence: got.Confidence * math.Exp(4+4-5-5), Span: &qa.Span{Start: 3, End: 7}},
	})
}

// A window with no good answer can still be sure which of its poor ones is best.
func TestWindowsCompareByLogitsNotProbabilities(t *testing.T) {
	s := newScripted("bert", nn.SpanHead)
	s.script = func(text nn.Text) []float32 {
		logits := slices.Repeat([]float32{-20}, 2*len(text.Tokens))
		for phrase, logit := range map[string]float32{"Lima": -5, "Oslo": 6, "Rome": 5} {
			if first, last, ok := s.place(text, phrase); ok {
				logits[2*first], logits[2*last+1] = logit, logit
			}
		}
		return logits
	}
	equal(t, "answer", s.ask(t, reads("Or Lima. "+filler(40)+"In Oslo or Rome.")).Answer, "Oslo")
}

func TestNoAnswerUnlessOneMustBeGiven(t *testing.T) {
	for _, family := range familyNames() {
		rec := reads(filler(200))
		got := pointing(family).ask(t, rec)
		equal(t, family+" result", got.Result, qa.Result{NoAnswer: true, Confidence: 1, Warnings: got.Warnings})

		rec.MustAnswer = true
		if got := pointing(family).ask(t, rec); got.NoAnswer || got.Answer == "" || got.Confidence > 0.01 {
			t.Errorf("%s: must answer, and gave %q at %v", family, got.Answer, got.Confidence)
		}
	}
}

func TestSpanIsWholeWordsButNoSentence(t *testing.T) {
	for _, c := range []struct{ family, text, part, want string }{
		{"roberta", "🙂 Zoë lives in Kraków.", "ó", "Kraków"},
		{"bert", "At the Cafe\u0301 we ate.", "e\u0301", "Cafe\u0301"},
		{"albert", "It cost (1234) in all.", "3", "1234"},
		{"roberta", "首都は東京です。", "東京", "東京"},
		{"bert", "首都は東京です。", "東京", "東京"},
	} {
		s := newScripted(c.family, nn.SpanHead)
		s.script = func(text nn.Text) []float32 {
			logits := make([]float32, 2*len(text.Tokens))
			from, at := s.Tokenizer.Frame(s.ids("Where?"), []int32{}).Second, strings.Index(c.text, c.part)
			for i, token := range s.Tokenizer.Encode(c.text) {
				if token.Start <= at && at < token.End {
					logits[2*(from+i)] = 20
				}
				if token.Start < at+len(c.part) && at < token.End && token.End >= at+len(strings.TrimSuffix(c.part, "\u0301")) {
					logits[2*(from+i)+1] = 20
				}
			}
			return logits
		}
		equal(t, c.family+" answer", s.ask(t, reads(c.text)).Answer, c.want)
	}
	wantWarning(t, pointing("bert").ask(t, reads("The sign is ☃.")), `context: the model cannot read "☃"`)
}

func TestAnyLogitsGiveDistinctSlicesBestFirst(t *testing.T) {
	pieces := []string{"a", "owl", "Győr", "e\u0301", "ﬁ", "東", "です", "🙂", "7", " ", " ", "\r\n", "\uFEFF", ".", "[SEP]", "</s>"}
	rapid.Check(t, func(t *rapid.T) {
		s := newScripted(rapid.SampledFrom(familyNames()).Draw(t, "family"), nn.SpanHead)
		s.Window = rapid.IntRange(24, 100).Draw(t, "window")
		seed := rapid.Float64Range(1, 100).Draw(t, "seed")
		s.script = func(text nn.Text) []float32 {
			logits := make([]float32, 2*len(text.Tokens))
			for i := range logits {
				logits[i] = float32(9 * math.Sin(seed*float64(i*i+len(s.texts))))
			}
			return logits
		}
		rec := reads(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 200).Draw(t, "text"), "") + "x")
		rec.Top, rec.MustAnswer = rapid.IntRange(1, 8).Draw(t, "top"), true
		got := s.ask(t, rec)

		all := append([]qa.Alternative{{Values: got.Values, Confidence: got.Confidence, Span: got.Span}}, got.Alternatives...)
		for i, a := range all {
			text := rec.Context[a.Span.Start:a.Span.End]
			if a.Answer != text || text == "" || text != strings.TrimSpace(text) || !utf8.ValidString(text) || i >= rec.Top {
				t.Fatalf("answer %d is %q, and its span %q", i, a.Answer, text)
			}
			for _, better := range all[:i] {
				if better.Confidence < a.Confidence || better.Answer == a.Answer || better.Span.Start < a.Span.End && a.Span.Start < better.Span.End {
					t.Fatalf("%+v follows %+v", a, better)
				}
			}
		}
		if got.Confidence < 0 || got.Confidence > 1 {
			t.Fatalf("confidence is %v", got.Confidence)
		}
	})
}

func TestSpanWorkIsLinear(t *testing.T) {
	s, text := pointing("bert"), filler(3000)
	s.ask(t, reads(text))
	read := 0
	for _, text := range s.texts {
		read += len(text.Tokens)
	}
	if tokens := len(s.ids(text)); read < tokens || read > 2*tokens {
		t.Errorf("read %d tokens of a context of %d", read, tokens)
	}
}

func TestSpanErrorsNameTheField(t *testing.T) {
	for want, v := range map[string]qa.Values{
		"question: at ":           {Question: filler(100), Context: "Tea."},
		"question: holds nothing": {Question: "\u200b", Context: "Tea."},
		"context: holds nothing":  {Question: "Who?", Context: "\u200b"},
	} {
		_, err := pointing("bert").try(t, asking(v))
		wantError(t, err, want)
	}
}
