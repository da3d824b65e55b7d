package answer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/qa"
)

// The models to use in place of one that cannot do what a record asks.
const (
	writers     = "a text-to-text model, such as google/flan-t5-base"
	spanReaders = "a span reader, such as deepset/roberta-base-squad2"
	choosers    = "a multiple-choice model; a masked language model, such as FacebookAI/roberta-large; or " + writers
	labellers   = "an NLI model, such as facebook/bart-large-mnli, or " + writers
)

// method returns the way in which the model's head answers rec. If there is
// none, the error says which kind of model can.
func (e *Encoder) method(rec qa.Record) (method, error) {
	if err := e.checkWritesNothing(rec); err != nil {
		return nil, err
	}
	d, head := newDraft(rec), e.model.Head
	c := d.choices()
	switch {
	case rec.Classify != nil && head == nn.LabelHead:
		return e.classify, e.checkUnread(d, qa.Explanation)
	case rec.Classify != nil:
		return nil, e.cannot("classify", "give labels", labellers)

	case len(c.texts) > 0 && d.knows(qa.Options) && len(rec.Candidates) > 0:
		return nil, e.cannot("candidates", "read options beside candidates", writers)
	case len(c.texts) > 0 && head == nn.MaskHead:
		return e.cloze, nil
	case len(c.texts) > 0 && (head == nn.ChoiceHead || len(e.model.Labels) == 1 && head == nn.LabelHead):
		return e.choose, nil
	case len(c.texts) > 0:
		return nil, e.cannot(c.field, "choose among answers", choosers)

	case d.knows(qa.Context) && head == nn.SpanHead:
		return e.readSpans, e.checkUnread(d, qa.Explanation)
	case d.knows(qa.Context):
		return nil, e.cannot("answer", "find an answer in a context", spanReaders+", or "+writers)
	case head == nn.SpanHead:
		return nil, e.cannot("context", "answer without a context", writers)
	}
	return nil, e.cannot("answer", "write an answer", writers)
}

// choices returns what the answer is to be chosen from, if anything.
func (d *draft) choices() choices {
	if len(d.Candidates) == 0 && d.knows(qa.Options) {
		return choices{"options", d.Options}
	}
	return choices{"candidates", d.Candidates}
}

func (e *Encoder) checkWritesNothing(rec qa.Record) error {
	want := rec.Angle().Want
	switch other := slices.IndexFunc(want, func(slot qa.Slot) bool { return slot != qa.Answer }); {
	case rec.Input != "":
		return e.cannot("input", "reply to raw text", writers)
	case other >= 0:
		return e.cannot("want", "write the "+string(want[other]), writers)
	case tunesSearch(rec.Generation):
		return e.cannot("generation", "generate text", writers)
	}
	return nil
}

// tunesSearch disregards the seed, which a whole batch may share.
func tunesSearch(g qa.Generation) bool { return g != qa.Generation{Seed: g.Seed} }

func (e *Encoder) checkUnread(d draft, slot qa.Slot) error {
	if d.knows(slot) {
		return errors.New(string(slot) + ": " + e.kind().name + " does not read it; put it in the context")
	}
	return nil
}

func (e *Encoder) cannot(field, task, instead string) error {
	kind := e.kind()
	return fmt.Errorf("%s: %s cannot %s, only %s; use %s", field, kind.name, task, kind.task, instead)
}

// A modelKind is what a user calls a model, and the one thing that it does.
type modelKind struct{ name, task string }

func (e *Encoder) kind() modelKind {
	return map[nn.Head]modelKind{
		nn.SpanHead:   {"a span reader", "find an answer in a context"},
		nn.ChoiceHead: {"a multiple-choice model", "choose among options"},
		nn.LabelHead:  {"a classifier", "classify a text"},
		nn.MaskHead:   {"a masked language model", "choose among options"},
	}[e.model.Head]
}
