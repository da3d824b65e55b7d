package answer

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/qa"
)

func TestAModelThatCannotSaysWhichCan(t *testing.T) {
	const t5, reader, mask, nli = "google/flan-t5-base", "deepset/roberta-base-squad2", "FacebookAI/roberta-large", "facebook/bart-large-mnli"
	open, reading := qa.Values{Question: "Who?"}, qa.Values{Question: "Who?", Context: "Ann."}
	choosing := qa.Values{Question: "Who?", Options: []string{"Ann", "Bo"}}
	for _, c := range []struct {
		head         nn.Head
		rec          qa.Record
		field, other string
	}{
		{nn.SpanHead, asking(choosing), "options: a span reader", mask},
		{nn.SpanHead, asking(open), "context:", t5},
		{nn.SpanHead, asking(reading, qa.Answer, qa.Explanation), "want:", t5},
		{nn.SpanHead, qa.Record{Input: "Who?"}, "input:", t5},
		{nn.SpanHead, qa.Record{Values: reading, Candidates: []string{"Ann"}}, "candidates:", mask},
		{nn.SpanHead, qa.Record{Values: reading, Generation: qa.Generation{NumBeams: 2}}, "generation:", t5},
		{nn.SpanHead, asking(qa.Values{Question: "Who?", Context: "Ann.", Explanation: "So."}), "explanation:", "context"},
		{nn.MaskHead, asking(reading), "answer: a masked language model", reader},
		{nn.MaskHead, labelling("Ann.", qa.Classification{}, "x", "y"), "classify:", nli},
		{nn.ChoiceHead, asking(open), "answer: a multiple-choice model", t5},
		{nn.ChoiceHead, qa.Record{Values: choosing, Candidates: []string{"Cy"}}, "candidates:", t5},
		{nn.LabelHead, asking(choosing), "options: a classifier", mask},
	} {
		_, err := newScripted("bert", c.head, "no", "yes").try(t, c.rec)
		wantError(t, err, c.field, c.other)
	}
}

func TestChoicePairsTheQuestionWithEachOption(t *testing.T) {
	v := qa.Values{Context: "Owls hunt at night.", Question: "When?", Options: []string{"at noon", "at night", "at night"}}
	for _, s := range []*scripted{newScripted("roberta", nn.ChoiceHead), newScripted("bert", nn.LabelHead, "relevance")} {
		s.script = func(nn.Text) []float32 { return []float32{min(float32(len(s.texts)), 1) * math.Ln2 * 2} }
		got := s.ask(t, asking(v))
		equal(t, "first text", s.texts[0], textOf(s.Tokenizer.Frame(s.ids("Owls hunt at night. When?"), s.ids("at noon"))))
		equal(t, "probabilities", probabilities(got), []float64{0.2, 0.8, 0})
		equal(t, "choice", got.Choice, new(1))
		equal(t, "span", got.Span, &qa.Span{Start: 10, End: 18})
		wantWarning(t, got, "is repeated")
	}
}

func TestChoiceReadsALongContext(t *testing.T) {
	s := newScripted("bert", nn.ChoiceHead)
	s.script = func(text nn.Text) []float32 {
		switch {
		case !s.holds(text, "Which?"):
			panic("a window lacks the question")
		case s.holds(text, "is 7341") && s.holds(text, "seven"):
			return []float32{3}
		case s.holds(text, "eight"):
			return []float32{1}
		}
		return []float32{0}
	}
	v := qa.Values{Context: filler(200) + "The code is 7341. " + filler(200), Question: "Which?", Options: []string{"eight", "seven"}}
	equal(t, "answer", s.ask(t, asking(v)).Answer, "seven")

	v.Options[0] = filler(100)
	_, err := s.try(t, asking(v))
	wantError(t, err, "options: at ")

	v.Context, v.Options = filler(5000), slices.Repeat([]string{"x"}, qa.MaxOptions)
	_, err = s.try(t, asking(v))
	wantError(t, err, "options: 1000", "over the limit")
}

