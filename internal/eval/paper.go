package eval

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/lory-qa/lory"
	"github.com/lory-qa/lory/internal/benchmark"
	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/qa"
)

// A protocol is a paper's way to put an item to a model.
type protocol interface {
	// word returns what to ask in place of a request.
	word(request qa.Record) qa.Record
	// read completes result, which starts as the request with the reply's Result.
	read(result *qa.Record, reply qa.Record)
}

// Paper returns a model that answers the task's requests as the paper behind the
// model that info describes does, and notes how. It fails if there is no one way.
func (t *Task) Paper(model Model, info lory.Info) (Model, error) {
	if t.count(func(it item) bool { return !slices.Equal(it.angle.Want, []qa.Slot{qa.Answer}) }) > 0 {
		return nil, errors.New("the paper protocol asks only for answers")
	}
	switch dialect := prompt.Dialect(info.Dialect); {
	case info.Kind == lory.MaskedLanguage:
		form := clozeForm(t.set.Benchmark)
		if form == nil || t.count(item.chooses) < len(t.items) {
			return nil, errors.New("the paper protocol of masked language models covers only aNLI, CommonsenseQA, PIQA, SocialIQA and WinoGrande, with their options")
		}
		t.notePaper("the texts of Ma et al. (2021), ranked by their mean log-probability")
		return t.following(form, model), nil
	case info.Kind != lory.TextToText: // a trained head has only one way to be asked
		t.notePaper("the checkpoint's own input layout")
		return model, nil
	case dialect == prompt.MACAW || dialect == prompt.UnifiedQA:
		t.notePaper("the model's own prompt, with a written answer matched to any options")
		return t.following(generation{dialect: dialect, hideOptions: t.set.Benchmark == benchmark.BoolQ}, model), nil
	}
	return nil, fmt.Errorf("there is no paper protocol for %s: Flan-T5's paper scores other sets than these, "+
		"and T5's scores a copy fine-tuned on each; --precision exact is the nearest", info.Name)
}

func (t *Task) notePaper(asking string) {
	scoring := "the set's official scoring"
	if slices.Contains([]string{"", benchmark.NarrativeQA, benchmark.Challenge300}, t.set.Benchmark) {
		scoring = "Lory's usual scoring, as it has no official one for this set"
	}
	t.notef("Paper protocol: exact precision; %s; %s.", asking, scoring)
}

func (t *Task) following(p protocol, model Model) Model {
	m := paperModel{model, p, make(map[string]qa.Record, len(t.items))}
	for _, it := range t.items {
		m.requests[it.request.ID], _ = it.request.Prepare() // any fault shows in the reply
	}
	return m
}

type paperModel struct {
	model    Model
	protocol protocol
	requests map[string]qa.Record // by id, as a result carries them
}

func (m paperModel) AskAll(ctx context.Context, records iter.Seq[qa.Record]) iter.Seq2[qa.Record, error] {
	worded := func(yield func(qa.Record) bool) {
		for request := range records {
			if _, err := request.Prepare(); err == nil { // or else the model is left to refuse it
				request = m.protocol.word(request)
			}
			if !yield(request) {
				return
			}
		}
	}
	return func(yield func(qa.Record, error) bool) {
		for reply, err := range m.model.AskAll(ctx, worded) {
			result := m.requests[reply.ID]
			if result.Result = reply.Result; err == nil {
				m.protocol.read(&result, reply)
			}
			if !yield(result, err) {
				return
			}
		}
	}
}
