package qa_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lory-qa/lory/qa"
)

func TestAngle(t *testing.T) {
	all := qa.Values{Question: "q", Options: []string{"x", "y"}, Answer: "x", Context: "c", Explanation: "e"}
	for want, record := range map[string]qa.Record{
		"QMEC->A": {Values: all},
		"MAC->EQ": {Values: all, Want: []qa.Slot{qa.Explanation, qa.Question}},
		"CQ->A":   {Values: all, Given: []qa.Slot{qa.Context, qa.Question}},
		"Q->A":    {Values: qa.Values{Question: "q", Context: " \n"}},
		"->":      {Input: "raw"},
	} {
		if got := record.Angle().String(); got != want {
			t.Errorf("angle is %s, want %s", got, want)
		}
	}
}

func TestParseAngle(t *testing.T) {
	for _, text := range []string{"QM->AE", "qm-ae", "QM → AE"} {
		if angle, err := qa.ParseAngle(text); err != nil || angle.String() != "QM->AE" {
			t.Errorf("ParseAngle(%q) = %v, %v", text, angle, err)
		}
	}
	for _, text := range []string{"", "QA", "Q->", "->A", "QZ->A", "Q->A->E"} {
		if angle, err := qa.ParseAngle(text); err == nil {
			t.Errorf("ParseAngle(%q) = %v, want an error", text, angle)
		}
	}
}

