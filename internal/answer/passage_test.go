package answer

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/qa"
)

func TestAnswerIsASliceOfTheContext(t *testing.T) {
	for _, tt := range []struct{ before, want, after, written string }{
		{"\uFEFFWe met at the ", "Cafe\u0301", ".\r\n", "Café"},
		{"We ate ", "ﬁsh\r\nand chips", ".", "fish and chips"},
		{"🙂 Zoë lives in ", "Győr", ", Hungary.", "Győr"},
		{"The set is ", "{a}", ".", "{a}"},
		{"The set is ", "{a}", ".", "{a"},
		{"The capital is ", "東京", ".", "東京"},
		{"It was ", "Al's Inn", ".", "al 's inn"},
		{"A cart is not ", "art", ".", "art"},
		{"Owls like ", "owls", ".", "owls"},
	} {
		got := saying(prompt.Flan, tt.written).ask(t, asking(qa.Values{Question: "What?", Context: tt.before + tt.want + tt.after}))
		equal(t, "answer", got.Answer, tt.want)
		equal(t, "span", got.Span, &qa.Span{Start: len(tt.before), End: len(tt.before + tt.want)})
	}
}

func TestGapsAreRestoredOrReported(t *testing.T) {
	got := saying(prompt.Flan, "Where is Győr's hall?").ask(t, asking(qa.Values{Answer: "here", Context: "Győr is here."}, qa.Question))
	equal(t, "question", got.Question, "Where is Győr's hall?")
	equal(t, "warnings", got.Warnings, []string{`context: the model cannot read "ő", which its vocabulary lacks`})

	for context, want := range map[string]string{"Either {a} or <a>.": "\uFFFDa\uFFFD", "首都は東京です。": "\uFFFD", "Nothing like it.": "Gy\uFFFDr"} {
		got := saying(prompt.Flan, strings.ReplaceAll(want, "\uFFFD", "ő")).ask(t, asking(qa.Values{Question: "What?", Context: context}))
		equal(t, "answer", got.Answer, want)
		equal(t, "span", got.Span, nil)
		wantWarning(t, got, "answer: \uFFFD marks")
	}
}

func TestAnyTextYieldsAValidSpan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		written := rapid.String().Draw(t, "written")
		context := rapid.String().Draw(t, "before") + " " + written + " end"
		got := offering(prompt.UnifiedQA, reply{written, -1}).ask(t, asking(qa.Values{Question: "What?", Context: context}))
		if got.Span != nil {
			equal(t, "answer", got.Answer, context[got.Span.Start:got.Span.End])
		}
	})
}

func TestTidy(t *testing.T) {
	equal(t, "text", tidy("Yes , it is n't .NET or .5 ; Al 's  here ?!"), "Yes, it isn't .NET or .5; Al's here?!")
}