// predicting returns a masked language model that gives every token a
// log-probability of -2, or -1 in a text that holds the phrase.
func predicting(family, phrase string) *scripted {
	s := newScripted(family, nn.MaskHead)
	s.script = func(text nn.Text) []float32 {
		mask, _ := s.Tokenizer.Mask()
		if slices.Index(text.Tokens, mask) != text.Masked {
			panic("the mask is not where it is said to be")
		}
		text.Tokens[text.Masked] = text.Target
		if s.holds(text, phrase) {
			return []float32{-1}
		}
		return []float32{-2}
	}
	return s
}

func TestClozeMasksEachTokenOfTheCompletedText(t *testing.T) {
	for question, want := range map[string]string{
		"Who hunts?":             "It is dark. Who hunts? the owl",
		"So ___ hunts.":          "It is dark. So the owl hunts.",
		"_'s eyes glow.":         "It is dark. the owl's eyes glow.",
		"What is my_pet?":        "It is dark. What is my_pet? the owl",
		"Is my_pet _?":           "It is dark. Is my_pet the owl?",
		"Then _ eats _ at once.": "It is dark. Then _ eats _ at once. the owl",
	} {
		for _, family := range familyNames() {
			s := predicting(family, "owl")
			got := s.ask(t, asking(qa.Values{Context: "It is dark.", Question: question, Options: []string{"the owl", "a lark"}}))
			framed := s.Tokenizer.Frame(s.ids(want), nil)
			for i := range s.ids(want) {
				equal(t, want, s.texts[i].Tokens, framed.IDs)
				equal(t, "masked", s.texts[i].Masked, framed.First+i)
			}
			equal(t, "warns of two blanks", strings.Contains(strings.Join(got.Warnings, ""), "2 blanks"), strings.HasPrefix(question, "Then"))
		}
	}
}

func TestClozeChoosesByTheMeanAndReportsTheSum(t *testing.T) {
	s := predicting("bert", "frozen")
	options := []string{"ice", "water that has frozen solid in the cold of the night"}
	got := s.ask(t, qa.Record{Values: qa.Values{Question: "What?"}, Candidates: options})
	short, long := float64(len(s.ids("What? "+options[0]))), float64(len(s.ids("What? "+options[1])))
	odds := math.Exp(-1)
	equal(t, "scoring", got.Scoring, "pll_mean")
	equal(t, "answer", got.Answer, options[1])
	equal(t, "scores", got.Scores, []qa.Score{
		{Text: options[0], Probability: odds / (1 + odds), LogProb: -2 * short},
		{Text: options[1], Probability: 1 / (1 + odds), LogProb: -long},
	})
}

func TestClozeRefusesBeforeItRuns(t *testing.T) {
	for want, v := range map[string]qa.Values{
		"cannot read in parts": {Context: filler(100), Question: "What?", Options: []string{"x", "y"}},
		"over the limit":       {Question: strings.Repeat("a ", 200), Options: slices.Repeat([]string{"x"}, 30)},
	} {
		s := predicting("bert", "x")
		_, err := s.try(t, asking(v))
		wantError(t, err, want, "flan-t5")
		equal(t, "texts run", len(s.texts), 0)
	}
}

func TestEncodersWarnOfWhatTheyDoNotRead(t *testing.T) {
	const invisible = "\u200b"
	options := []string{"day", "night"}
	for _, c := range []struct {
		head nn.Head
		rec  qa.Record
		want string
	}{
		{nn.LabelHead, labelling(invisible, qa.Classification{}), "context: holds nothing"},
		{nn.ChoiceHead, asking(qa.Values{Question: invisible, Options: options}), "question: holds nothing"},
		{nn.MaskHead, asking(qa.Values{Question: "When?", Options: []string{"day", invisible}}), "options[1]: holds nothing"},
		{nn.MaskHead, asking(qa.Values{Question: "Owls hunt by [MASK].", Options: options}), "write _ for the blank"},
	} {
		s := newScripted("bert", c.head, "good")
		s.script = func(nn.Text) []float32 { return []float32{-1} }
		wantWarning(t, s.ask(t, c.rec), c.want)
	}
}

func TestTwoSpellingsOfALabelDoNotShareItsProbability(t *testing.T) {
	_, err := newScripted("bert", nn.LabelHead, "no", "yes").try(t, labelling("Ann.", qa.Classification{}, "yes", "no", "Yes"))
	wantError(t, err, `"yes" and "Yes" are the same label`)
}
