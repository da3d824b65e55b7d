package eval_test

import (
	"encoding/json"
	"testing"

	"github.com/lory-qa/lory"
	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/internal/eval"
	"github.com/lory-qa/lory/qa"
)

var masked = lory.Info{Kind: lory.MaskedLanguage}

func writer(dialect string) lory.Info {
	return lory.Info{Name: "m", Kind: lory.TextToText, Dialect: dialect}
}

func askAsPaper(t *testing.T, set *dataset.Set, model eval.Model, info lory.Info) eval.Predictions {
	t.Helper()
	task := newTask(t, set, eval.Options{})
	paper, err := task.Paper(model, info)
	if err != nil {
		t.Fatal(err)
	}
	return ask(t, task, paper)
}

func saying(output string) *fake {
	return &fake{answer: func(r *qa.Record) error {
		r.Output = output
		return nil
	}}
}

func choosingFirst() *fake {
	return &fake{answer: func(r *qa.Record) error {
		r.Choice = new(0)
		return nil
	}}
}

func TestPaperPrompts(t *testing.T) {
	it := choice("Do owls hunt?", 0, "yes", "no")
	it.Record.Context = "They do."
	for _, c := range []struct{ dialect, benchmark, want string }{
		{"macaw", "race", "$answer$ ; $question$ = Do owls hunt? ; $mcoptions$ = (A) yes (B) no ; $context$ = They do."},
		{"unifiedqa", "race", `do owls hunt? \n (a) yes (b) no \n they do.`},
		{"unifiedqa", "boolq", `do owls hunt? \n they do.`},
	} {
		model := saying("")
		askAsPaper(t, setOf(c.benchmark, it), model, writer(c.dialect))
		equal(t, model.asked[0].Input, c.want)
	}
}

func TestWrittenAnswerPicksAnOption(t *testing.T) {
	for _, c := range []struct {
		dialect, output string
		options         []string
		want            int
	}{
		{"macaw", "$answer$ = Co", []string{"CO", "Co"}, 1},
		{"macaw", "$answer$ = co", []string{"O", "CO"}, 1},
		{"macaw", "$answer$ = x ⁇ 2", []string{"X 2", "x^2"}, 1},
		{"macaw", "$answer$ = late at night", []string{"at noon", "at night", "at night or at some other time"}, 1},
		{"macaw", "$answer$ = go go go", []string{"go a b c", "go home"}, 1},
		{"macaw", "$answer$ = dusk", []string{"noon", "night"}, 0},
		{"unifiedqa", "owls eyes", []string{"eyes owls", "Owl's eyes"}, 1},
	} {
		p := askAsPaper(t, setOf("", choice("Which?", 0, c.options...)), saying(c.output), writer(c.dialect))[0]
		if *p.Choice != c.want || p.Answer != c.options[c.want] || p.Output != c.output || p.Question != "Which?" {
			t.Errorf("%q among %q: got %+v, want option %d", c.output, c.options, p, c.want)
		}
	}
}

func TestWrittenAnswerWithoutOptions(t *testing.T) {
	for output, want := range map[string]string{"$answer$ = owls": "owls", "$answer$ = noanswer": "", "owls": ""} {
		p := askAsPaper(t, setOf("", reading("Owls.")), saying(output), writer("macaw"))[0]
		if p.Answer != want || p.NoAnswer != (want == "") {
			t.Errorf("%q: got %+v, want the answer %q", output, p, want)
		}
	}
}

func TestClozeForms(t *testing.T) {
	for _, c := range []struct{ benchmark, question, option, stem, ending string }{
		{"anli", "What happened?", "It rained.", "Kim left.", "It rained. Kim got wet."},
		{"commonsenseqa", "Where is a kettle?", "Kitchen", "Q: Where is a kettle?", "A: kitchen"},
		{"piqa", "To open a jar", "Étirez le bras", "To open a jar", "étirez le bras"},
		{"winogrande", "The cup broke as the _ was hard", "floor", "The cup broke as the", "floor was hard."},
		{"socialiqa", "What will Kim want to do next?", "to Rest", "Kim ran. As a result, Kim wanted to", "rest."},
		{"socialiqa", "How would you describe Kim?", "Fit.", "Kim ran. Kim is seen as", "fit."},
		{"socialiqa", "Where is Kim?", "to the east", "Kim ran. Where is Kimis", "to the east."},
	} {
		it := choice(c.question, 0, c.option, "other")
		it.Record.Context = "Kim ran"
		it.Record.Extra = map[string]json.RawMessage{"obs1": []byte(`"Kim left."`), "obs2": []byte(`"Kim got wet."`)}
		model := choosingFirst()
		p := askAsPaper(t, setOf(c.benchmark, it), model, masked)[0]
		asked := model.asked[0]
		equal(t, []string{asked.Context, asked.Question, asked.Options[0], p.Question, p.Answer}, []string{"", c.stem, c.ending, c.question, c.option})
	}
}

func TestPaperLeavesABadItemToFail(t *testing.T) {
	p := askAsPaper(t, setOf("piqa", choice("How?", 0, "so", "")), choosingFirst(), masked)[0]
	equal(t, p.Error, "options[1]: is blank")
}

func TestTrainedHeadsAreAskedAsUsual(t *testing.T) {
	for _, kind := range []lory.Kind{lory.SpanReader, lory.MultipleChoice, lory.Classifier} {
		for benchmark, scoring := range map[string]string{"squad": "the set's official scoring", "": "Lory's usual scoring"} {
			task, model := newTask(t, setOf(benchmark, reading("Owls.", "owls")), eval.Options{}), &fake{}
			paper, err := task.Paper(model, lory.Info{Kind: kind})
			if err != nil {
				t.Fatal(err)
			}
			notes(t, task.Score(ask(t, task, paper)), "own input layout; "+scoring)
			equal(t, model.asked, requests(t, task))
		}
	}
}

func TestNoPaper(t *testing.T) {
	set := setOf("arc", choice("When?", 0, "noon", "night"))
	_, err := newTask(t, set, eval.Options{}).Paper(nil, writer("flan"))
	fails(t, err, "no paper protocol for m")
	_, err = newTask(t, set, eval.Options{}).Paper(nil, masked)
	fails(t, err, "covers only aNLI")
	_, err = newTask(t, set, angle(t, "A-Q")).Paper(nil, writer("macaw"))
	fails(t, err, "asks only for answers")
}
