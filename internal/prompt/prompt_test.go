package prompt

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	_ "github.com/lory-qa/lory/internal/seeded"
	"github.com/lory-qa/lory/qa"
)

// angle reads the form "QM->AE".
func angle(letters string) qa.Angle {
	slots := func(letters string) (slots []qa.Slot) {
		for _, letter := range letters {
			for _, slot := range qa.Slots() {
				if slot.Letter() == string(letter) {
					slots = append(slots, slot)
				}
			}
		}
		return slots
	}
	given, want, _ := strings.Cut(letters, "->")
	return qa.Angle{Given: slots(given), Want: slots(want)}
}

func TestPrompt(t *testing.T) {
	owls := qa.Values{
		Question:    "When do owls hunt?",
		Options:     []string{"at noon", "at night"},
		Answer:      "at night",
		Context:     " Owls hunt at night.\n",
		Explanation: "They see in the dark.",
	}
	for _, tt := range []struct {
		dialect     Dialect
		angle, want string
	}{
		{MACAW, "QM->AE", "$answer$ ; $explanation$ ; $question$ = When do owls hunt? ; $mcoptions$ = (A) at noon (B) at night"},
		{MACAW, "CA->MQ", "$mcoptions$ ; $question$ ; $context$ = Owls hunt at night. ; $answer$ = at night"},
		{UnifiedQA, "CMQ->A", `when do owls hunt? \n (a) at noon (b) at night \n owls hunt at night.`},
		{UnifiedQA, "Q->A", "when do owls hunt?"},
		{T5, "QC->A", "question: When do owls hunt? context: Owls hunt at night."},
		{Flan, "Q->A", "When do owls hunt?"},
		{Flan, "QM->A", "When do owls hunt?\nOPTIONS:\n- at noon\n- at night"},
		{Flan, "QC->AE", "Article: Owls hunt at night.\nQuestion: When do owls hunt?\n(or unanswerable)"},
		{Flan, "AC->Q", "Owls hunt at night.\nAnswer: at night\nQuestion:"},
	} {
		if got := tt.dialect.Prompt(owls, angle(tt.angle)).Text; got != tt.want {
			t.Errorf("%s %s:\n got %q\nwant %q", tt.dialect, tt.angle, got, tt.want)
		}
	}
}

func TestPromptShowsTheGivenSlotsAndNoOthers(t *testing.T) {
	v := qa.Values{Question: "v-question", Options: []string{"v-options"}, Answer: "v-answer", Context: "v-context", Explanation: "v-explanation"}
	rapid.Check(t, func(t *rapid.T) {
		slots := rapid.Permutation(qa.Slots()).Draw(t, "slots")
		given := rapid.IntRange(1, 4).Draw(t, "given")
		a := qa.Angle{Given: slots[:given], Want: slots[given : given+1]}
		dialect := rapid.SampledFrom([]Dialect{MACAW, UnifiedQA, Flan, T5}).Draw(t, "dialect")
		if dialect.Check(a.Want) != nil {
			dialect = Flan
		}
		p := dialect.Prompt(v, a)
		for i, slot := range slots {
			value, span := "v-"+string(slot), p.Fields[slot]
			if strings.Contains(p.Text, value) != (i < given) || strings.HasSuffix(p.Text[span.Start:span.End], value) != (i < given) {
				t.Fatalf("%s is wrong in %q, at %v", slot, p.Text, span)
			}
		}
	})
}

func TestUnifiedQADropsTheOuterQuotes(t *testing.T) {
	p := UnifiedQA.Prompt(qa.Values{Question: "Who's 'It'?", Context: `Al's in C:\new`}, angle("QC->A"))
	if want := `whos 'it'? \n als in c:\ new`; p.Text != want {
		t.Errorf("got %q, want %q", p.Text, want)
	}
	if got := p.Reply("Al's") + " " + p.Reply("'Al'"); got != "al's al" {
		t.Errorf("replies are %q", got)
	}
}

