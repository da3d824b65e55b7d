package answer

import (
	"testing"

	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/qa"
)

func TestOptionsHaveRawAndNormalisedScores(t *testing.T) {
	options := []string{"ice", "water that has frozen solid"}
	model := offering(prompt.Flan, reply{options[0], -3}, reply{options[1], -2})
	got := model.ask(t, asking(qa.Values{Question: "What is it?", Options: options}))
	equal(t, "answer", got.Answer, options[1])
	equal(t, "result", got.Result, qa.Result{
		Choice: new(1), Confidence: 0.731, Scoring: "sum",
		Scores: []qa.Score{{Text: options[0], Probability: 0.269, LogProb: -3}, {Text: options[1], Probability: 0.731, LogProb: -2}},
	})
}

func TestOptionsKeepTheirIndexAndText(t *testing.T) {
	for _, options := range [][]string{{"vitamin (A)", "salt; pepper", "(B) only"}, {"1", "2", "3", "4", "5"}} {
		for _, dialect := range []prompt.Dialect{prompt.MACAW, prompt.UnifiedQA, prompt.Flan, prompt.T5} {
			for i, option := range options {
				rec := asking(qa.Values{Question: "Which?", Options: options})
				got := saying(dialect, dialect.Prompt(rec.Values, rec.Angle()).Reply(option)).ask(t, rec)
				equal(t, "answer", got.Answer, option)
				equal(t, "choice", got.Choice, &i)
				equal(t, "scores", len(got.Scores), len(options))
			}
		}
	}
}

func TestOptionsThatTokenizeAlikeAreReported(t *testing.T) {
	got := saying(prompt.Flan, "x < 3").ask(t, asking(qa.Values{Question: "Which?", Options: []string{"x < 3", "x { 3"}}))
	wantWarning(t, got, `"x < 3" and "x { 3" tokenize alike`)
	wantWarning(t, got, `options: the model cannot read "<{"`)
	equal(t, "confidence", got.Confidence, 0.5)
}

func TestARepeatedOptionCountsOnce(t *testing.T) {
	got := saying(prompt.Flan, "x").ask(t, asking(qa.Values{Question: "Which?", Options: []string{"y", "x", "x"}}))
	wantWarning(t, got, `"x" is repeated`)
	equal(t, "choice", got.Choice, new(1))
	equal(t, "confidence", got.Confidence, 1)
}

func TestNumberedLabelsAreNotTakenForTheKey(t *testing.T) {
	options := qa.SplitOptions("(1) 9 (2) 5 (3) 7 (4) 3 (5) 1")
	got := saying(prompt.Flan, "5").ask(t, asking(qa.Values{Question: "Which?", Options: options, Answer: "5"}))
	equal(t, "options", got.Options, []string{"9", "5", "7", "3", "1"})
	equal(t, "choice", got.Choice, new(1))
	equal(t, "answer", got.Answer, got.Expected.Answer)
}

func TestAnswerIsChosenWhereverItIsWanted(t *testing.T) {
	model := saying(prompt.MACAW, "It is dark.", "$answer$ = night", "A tale.")
	got := model.ask(t, asking(qa.Values{Question: "When?", Options: []string{"noon", "night"}}, qa.Explanation, qa.Answer, qa.Context))
	const given = " ; $question$ = When? ; $mcoptions$ = (A) noon (B) night"
	equal(t, "prompts", model.prompts(), []string{
		"$explanation$" + given,
		"$answer$" + given + " ; $explanation$ = It is dark.",
		"$context$" + given + " ; $explanation$ = It is dark. ; $answer$ = night",
	})
	equal(t, "scored", model.calls[1].scored, true)
	equal(t, "choice", got.Choice, new(1))
}

func TestCandidatesAreScoredUnseen(t *testing.T) {
	rec := asking(qa.Values{Question: "When?", Context: "It is at night."})
	rec.Candidates = []string{"noon", "night"}
	model := saying(prompt.MACAW, "$answer$ = night")
	got := model.ask(t, rec)
	equal(t, "prompts", model.prompts(), []string{"$answer$ ; $question$ = When? ; $context$ = It is at night."})
	equal(t, "answer", got.Answer, "night")
	equal(t, "span", got.Span, &qa.Span{Start: 9, End: 14})
	equal(t, "candidates", got.Candidates, rec.Candidates)
}
