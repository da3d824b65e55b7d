package eval_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/internal/eval"
	"github.com/lory-qa/lory/qa"
)

type metrics = map[string]float64

func TestChoicesAreScoredByIndex(t *testing.T) {
	set := setOf("",
		choice("A?", 1, "x", "y"), choice("B?", 1, "same", "same"), choice("C?", 0, "p", "q"),
		choice("D?", 1, "r", "s"), choice("E?", 0, "t", "u"))
	set.Items[0].Category, set.Items[1].Category = "easy", "easy"
	task := newTask(t, set, eval.Options{})
	report := task.Score(read(t, task, `{"id":1,"choice":1,"confidence":0.9}
		{"id":2,"choice":0,"answer":"same","confidence":0.5}
		{"id":3,"error":"line 3: too long"}
		{"id":4,"choice":1,"confidence":0.7}`))

	equal(t, report.Metrics, metrics{"accuracy": 40})
	equal(t, report.Intervals["accuracy"], [2]float64{11.7621, 76.9276})
	equal(t, []int{report.Count, report.Failed, report.Missing}, []int{5, 1, 1})
	equal(t, report.Baseline, &eval.Baseline{Choice: new(1), Metrics: metrics{"accuracy": 60}})
	equal(t, report.CalibrationError, new(30.0)) // (0.1 + 0.5 + 0.3) / 3
	equal(t, report.Categories["easy"].Metrics, metrics{"accuracy": 50})
	equal(t, report.Categories["(none)"].Metrics, metrics{"accuracy": 33.3333})
	equal(t, report.Confusion, nil)
	notes(t, report, `Failed, and counted as wrong: 1 of 5 items. The first is "3": too long`)
	notes(t, report, `Missing, and counted as wrong: 1 of 5 items. The first is "5"`)
}

func TestLabels(t *testing.T) {
	bad, good := labelled(0, "bad", "good"), labelled(1, "bad", "good")
	task := newTask(t, setOf("", bad, bad, bad, good), eval.Options{})
	report := task.Score(read(t, task, `{"1":"bad","2":"good","3":"so-so","4":"good"}`))

	equal(t, report.Metrics, metrics{"accuracy": 50, "macro_f1": 58.3333}) // (2/4 + 2/3) / 2
	equal(t, report.Confusion.Counts, [][]int{{1, 1, 1}, {0, 1, 0}})
	equal(t, report.Baseline, &eval.Baseline{Choice: new(0), Answer: new("bad"), Metrics: metrics{"accuracy": 75, "macro_f1": 42.8571}})
	equal(t, report.CalibrationError, nil)
	equal(t, task.Score(read(t, task, `[{"id":1,"answer":"bad"},{"id":2,"answer":"bad","confidence":0.75}]`)).CalibrationError, new(25.0))
	notes(t, report, `Not one of the options, and counted as wrong: 1 of 4 items. The first is "3": "so-so"`)
}

func TestUnanswerable(t *testing.T) {
	task := newTask(t, setOf("squad2", reading("A.", "red kite", "a kite"), reading("B."), reading("C."), reading("D.")), eval.Options{})
	report := task.Score(read(t, task, `{"1":"kite string","2":"","3":"owls"}`))

	// The fourth is missing, which is not the same as finding no answer.
	equal(t, report.Metrics, metrics{"exact_match": 25, "f1": 41.6667})
	equal(t, report.Categories["answerable"].Metrics, metrics{"exact_match": 0, "f1": 66.6667})
	equal(t, report.Baseline, &eval.Baseline{Answer: new(""), Metrics: metrics{"exact_match": 75, "f1": 75}})
}

func TestEachBenchmarkHasItsRules(t *testing.T) {
	for benchmark, want := range map[string]metrics{
		"squad":       {"exact_match": 50, "f1": 50},
		"squad2":      {"exact_match": 0, "f1": 50},
		"narrativeqa": {"exact_match": 0, "f1": 50, "rouge_l": 25},
	} {
		task := newTask(t, setOf(benchmark, reading("A.", ".", "owls"), reading("B.", "red kite")), eval.Options{})
		equal(t, task.Score(read(t, task, `{"1":"","2":"kite, red"}`)).Metrics, want)
	}
}

func TestOtherAngles(t *testing.T) {
	explained := choice("When do owls hunt?", 1, "at noon", "at night", "never")
	explained.Record.Explanation = "Owls are nocturnal."
	set := setOf("", explained, choice("When do owls hunt?", 0, "at night", "always"))
	model := &fake{answer: func(r *qa.Record) error {
		r.Values = qa.Values{Question: "Owls hunt when?", Options: []string{"at night", "by noon"}, Answer: "at night", Explanation: "Owls are birds."}
		return nil
	}}
	score := func(text string) *eval.Report {
		task := newTask(t, set, angle(t, text))
		return task.Score(ask(t, task, model))
	}
	equal(t, score("A-Q").Metrics, metrics{"exact_match": 0, "f1": 85.7143, "rouge_l": 57.1429})
	equal(t, score("QA-M").Metrics, metrics{"f1": 12.5}) // half of one of two distractors, on one of two items

	report := score("QM-AE")
	equal(t, report.Metrics, metrics{"accuracy": 100, "explanation_exact_match": 0, "explanation_f1": 66.6667, "explanation_rouge_l": 66.6667})
	equal(t, report.Counts["explanation_f1"], 1)
	notes(t, report, "The explanation is not scored where the data has none: 1 of 2")
}

func TestNoKeys(t *testing.T) {
	task := newTask(t, setOf("", dataset.Item{Record: choice("A?", 0, "x", "y").Record}), eval.Options{})
	report := task.Score(ask(t, task, &fake{}))
	if task.HasKeys() || len(report.Metrics) > 0 || report.Baseline != nil {
		t.Errorf("got %+v, want no scores", report)
	}
}

// rightIf answers the items for which right holds with their key, and others wrongly.
func rightIf(right func(r *qa.Record) bool) *fake {
	return &fake{answer: func(r *qa.Record) error {
		if r.Answer = "wrong"; right(r) {
			r.Answer = r.Expected.Answer
		}
		return nil
	}}
}

func passages(count, questions int) *dataset.Set {
	var items []dataset.Item
	for i := range count {
		items = append(items, slices.Repeat([]dataset.Item{reading(fmt.Sprintf("%02d", i), "owls")}, questions)...)
	}
	return setOf("", items...)
}

func TestQuestionsOnOnePassageCountAsOne(t *testing.T) {
	task := newTask(t, passages(20, 10), eval.Options{})
	half, none := ask(t, task, rightIf(func(r *qa.Record) bool { return r.Context < "10" })), ask(t, task, &fake{})

	// For 10 of 20 the bound is 29.9, and for 100 of 200 it is 43.1.
	if low := task.Score(half).Intervals["f1"][0]; low < 27 || low > 29.9 {
		t.Errorf("the interval starts at %v", low)
	}
	d := task.Compare(none, half).Metrics["f1"]
	equal(t, []float64{d.Other, d.Lead, float64(float32(d.P))}, []float64{50, -50, 2.0 / 1024})
	if d.Interval[0] > -65 || d.Interval[1] < -35 || d.Interval[1] > 0 {
		t.Errorf("the difference lies in %v", d.Interval)
	}
}

func TestFewPassagesAreTakenAsGiven(t *testing.T) {
	task := newTask(t, passages(1, 10), eval.Options{})
	report := task.Score(ask(t, task, rightIf(func(*qa.Record) bool { return true })))
	equal(t, report.Intervals["f1"], [2]float64{72.2467, 100})
	notes(t, report, "fewer than 10 passages")
}