func TestPrepareHidesWantedSlots(t *testing.T) {
	request := func() qa.Record {
		return qa.Record{
			Values:   qa.Values{Question: "q", Options: []string{"x", "y"}, Answer: "the model's"},
			Want:     []qa.Slot{"MCOptions", qa.Answer},
			Expected: qa.Values{Answer: "the key"},
			Result:   qa.Result{Choice: new(1), Error: "stale"},
		}
	}
	original := request()
	got, err := original.Prepare()
	if err != nil {
		t.Fatal(err)
	}
	want := qa.Record{
		Values:   qa.Values{Question: "q"},
		Want:     []qa.Slot{qa.Options, qa.Answer},
		Expected: qa.Values{Options: []string{"x", "y"}, Answer: "the key"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if again, err := got.Prepare(); err != nil || !cmp.Equal(again, got) {
		t.Errorf("preparing twice gives %+v, %v", again, err)
	}
	got.Want[0], got.Expected.Options[0] = "changed", "changed"
	if diff := cmp.Diff(request(), original); diff != "" {
		t.Errorf("the caller's record changed:\n%s", diff)
	}
}

func TestPrepareAcceptsMacawsAngles(t *testing.T) {
	all := qa.Values{Question: "q", Options: []string{"x", "y"}, Answer: "x", Context: "c", Explanation: "e"}
	for text := range strings.FieldsSeq("Q-A QMC-AE AC-QM QAC-M MAC-Q AE-Q QA-E M-QA C-QA E-QA A-Q") {
		angle, err := qa.ParseAngle(text)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := (qa.Record{Values: all, Given: angle.Given, Want: angle.Want}).Prepare(); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestPrepareNamesTheField(t *testing.T) {
	var tooMany []string
	for i := range qa.MaxOptions + 1 {
		tooMany = append(tooMany, strconv.Itoa(i))
	}
	for want, spoil := range map[string]func(*qa.Record){
		"question: is empty":                     func(r *qa.Record) { r.Question = " \t" },
		"question: is not given":                 func(r *qa.Record) { r.Question, r.Context = "", "c" },
		"context: is empty":                      func(r *qa.Record) { r.Want = []qa.Slot{qa.Question} },
		"context: invalid UTF-8 at byte 3":       func(r *qa.Record) { r.Context = "\uFFFD\xff" },
		"context: 8388609 bytes is over":         func(r *qa.Record) { r.Context = strings.Repeat("a", qa.MaxTextBytes+1) },
		"options[1]: is blank":                   func(r *qa.Record) { r.Options = []string{"x", " "} },
		"options: one leaves no choice":          func(r *qa.Record) { r.Options = []string{"x, y"} },
		"candidates: 1001 is over":               func(r *qa.Record) { r.Candidates = tooMany },
		`want: unknown slot "A"`:                 func(r *qa.Record) { r.Want = []qa.Slot{"A"} },
		"want: answer is listed twice":           func(r *qa.Record) { r.Want = []qa.Slot{"answer", "Answer"} },
		"given: answer is also wanted":           func(r *qa.Record) { r.Given = []qa.Slot{qa.Answer} },
		"context: is listed as given":            func(r *qa.Record) { r.Given = []qa.Slot{qa.Question, qa.Context} },
		"input: goes to the model":               func(r *qa.Record) { r.Input = "raw" },
		"input: is blank":                        func(r *qa.Record) { *r = qa.Record{Input: " "} },
		"top: 101 is not":                        func(r *qa.Record) { r.Top = qa.MaxTop + 1 },
		"top: has no effect on a choice":         func(r *qa.Record) { r.Top, r.Options = 2, []string{"x", "y"} },
		"must_answer: has no effect":             func(r *qa.Record) { r.MustAnswer, r.Want = true, []qa.Slot{qa.Explanation} },
		"generation.max_length: 1 is not":        func(r *qa.Record) { r.Generation.MaxLength = 1 },
		"generation.min_length: 200 is above":    func(r *qa.Record) { r.Generation.MinLength = 200 },
		"generation.num_beams: 65 is not":        func(r *qa.Record) { r.Generation.NumBeams = qa.MaxBeams + 1 },
		"generation.num_return_sequences: 2 nee": func(r *qa.Record) { r.Generation.NumReturnSequences = 2 },
		"generation.top_p: NaN is not":           func(r *qa.Record) { r.Generation.TopP = math.NaN() },
		"generation.temperature: has no effect":  func(r *qa.Record) { r.Generation.Temperature = 0.7 },
	} {
		record := qa.Record{Values: qa.Values{Question: "q"}}
		spoil(&record)
		if _, err := record.Prepare(); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("error is %v, want %s...", err, want)
		}
	}
}

func TestPrepareChecksAClassification(t *testing.T) {
	request := func() qa.Record { return qa.Record{Values: qa.Values{Context: "c"}, Classify: new(qa.Classification)} }
	for _, labels := range [][]string{nil, {"x"}, {"x, y", "z"}} {
		record := request()
		record.Options = labels
		if got, err := record.Prepare(); err != nil || got.Classify == record.Classify {
			t.Errorf("labels %q: error is %v, and the classification must be a copy", labels, err)
		}
	}
	for want, spoil := range map[string]func(*qa.Record){
		"context: is empty":                     func(r *qa.Record) { r.Context, r.Question = "", "q" },
		"want: classifying":                     func(r *qa.Record) { r.Want = []qa.Slot{qa.Question} },
		"classify: cannot be combined":          func(r *qa.Record) { r.Input = "raw" },
		`classify.template: "It is." has no {}`: func(r *qa.Record) { r.Classify.Template = "It is." },
		`classify.template: "{} {}" has more`:   func(r *qa.Record) { r.Classify.Template = "{} {}" },
		"classify.template: invalid UTF-8":      func(r *qa.Record) { r.Classify.Template = "{}\xff" },
		"classify.template: 4098 bytes":         func(r *qa.Record) { r.Classify.Template = "{}" + strings.Repeat("a", qa.MaxTemplateBytes) },
		"classify.min_confidence: 80 is not":    func(r *qa.Record) { r.Classify.MinConfidence = new(80.0) },
		"must_answer: contradicts":              func(r *qa.Record) { r.MustAnswer, r.Classify.MinConfidence = true, new(0.5) },
	} {
		record := request()
		spoil(&record)
		if _, err := record.Prepare(); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("error is %v, want %s...", err, want)
		}
	}
}

func TestWithDefaults(t *testing.T) {
	want := qa.Generation{
		MinLength: 1, MaxLength: 128, NumBeams: 1, NumReturnSequences: 1,
		TopK: new(50), TopP: 1, Temperature: 1, LengthPenalty: new(1.0), RepetitionPenalty: 1,
	}
	if diff := cmp.Diff(want, qa.Generation{}.WithDefaults()); diff != "" {
		t.Error(diff)
	}
	want.TopK, want.LengthPenalty = new(0), new(0.0)
	if diff := cmp.Diff(want, want.WithDefaults()); diff != "" {
		t.Errorf("zeros that were set:\n%s", diff)
	}
}
