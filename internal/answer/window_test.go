package answer

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/qa"
)

// finding returns a model that copies the first match of pattern in the prompt,
// and otherwise is even surer of a wrong reply.
func finding(pattern string) *fake {
	re := regexp.MustCompile(pattern)
	return &fake{dialect: prompt.Flan, script: func(p string) []reply {
		if match := re.FindString(p); match != "" {
			return []reply{{match, -0.5}}
		}
		return []reply{{"grass", -0.4}}
	}}
}

func TestLongContextIsReadToTheEnd(t *testing.T) {
	text := strings.Repeat("The grass grows very slowly. ", 1000) + "The code is 7341."
	v := qa.Values{Question: "What is the code?", Context: text}
	got := finding("7341").ask(t, asking(v))
	equal(t, "answer", got.Answer, "7341")
	equal(t, "span", got.Span, &qa.Span{Start: len(text) - 5, End: len(text) - 1})

	v.Options = []string{"grass", "7341"}
	model := &fake{dialect: prompt.Flan, script: func(p string) []reply {
		return finding("7341").script(strings.Split(p, v.Question)[0])
	}}
	equal(t, "choice", model.ask(t, asking(v)).Choice, new(1))

	model = finding("code")
	got = model.ask(t, asking(qa.Values{Answer: "7341", Context: text}, qa.Question))
	equal(t, "question", got.Question, "code")
	equal(t, "windows read", len(model.calls), 1)
}

func TestAnswerAcrossAnEdgeIsWhole(t *testing.T) {
	for words := range 2 * testWindow {
		text := strings.Repeat("a ", words) + "Port Ellen" + strings.Repeat(" a", testWindow)
		model := &fake{dialect: prompt.Flan, script: func(p string) []reply {
			for i, name := range []string{"Port Ellen", "Port", "Ellen"} {
				if strings.Contains(p, name) {
					return []reply{{name, float32(i - 3)}} // surer of a part than of the whole
				}
			}
			return []reply{{"unanswerable", 0}}
		}}
		got := model.ask(t, asking(qa.Values{Question: "Where?", Context: text}))
		equal(t, "span", got.Span, &qa.Span{Start: 2 * words, End: 2*words + len("Port Ellen")})
	}
}

func TestWindowsCoverTheContextInLinearWork(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := make([]string, rapid.IntRange(1, 400).Draw(t, "words"))
		for i := range words {
			words[i] = fmt.Sprint("w", i, "x", rapid.SampledFrom([]string{"", "", "."}).Draw(t, "stop"))
		}
		question := strings.Repeat("a ", rapid.IntRange(1, 50).Draw(t, "question")) + "Where?"
		model := offering(prompt.MACAW, reply{"noanswer", -1})
		got := model.ask(t, asking(qa.Values{Question: question, Context: strings.Join(words, " ")}))
		equal(t, "no answer", got.NoAnswer, true)

		for _, c := range model.calls {
			if len(c.Input) > testWindow || !strings.Contains(c.prompt, question) {
				t.Fatalf("a window of %d tokens reads %q", len(c.Input), c.prompt)
			}
		}
		read := strings.Join(model.prompts(), "\n")
		for i := range len(words) - 1 {
			pair := words[i] + " " + words[i+1]
			if n := strings.Count(read, pair); n < 1 || n > 2 {
				t.Fatalf("%q was read %d times", pair, n)
			}
		}
	})
}

func TestCancellingStopsTheWindows(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	model := &fake{dialect: prompt.Flan, script: func(string) []reply {
		cancel()
		return []reply{{"grass", -1}}
	}}
	_, err := model.generator().Answer(ctx, asking(qa.Values{Question: "What?", Context: strings.Repeat("grass ", 5000)}), nil)
	if !errors.Is(err, context.Canceled) || len(model.calls) > parallelWindows {
		t.Errorf("got error %v after %d windows", err, len(model.calls))
	}
}
