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
// model that info describes does. It fails if no such paper is known.
func (t *Task) Paper(model Model, info lory.Info) (Model, error) {
	if t.count(func(it item) bool { return !slices.Equal(it.angle.Want, []qa.Slot{qa.Answer}) }) > 0 {
		return nil, errors.New("the paper protocol asks only for answers")
	}
	m := paperModel{model: model, requests: make(map[string]qa.Record, len(t.items))}
	switch dialect := prompt.Dialect(info.Dialect); {
	case info.Kind == lory.TextToText && (dialect == prompt.MACAW || dialect == prompt.UnifiedQA):
		m.protocol = generation{dialect: dialect, hideOptions: t.set.Benchmark == benchmark.BoolQ}
	case info.Kind == lory.MaskedLanguage:
		form := clozeForm(t.set.Benchmark)
		if form == nil || t.count(item.chooses) < len(t.items) {
			return nil, errors.New("the paper protocol of masked language models covers only aNLI, CommonsenseQA, PIQA, SocialIQA and WinoGrande, with their options")
		}
		m.protocol = form
	default:
		return nil, fmt.Errorf("there is no paper protocol for %s, only for MACAW, UnifiedQA and masked language models; "+
			"exact precision with the default protocol is the nearest", info.Name)
	}
	for _, it := range t.items {
		m.requests[it.request.ID], _ = it.request.Prepare() // any fault shows in the reply
	}
	return m, nil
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