func TestParseMarked(t *testing.T) {
	p := MACAW.Prompt(qa.Values{Question: "Why?"}, angle("Q->AE"))
	for reply, want := range map[string]map[qa.Slot]string{
		"$answer$ = at night ; $explanation$ = So.":   {qa.Answer: "at night", qa.Explanation: "So."},
		"$answer$=yes;$explanation$=so":               {qa.Answer: "yes", qa.Explanation: "so"},
		"hello $answer$ = a ; $answer$ = b":           {qa.Answer: "a ~AND~ b"},
		"$answer$ = $5 ; $mcoptions$ = (A) $5 (B) $6": {qa.Answer: "$5", qa.Options: "(A) $5 (B) $6"},
		"$answer$ = solve $x$ = 2; then stop":         {qa.Answer: "solve $x$ = 2; then stop"},
		"no markers":                                  {},
	} {
		got := map[qa.Slot]string{}
		for slot, value := range p.Parse(reply) {
			got[slot] = value.Text
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q: %s", reply, diff)
		}
	}
}

func TestTextOpensNoSlot(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"$", "＄", "﹩", "answer", "ａnswer", "context", " = ", " ; ", "5"})
	rapid.Check(t, func(t *rapid.T) {
		text := "x" + strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		p := MACAW.Prompt(qa.Values{Question: text}, angle("Q->E"))
		for text, markers := range map[string]int{p.Text: 2, p.Reply(text): 1} {
			for range markedSpans(norm.NFKC.String(text)) {
				markers--
			}
			if markers != 0 {
				t.Fatalf("%q has %d markers too many", text, -markers)
			}
		}
	})
}

func TestDeclines(t *testing.T) {
	v := qa.Values{Question: "Who won?", Context: "Tea is a drink."}
	for dialect, phrase := range map[Dialect]string{MACAW: "noanswer", UnifiedQA: "\uFFFDno answer>", Flan: "Unanswerable."} {
		reading := dialect.Prompt(v, angle("QC->A"))
		if !reading.Declines(phrase) || reading.Declines("no") || dialect.Prompt(v, angle("Q->A")).Declines(phrase) {
			t.Errorf("%s should decline with %q, given a context, and not otherwise", dialect, phrase)
		}
	}
}

func TestDetect(t *testing.T) {
	for _, tt := range []struct {
		name, savedAs string
		original      bool
		want          Dialect
	}{
		{"allenai/macaw-answer-11b", "", true, MACAW},
		{"allenai/unifiedqa-v2-t5-base-1251000", "t5-base", true, UnifiedQA},
		{"google/flan-t5-base", "", false, Flan},
		{"google-t5/t5-small", "", true, T5},
		{"hub/models--allenai--macaw-large/snapshots/57fd83e", "", true, MACAW},
		{`C:\models\Macaw3B\`, "", true, MACAW},
		{"/home/macaw/tuned", "allenai/unifiedqa-t5-small", true, UnifiedQA},
		{"/home/macaw/flanders", "", true, T5},
		{"tuned", "", false, Flan},
	} {
		if got := Detect(tt.name, tt.savedAs, tt.original); got != tt.want {
			t.Errorf("Detect(%q, %q, %v) = %s, want %s", tt.name, tt.savedAs, tt.original, got, tt.want)
		}
	}
}

func TestByName(t *testing.T) {
	if got, err := ByName("UnifiedQA"); got != UnifiedQA || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := ByName("parrot"); err == nil || !strings.Contains(err.Error(), `"parrot"`) {
		t.Errorf("got error %v, want one naming the dialect", err)
	}
}

func TestFlanOffersNoWayOutOfYesOrNo(t *testing.T) {
	for question, offered := range map[string]bool{
		"Do owls hunt?": false, " isn’t it night?": false, "Won't they?": false,
		"Who does?": true, "Island owls hunt when?": true,
	} {
		text := Flan.Prompt(qa.Values{Question: question, Context: "Owls hunt."}, angle("QC->A")).Text
		if strings.Contains(text, "unanswerable") != offered {
			t.Errorf("got %q", text)
		}
	}
}
