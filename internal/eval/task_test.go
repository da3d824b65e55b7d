package eval_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/internal/eval"
	"github.com/lory-qa/lory/qa"
)

func sampled(t *testing.T, set *dataset.Set, limit int, seed uint64) []string {
	t.Helper()
	var ids []string
	for _, request := range requests(t, newTask(t, set, eval.Options{Limit: limit, Seed: seed})) {
		ids = append(ids, request.ID)
	}
	return ids
}

func TestSampleIsNestedAndIgnoresOrder(t *testing.T) {
	set := setOf("", slices.Repeat([]dataset.Item{reading("Owls.", "owls")}, 30)...)
	reversed := &dataset.Set{Items: slices.Clone(set.Items)}
	slices.Reverse(reversed.Items)
	rapid.Check(t, func(r *rapid.T) {
		limit, seed := rapid.IntRange(1, 35).Draw(r, "limit"), rapid.Uint64().Draw(r, "seed")
		small, large, backward := sampled(t, set, limit, seed), sampled(t, set, limit+1, seed), sampled(t, reversed, limit, seed)
		slices.Reverse(backward)
		shared := slices.DeleteFunc(large, func(id string) bool { return !slices.Contains(small, id) })
		if len(small) != min(limit, 30) || !slices.Equal(small, shared) || !slices.Equal(small, backward) {
			r.Fatalf("drew %v; of those a larger sample has %v, and the reversed set gives %v", small, shared, backward)
		}
	})
	if slices.Equal(sampled(t, set, 5, 0), sampled(t, set, 5, 1)) {
		t.Error("two seeds draw the same sample")
	}
}

func TestModelSeesOnlyTheGivenSlots(t *testing.T) {
	it := choice("When?", 1, "noon", "night")
	it.Record.Explanation = "They are nocturnal."
	for _, c := range []struct {
		options eval.Options
		want    qa.Values
		note    string
	}{
		{eval.Options{}, qa.Values{Question: "When?", Options: it.Record.Options}, "hides the data's explanations"},
		{angle(t, "Q-A"), qa.Values{Question: "When?"}, "stand-in for ARC-DA"},
		{angle(t, "AE-Q"), qa.Values{Answer: "night", Explanation: it.Record.Explanation}, ""},
	} {
		task := newTask(t, setOf("arc", it), c.options)
		equal(t, requests(t, task)[0].Values, c.want)
		notes(t, task.Score(ask(t, task, &fake{})), c.note)
	}
}

func TestMustAnswerOnlyWhereEveryItemHasOne(t *testing.T) {
	answerable, unanswerable := reading("Owls.", "owls"), reading("Bats.")
	hidden := dataset.Item{Record: unanswerable.Record}
	mustAnswer := func(items ...dataset.Item) bool {
		return requests(t, newTask(t, setOf("", items...), eval.Options{Limit: 1}))[0].MustAnswer
	}
	got := []bool{mustAnswer(answerable, answerable), mustAnswer(answerable, unanswerable), mustAnswer(unanswerable, answerable), mustAnswer(hidden)}
	equal(t, got, []bool{true, false, false, false})
}

func TestItemsWithoutAGivenSlot(t *testing.T) {
	set := setOf("", reading("Owls.", "owls"), reading("Bats."))
	task := newTask(t, set, angle(t, "AC-Q"))
	equal(t, task.Len(), 1)
	notes(t, task.Score(ask(t, task, &fake{})), "no answer to give: 1 of 2")

	_, err := eval.NewTask(set, angle(t, "QM-A"))
	fails(t, err, "gives the options, which no item has")
}

func TestRenamedLabels(t *testing.T) {
	set := setOf("", labelled(0, "1", "2", "3"), labelled(1, "1", "2", "3"), labelled(2, "1", "2", "3"))
	task := newTask(t, set, eval.Options{Labels: map[string]string{"1": "bad", "2": "bad", "3": "good"}})
	equal(t, task.Score(read(t, task, `{"1":"bad","2":"good","3":"good"}`)).Confusion,
		&eval.Confusion{Labels: []string{"bad", "good"}, Counts: [][]int{{1, 1, 0}, {0, 1, 0}}})

	task = newTask(t, set, eval.Options{})
	notes(t, task.Score(read(t, task, `{"1":1}`)), "labels are not words")

	_, err := eval.NewTask(set, eval.Options{Labels: map[string]string{"0": "bad"}})
	fails(t, err, `the data's labels are ["1" "2" "3"]`)
	_, err = eval.NewTask(setOf("", reading("Owls.", "owls")), eval.Options{Labels: map[string]string{"0": "bad"}})
	fails(t, err, "do not share one list")
}

