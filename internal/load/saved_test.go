package load_test

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lory-qa/lory/internal/load"
	"github.com/lory-qa/lory/qa"
)

var (
	labelling = qa.Record{Values: qa.Values{Context: "Owls hunt at night."}, Classify: new(qa.Classification)}
	choosing  = qa.Record{Values: qa.Values{Question: "When do owls hunt?", Options: []string{"at noon", "at night"}}}
)

// answer saves the folder, and has its model answer a record.
func (f *folder) answer(t *testing.T, rec qa.Record) (qa.Record, error) {
	t.Helper()
	f.save()
	m := must(load.Open(t.Context(), f.dir, load.Options{}))
	defer m.Close()
	return m.Answerer.Answer(t.Context(), must(rec.Prepare()), nil)
}

func TestOtherWaysToSaveAModelGiveItsResults(t *testing.T) {
	keepOnly := func(kept, dropped string) func(*folder) {
		return func(f *folder) {
			f.tensors[kept] = f.tensors[dropped]
			delete(f.tensors, dropped)
		}
	}
	for model, edit := range map[string]func(*folder){
		"flan":              func(f *folder) { delete(f.config, "model_type") },
		"roberta-mask":      keepOnly("lm_head.decoder.weight", "roberta.embeddings.word_embeddings.weight"),
		"distilbert-mask":   keepOnly("vocab_projector.weight", "distilbert.embeddings.word_embeddings.weight"),
		"distilbert-choice": func(f *folder) { f.config["hidden_act"] = "tanh" },
	} {
		f := copyModel(t, model)
		want := must(f.answer(t, choosing))
		edit(f)
		if got := must(f.answer(t, choosing)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", model, got.Scores, want.Scores)
		}
	}
}

func TestOneSegmentServesBothTextsOfAPair(t *testing.T) {
	const name = "bert.embeddings.token_type_embeddings.weight"
	f := copyModel(t, "bert-choice")
	table := f.tensors[name]
	first := table.values[:table.Shape[1]]
	copy(table.values[len(first):], first)
	want := must(f.answer(t, choosing))

	f.config["type_vocab_size"], table.Shape[0], table.values = 1, 1, first
	f.tensors[name] = table
	if got := must(f.answer(t, choosing)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got.Scores, want.Scores)
	}
}

func TestEveryLabelGetsANameOfItsOwn(t *testing.T) {
	f := copyModel(t, "bert-labels")
	for want, names := range map[string]map[int]any{
		"1|2.5|10000000|true":             {0: 1, 1: 2.5, 2: 10_000_000, 3: true},
		"other|LABEL_1|LABEL_2|other (3)": {0: "other", 1: " ", 2: nil, 3: "other"},
	} {
		f.config["id2label"] = names
		var got []string
		for _, score := range must(f.answer(t, labelling)).Scores {
			got = append(got, score.Text)
		}
		if !slices.Equal(got, strings.Split(want, "|")) {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func TestARegressionRanksButGivesNoLabel(t *testing.T) {
	f := copyModel(t, "bert-choice")
	f.config["architectures"], f.config["problem_type"] = []string{"BertForSequenceClassification"}, "regression"
	f.config["id2label"] = map[int]string{0: "similarity"}
	if _, err := f.answer(t, choosing); err != nil {
		t.Error(err)
	}
	if _, err := f.answer(t, labelling); err == nil || !strings.Contains(err.Error(), "regression") {
		t.Errorf("got %v, want an error that says regression", err)
	}
}

func TestTheTokenizerMayShortenAnEncodersWindow(t *testing.T) {
	f := copyModel(t, "bert-choice")
	long := qa.Record{Values: qa.Values{Question: strings.Repeat("owls ", 200), Options: choosing.Options}}
	for length, want := range map[string]string{"64": "64", "64.0": "64", "512": "128", "null": "128", "1000000000000000019884624838656": "128"} {
		check(os.WriteFile(f.path("tokenizer_config.json"), []byte(`{"model_max_length":`+length+`}`), 0o600))
		if _, err := f.answer(t, long); err == nil || !strings.Contains(err.Error(), "window of "+want+",") {
			t.Errorf("with %s, got %v, want a window of %s", length, err, want)
		}
	}
}

func TestUnusedGenerationOptionsGetAWarning(t *testing.T) {
	f := copyModel(t, "flan")
	for want, records := range map[bool][]qa.Record{
		true:  {choosing, {Input: "When?", Candidates: choosing.Options}},
		false: {{Values: qa.Values{Question: "When?"}}, {Input: "When?"}},
	} {
		for _, rec := range records {
			rec.Generation.MaxLength = 5
			warnings := must(f.answer(t, rec)).Warnings
			if strings.Contains(strings.Join(warnings, ""), "generation: has no effect") != want {
				t.Errorf("%+v: the warnings are %q", rec, warnings)
			}
		}
	}
}
