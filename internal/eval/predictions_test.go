package eval_test

import (
	"strings"
	"testing"

	"github.com/lory-qa/lory/internal/eval"
	"github.com/lory-qa/lory/qa"
)

func quiz(t *testing.T) *eval.Task {
	t.Helper()
	return newTask(t, setOf("", choice("When?", 1, "at noon", "at night"), choice("How many?", 0, "4", "0"), choice("Who?", 1, "bats", "owls")), eval.Options{})
}

func TestPredictionsInEveryForm(t *testing.T) {
	task := quiz(t)
	for name, file := range map[string]string{
		"object.json":   `{"3":"bats", "1":"at night", "2":4, "other":"x"}`,
		"indented.json": "\ufeff{\r\n  \"1\": \"At\u00a0Night \",\r\n  \"2\": \"4\",\r\n  \"3\": null\r\n}\r\n",
		"letters.json":  `{"1":"B","2":"A","3":"A"}`,
		"list.json":     `[{"id":1,"choice":1},{"id":"2","choice":0},{"id":3,"no_answer":true}]`,
		"records.jsonl": `{"id":"1","question":"when","answer":"at night"}` + "\n" + `{"id":"2","answer":"4","choice":null}` + "\n" + `{"id":"3","answer":""}`,
		"answers.csv":   "ID;Answer\n1;at night\n2;4\n3;bats\n",
		"keyed.csv":     "id,answer,Predicted answer\n1,at night,at night\n2,4,4\n3,owls,bats\n",
		"hub.json":      `[{"id":1,"prediction_text":"at night"},{"id":2,"prediction_text":"4"},{"id":3,"prediction_text":""}]`,
		"ordered.csv":   "question,answer\nWhen?,at night\nHow many?,4\nWho?,bats\n",
		"candidates":    `[{"id":1,"candidates":["at night"],"choice":0,"answer":"at night"},{"id":2,"choice":0},{"id":3,"choice":0}]`,
		"choices.tsv":   "id\tchoice\tconfidence\n1\t1\t0.5\n2\t0\t1\n3\t0\t0.25\n",
	} {
		predictions, err := task.Read(name, strings.NewReader(file))
		if err != nil {
			t.Error(err)
		} else if report := task.Score(predictions); report.Metrics["accuracy"] != 66.6667 || report.Missing > 0 {
			t.Errorf("%s: got %v with %d missing, want two of three right", name, report.Metrics, report.Missing)
		}
	}
}

func TestClassifiedTextsGoByTheirLabel(t *testing.T) {
	bad, good := labelled(0, "bad", "good"), labelled(1, "bad", "good")
	task := newTask(t, setOf("", bad, good, good), eval.Options{})
	report := task.Score(read(t, task, `{"context":"A text.","classify":{},"scoring":"sum","options":["good","bad"],"choice":1,"answer":"bad"}
		{"context":"A text.","classify":{},"scoring":"softmax","choice":0,"answer":"GOOD"}
		{"context":"A text.","classify":{},"scoring":"softmax","choice":1,"answer":"neutral"}`))
	equal(t, report.Confusion.Counts, [][]int{{1, 0, 0}, {0, 1, 1}})
}

func TestTheFileSettlesLetterOrText(t *testing.T) {
	task := newTask(t, setOf("", choice("Carbon?", 0, "C", "Ca", "Co"), choice("Who?", 1, "bats", "owls")), eval.Options{})
	equal(t, task.Score(read(t, task, `{"1":"C","2":"owls"}`)).Metrics["accuracy"], 100)
	equal(t, task.Score(read(t, task, `{"1":"C","2":"B"}`)).Metrics["accuracy"], 50)
}

func TestAChoiceAmongCandidatesIsNoOption(t *testing.T) {
	it := choice("When?", 1, "noon", "night")
	it.Record.Candidates = []string{"night", "dusk"}
	task := newTask(t, setOf("", it), eval.Options{})
	first := &fake{answer: func(r *qa.Record) error {
		r.Choice, r.Answer = new(0), r.Candidates[0]
		return nil
	}}
	equal(t, task.Score(ask(t, task, first)).Metrics["accuracy"], 100)
}

func TestOnlyAStatedNoAnswerIsOne(t *testing.T) {
	task := newTask(t, setOf("", reading("A."), reading("B."), reading("C."), reading("D.")), eval.Options{})
	report := task.Score(read(t, task, `[{"id":1,"answer":""},{"id":2,"answer":"owls","no_answer":true},{"id":3},{"id":4,"answer":"x"}]`))
	equal(t, []float64{report.Metrics["f1"], float64(report.Missing)}, []float64{50, 1})
}

func TestNotesOnAFile(t *testing.T) {
	task := quiz(t)
	report := task.Score(read(t, task, `{"id":"9","choice":0}
		{"id":"1","question":"When?","options":["at noon","at night"],"explanation":"It is dark.","choice":1,"scoring":"sum"}`))
	notes(t, report, `Passed over in run, as the data has no such id: 1 of 2 predictions. The first is "9"`)
	notes(t, report, `asked item "1" as QME->A, not QM->A`)
}

func TestPredictionsRefused(t *testing.T) {
	for file, want := range map[string]string{
		``:                       "run: there are no predictions",
		`{"q1":"at night"}`:      `no id is an item's: the predictions have such as "q1", and the data such as "1"`,
		`{"1":"x","1":"y"}`:      `id "1" already has a prediction`,
		`{"1":["at night"]}`:     `id "1": answer: needs a text`,
		`{"1":1,"3":2}`:          `has the answer "1", which is not one of its options`,
		`{"id":1,"guess":"x"}`:   `id "1" has no "answer"`,
		`{"id":1,"error":"no"}`:  `no prediction can be scored: line 1: id "1" failed: no`,
		`{"id":1,"choice":2}`:    "has choice 2, but its 2 options count from 0",
		`{"id":1,"choice":"B"}`:  "choice: needs a whole number",
		"{\"id\":1}\n{\"id\":":   "line 2: invalid JSON",
		"{\"id\":1}\n{\"no\":2}": `line 2: a prediction needs an "id"`,

		`{"question":"When?","answer":"at night"}`:                       "go by their order, but there are 1 for the data's 3 items",
		`[{"question":"When?"},{"question":"Who?"},{"question":"Who?"}]`: `id "2" was made for other data`,
		`{"id":1,"choice":1,"question":"-When?"}`:                        "made for other data",
		`{"id":1,"choice":1,"answer":"At Noon"}`:                         `its choice 1, counted from 0, is "at night"`,
		`{"id":1,"choice":1,"answer":"A"}`:                               `its choice 1, counted from 0, is "at night"`,

		`{"id":1,"choice":1,"confidence":93}`:                    "93 is not between 0 and 1",
		`{"id":1,"choice":1,"answer":"at noon"}`:                 `its choice 1, counted from 0, is "at night"`,
		`{"id":1,"choice":1,"question":"Where?"}`:                `made for other data: it has the question "Where?"`,
		`{"id":1,"choice":1,"options":["at night","at noon"]}`:   "made for other data: it has the options",
		`{"id":1,"answer":"x","given":["question"]}`:             "was asked as Q->A, not QM->A",
		`{"id":1,"answer":"x","question":"When?","expected":{}}`: "was asked as Q->A, not QM->A",
	} {
		_, err := quiz(t).Read("run", strings.NewReader(file))
		fails(t, err, want)
	}
}