func TestCheck(t *testing.T) {
	task := newTask(t, setOf("", reading("A."), reading("B."), reading("C.")), eval.Options{})
	refusing := func(contexts ...string) *fake {
		return &fake{answer: func(r *qa.Record) error {
			if slices.Contains(contexts, r.Context) {
				return errors.New("cannot read " + r.Context)
			}
			return nil
		}}
	}
	fails(t, task.Check(t.Context(), refusing("A.", "B.", "C."), nil), `none of the items: item "1": cannot read A.`)

	model := refusing("A.")
	if err := task.Check(t.Context(), model, nil); err != nil || len(model.asked) != 2 {
		t.Errorf("got %v after %d records, want success after 2", err, len(model.asked))
	}
}

func TestLabelsAgainstAModelsOwn(t *testing.T) {
	task := newTask(t, setOf("", labelled(0, "bad", "good")), eval.Options{})
	refusing := &fake{answer: func(*qa.Record) error { return errors.New("no such label") }}
	fails(t, task.Check(t.Context(), refusing, []string{"neg", "pos"}), `labels are ["bad" "good"], and the model's ["neg" "pos"]`)

	if err := task.Check(t.Context(), &fake{}, []string{"BAD", "neutral", "GOOD"}); err != nil {
		t.Fatal(err)
	}
	notes(t, task.Score(ask(t, task, &fake{})), `with its others too: ["neutral"]`)
}

func TestAskStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	task := newTask(t, setOf("", reading("A."), reading("B.")), eval.Options{})
	if _, err := task.Ask(ctx, &fake{}, func(int) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestExposure(t *testing.T) {
	const unknown, split, items = "unknown", "split", "items"
	for _, c := range []struct{ model, benchmark, data, want string }{
		{"google/flan-t5-base", "arc", "arc-easy", split},
		{"google/flan-t5-base", "arc", "data/ARC-Easy-Train.jsonl", items},
		{"google/flan-t5-base", "arc", "train/ARC-Easy-Dev.jsonl", split},
		{"models/Flan-T5-large/", "commonsenseqa", "dev_rand_split.jsonl", items},
		{"google/flan-t5-base", "commonsenseqa", "commonsenseqa:test", split},
		{"google/flan-t5-base", "challenge300", "probes.jsonl", unknown},
		{"google/flan-t5-base", "", "reviews.csv", unknown},
		{"allenai/unifiedqa-t5-base", "piqa", "piqa", unknown},
		{"allenai/unifiedqa-v2-t5-base-1251000", "piqa", "piqa:train", items},
		{"allenai/macaw-large", "race", "race", split},
		{"google-t5/t5-small", "boolq", "boolq", split},
		{"google/t5-v1_1-small", "boolq", "boolq", unknown},
		{"deepset/roberta-base-squad2", "xquad", "xquad", split},
		{"google/flan-t5-base", "race", "RACE/train/high/1.txt", items},
		{"google/flan-t5-base", "piqa", "plain_text/train/0000.parquet", items},
		{"google/flan-t5-base", "piqa", "train/sets/piqa.jsonl", split},
		{"google/flan-t5-base", "", "race/survey.csv", unknown},
		{"google/flan-t5-base", "", "anli/dev.csv", unknown},
		{"hub/models--google-t5--t5-small/snapshots/df1b/", "boolq", "boolq", split},
		{"someone/roberta-large-finetuned-race", "race", "race", split},
		{"squad/roberta-base", "squad", "squad", unknown},
		{"distilbert/distilbert-base-uncased-finetuned-sst-2-english", "", "sst2/validation.parquet", split},
	} {
		got := unknown
		task := newTask(t, setOf(c.benchmark, labelled(0, "bad", "good")), eval.Options{})
		if exposure := task.Exposure(c.model, c.data); exposure != nil {
			got = map[bool]string{false: split, true: items}[exposure.TheseItems]
		}
		if got != c.want {
			t.Errorf("%s on %s: got %s, want %s", c.model, c.data, got, c.want)
		}
	}
}
