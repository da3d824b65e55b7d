package answer

import (
	"math"
	"strings"
	"testing"

	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/qa"
)

func labelling(text string, how qa.Classification, labels ...string) qa.Record {
	return qa.Record{Values: qa.Values{Context: text, Options: labels}, Classify: &how}
}

func ln(x float64) float32 { return float32(math.Log(x)) }

// inferring returns an NLI model. Its odds of entailment against contradiction are
// 3 to 1 for sport, 9 to 1 for food in a text about soup, and otherwise 1 to 4.
func inferring() *scripted {
	s := newScripted("roberta", nn.LabelHead, "neutral", "ENTAILMENT", "contradiction")
	s.script = func(text nn.Text) []float32 {
		switch {
		case s.holds(text, "sport"):
			return []float32{5, ln(3), 0}
		case s.holds(text, "food") && s.holds(text, "soup"):
			return []float32{5, ln(9), 0}
		}
		return []float32{5, 0, ln(4)}
	}
	return s
}

func TestEntailmentScores(t *testing.T) {
	s := inferring()
	got := s.ask(t, labelling("A goal!", qa.Classification{}, "arts, crafts", "sport"))
	equal(t, "text", s.texts[0], textOf(s.Tokenizer.Frame(s.ids("A goal!"), s.ids("This example is arts, crafts."))))
	equal(t, "result", got.Result, qa.Result{Choice: new(1), Confidence: 0.75, Scoring: "entailment", Scores: []qa.Score{
		{Text: "arts, crafts", Probability: 0.25, LogProb: math.Log(0.25)},
		{Text: "sport", Probability: 0.75, LogProb: math.Log(0.75)},
	}})

	s = inferring()
	got = s.ask(t, labelling("Hot soup.", qa.Classification{MultiLabel: true, Template: "On {} today"}, "sport", "law", "food"))
	equal(t, "text", s.texts[0], textOf(s.Tokenizer.Frame(s.ids("Hot soup."), s.ids("On sport today"))))
	equal(t, "probabilities", probabilities(got), []float64{0.75, 0.2, 0.9})
	equal(t, "labels", got.Labels, []string{"food", "sport"})
	equal(t, "answer", got.Answer, "food")

	got = inferring().ask(t, labelling("Hot soup.", qa.Classification{}, "law"))
	equal(t, "a lone label's probability", probabilities(got), []float64{0.2})
	equal(t, "no answer", got.NoAnswer, true)
}

func TestMinConfidenceDeclines(t *testing.T) {
	got := inferring().ask(t, labelling("A goal!", qa.Classification{MinConfidence: new(0.8)}, "law", "sport"))
	equal(t, "answer", got.Answer, "")
	equal(t, "result", got.Result, qa.Result{NoAnswer: true, Confidence: 0.75, Scores: got.Scores, Scoring: got.Scoring})

	got = inferring().ask(t, labelling("Hot soup.", qa.Classification{MultiLabel: true, MinConfidence: new(0.8)}, "sport", "food"))
	equal(t, "labels", got.Labels, []string{"food"})

	rec := labelling("Hot soup.", qa.Classification{MultiLabel: true}, "law", "art")
	rec.MustAnswer = true
	got = inferring().ask(t, rec)
	equal(t, "answer that must be given", got.Answer, "law")
	equal(t, "labels that must be given", got.Labels, []string{"law"})
}

func TestEveryPartOfALongTextCounts(t *testing.T) {
	text := filler(200) + "Hot soup."
	got := inferring().ask(t, labelling(text, qa.Classification{MultiLabel: true}, "law", "food"))
	equal(t, "probabilities", probabilities(got), []float64{0.2, 0.9})

	for _, c := range []struct {
		soups int
		want  string
	}{{20, "sport"}, {2000, "food"}} {
		got = inferring().ask(t, labelling(filler(100)+strings.Repeat("Hot soup. ", c.soups), qa.Classification{}, "sport", "food"))
		equal(t, "answer", got.Answer, c.want)
	}
}

func trained(labels ...string) *scripted {
	s := newScripted("bert", nn.LabelHead, labels...)
	s.script = func(nn.Text) []float32 { return []float32{ln(4), ln(0.25), ln(5.75)}[:len(labels)] }
	return s
}

