package answer

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/qa"
)

func wantOptions(t *testing.T, got qa.Record, key string, sorted ...string) {
	t.Helper()
	equal(t, "options", slices.Sorted(slices.Values(got.Options)), sorted)
	equal(t, "choice", got.Choice, new(slices.Index(got.Options, key)))
}

func TestListedOptionsAreDistinctAndHoldTheAnswer(t *testing.T) {
	rec := asking(qa.Values{Question: "Which?", Answer: "gray"}, qa.Options)
	got := saying(prompt.MACAW, "(A) The Gray. (B) white (C) white (D) red").ask(t, rec)
	wantOptions(t, got, "gray", "gray", "red", "white")
	wantWarning(t, got, "options: only 3 of 4")

	got = saying(prompt.MACAW, "(A) tan (B) white (C) red").ask(t, rec)
	wantOptions(t, got, "gray", "gray", "red", "tan", "white")
	equal(t, "warnings", got.Warnings, nil)
}

func TestSignsAndLettersTellOptionsApart(t *testing.T) {
	got := saying(prompt.MACAW, "(A) 5. (B) -5 (C) 2.5 (D) 25").ask(t, asking(qa.Values{Question: "Which?", Answer: "5"}, qa.Options))
	wantOptions(t, got, "5", "-5", "2.5", "25", "5")

	rec := asking(qa.Values{Question: "Which?", Answer: "vitamin A"}, qa.Options)
	got = offering(prompt.Flan, reply{"vitamin C", -1}, reply{"vitamin D", -2}).ask(t, rec)
	wantOptions(t, got, "vitamin A", "vitamin A", "vitamin C", "vitamin D")
}

func TestNothingWrittenHasNoConfidence(t *testing.T) {
	got := offering(prompt.Flan, reply{"gray", -1}).ask(t, asking(qa.Values{Question: "Which?", Answer: "gray"}, qa.Options))
	equal(t, "confidence without distractors", got.Confidence, 0)

	rec := asking(qa.Values{Question: "Which?"})
	rec.Generation.MaxLength = 2
	got = saying(prompt.MACAW, "$question$ = Why?").ask(t, rec)
	equal(t, "a cut answer", []any{got.NoAnswer, got.Stop}, []any{false, qa.StopLimit})
}

func TestDistractorsAreNoVariants(t *testing.T) {
	model := offering(prompt.Flan,
		reply{"gravity", -1}, reply{"gravitational pull", -2}, reply{"friction", -3}, reply{"Friction.", -4}, reply{"{}", -5},
		reply{"wind and more wind and still more wind and yet more wind again", -6}, reply{"heat", -7}, reply{"spin", -8}, reply{"luck", -9})
	got := model.ask(t, asking(qa.Values{Question: "Which force?", Answer: "gravity"}, qa.Options))
	wantOptions(t, got, "gravity", "friction", "gravity", "heat", "spin")

	// Without an answer, the model's own is the key, and stays out of the record.
	got = model.ask(t, asking(qa.Values{Question: "Which force?"}, qa.Options))
	wantOptions(t, got, "gravity", "friction", "gravity", "heat", "spin")
	equal(t, "answer", got.Answer, "")
}

func TestShortfallIsRefilledFromTheBareQuestion(t *testing.T) {
	model := &fake{dialect: prompt.Flan, script: func(p string) []reply {
		if p == "When?" {
			return []reply{{"1864", -1}, {"18530", -2}}
		}
		return []reply{{"in 1853", -1}, {"1864", -2}}
	}}
	got := model.ask(t, asking(qa.Values{Question: "When?", Answer: "1853", Context: "In 1853."}, qa.Options))
	wantOptions(t, got, "1853", "1853", "18530", "1864")
	wantWarning(t, got, "options: only 3 of 4")
}

func TestKeyFallsInEveryPlace(t *testing.T) {
	model := offering(prompt.MACAW, reply{"(A) gray (B) tan (C) white (D) red", -1})
	var places [wantedOptions]int
	for i := range 400 {
		places[*model.ask(t, asking(qa.Values{Question: fmt.Sprint(i), Answer: "gray"}, qa.Options)).Choice]++
	}
	if slices.Min(places[:]) < 75 {
		t.Errorf("the key fell in each place %v times", places)
	}
}