func TestTrainedLabels(t *testing.T) {
	one, many := qa.Classification{}, qa.Classification{MultiLabel: true}
	for _, c := range []struct {
		multi  bool
		rec    qa.Record
		answer string
		want   []float64
	}{
		{false, labelling("Hm.", one), "BAD", []float64{0.4, 0.025, 0.575}},
		{false, labelling("Hm.", one, "meh", "good"), "good", []float64{1.0 / 17, 16.0 / 17}},
		{false, labelling("Hm.", one, "GOOD"), "", []float64{0.4}},
		{false, labelling("Hm.", many, "GOOD", "MEH"), "GOOD", []float64{0.8, 0.2}},
		{true, labelling("Hm.", one), "BAD", []float64{0.8, 0.2, 5.75 / 6.75}},
	} {
		s := trained("GOOD", "MEH", "BAD")
		s.MultiLabel = c.multi
		got := s.ask(t, c.rec)
		equal(t, "text", s.texts, []nn.Text{textOf(s.Tokenizer.Frame(s.ids("Hm."), nil))})
		equal(t, "answer", got.Answer, c.answer)
		equal(t, "probabilities", probabilities(got), c.want)
	}
	equal(t, "a lone logit", probabilities(trained("toxic").ask(t, labelling("Hm.", one))), []float64{0.8})

	_, err := trained("GOOD", "BAD").try(t, labelling("Hm.", one, "GOOD", "sport"))
	wantError(t, err, `"sport"`, `"GOOD", "BAD"`)
	_, err = trained("GOOD", "BAD").try(t, labelling("Hm.", qa.Classification{Template: "{}"}))
	wantError(t, err, "classify.template")
}

func TestAQuestionIsThePairsSecondText(t *testing.T) {
	s, rec := trained("entailment", "neutral", "contradiction"), labelling("Owls hunt.", qa.Classification{})
	_, err := s.try(t, rec)
	wantError(t, err, "needs labels")

	rec.Question = "Owls sleep."
	equal(t, "answer", s.ask(t, rec).Answer, "contradiction")
	equal(t, "texts", s.texts, []nn.Text{textOf(s.Tokenizer.Frame(s.ids("Owls hunt."), s.ids("Owls sleep.")))})
}

func TestTextToTextModelPicksALabel(t *testing.T) {
	model := offering(prompt.Flan, reply{"law", ln(0.1)}, reply{"arts, crafts", ln(0.3)})
	got := model.ask(t, labelling("A vase.", qa.Classification{}, "law", "arts, crafts"))
	equal(t, "prompts", model.prompts(), []string{"A vase. Which label fits this text best? OPTIONS: - law - arts, crafts"})
	equal(t, "probabilities", probabilities(got), []float64{0.25, 0.75})
	equal(t, "values", got.Values, qa.Values{Context: "A vase.", Options: []string{"law", "arts, crafts"}, Answer: "arts, crafts"})

	model = offering(prompt.Flan, reply{"on art", -1})
	rec := labelling(filler(100), qa.Classification{Template: "on {}"}, "law", "art")
	rec.Question = "What is it?"
	equal(t, "answer", model.ask(t, rec).Answer, "art")
	if prompts := model.prompts(); len(prompts) < 2 || !strings.HasSuffix(prompts[0], "What is it? OPTIONS: - on law - on art") {
		t.Errorf("prompts are %q", prompts)
	}
}

func TestTextToTextModelJudgesEachLabel(t *testing.T) {
	model := &fake{dialect: prompt.Flan, script: func(p string) []reply {
		if strings.Contains(p, "soup") && strings.HasSuffix(p, "Is this text about food? OPTIONS: - yes - no") {
			return []reply{{"yes", ln(0.45)}, {"no", ln(0.05)}}
		}
		return []reply{{"yes", ln(0.1)}, {"no", ln(0.4)}}
	}}
	got := model.ask(t, labelling(filler(100)+"Hot soup.", qa.Classification{MultiLabel: true}, "law", "food"))
	equal(t, "probabilities", probabilities(got), []float64{0.2, 0.9})
	equal(t, "labels", got.Labels, []string{"food"})
	equal(t, "scoring", got.Scoring, "yes_no")
}

func TestTextToTextModelRefusesWhatItWouldIgnore(t *testing.T) {
	searching := labelling("Hm.", qa.Classification{}, "x", "y")
	searching.Generation.NumBeams = 2
	for want, rec := range map[string]qa.Record{
		"options:":    labelling("Hm.", qa.Classification{}),
		"generation:": searching,
		"top:":        {Values: qa.Values{Question: "Who?", Context: "Ann."}, Top: 2},
	} {
		_, err := offering(prompt.Flan).generator().Answer(t.Context(), rec, nil)
		wantError(t, err, want)
	}
}

func TestTextToTextModelMustAnswer(t *testing.T) {
	rec := qa.Record{Values: qa.Values{Question: "Who won?", Context: "Tea is a drink."}, MustAnswer: true}
	model := saying(prompt.Flan, "Tea")
	equal(t, "answer", model.ask(t, rec).Answer, "Tea")
	equal(t, "prompts", model.prompts(), []string{"Article: Tea is a drink. Question: Who won?"})

	got := offering(prompt.UnifiedQA, reply{"no answer", -1}, reply{"drink", -2}, reply{"tea", -3}).ask(t, rec)
	equal(t, "runner-up", got.Answer, "drink")
	equal(t, "alternatives", len(got.Alternatives), 0)

	got = offering(prompt.UnifiedQA, reply{"no answer", -1}).ask(t, rec)
	equal(t, "no answer", got.NoAnswer, true)
	wantWarning(t, got, "must_answer")
}
