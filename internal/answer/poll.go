package answer

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/qa"
)

// classify labels a text by putting the labels to the model as questions.
func (g *Generator) classify(ctx context.Context, d *draft) error {
	switch {
	case len(d.labels()) == 0:
		return errors.New("options: a text-to-text model has no labels of its own; give some")
	case tunesSearch(d.Generation):
		return errors.New("generation: has no effect on classifying, which generates nothing")
	case d.judgesAlone():
		return g.askEachLabel(ctx, d)
	}
	return g.askWhichLabel(ctx, d)
}

// askWhichLabel offers the labels as the options of one question.
func (g *Generator) askWhichLabel(ctx context.Context, d *draft) error {
	question, options := prompt.WhichLabel, d.sentences("{}")
	if d.knows(qa.Question) {
		question = d.Question
	}
	in, err := g.encodePoll(*d, question, options)
	if err != nil {
		return err
	}
	d.warn(in.warnings...)
	replies, err := g.encodeReplies(d, choices{"options", d.labels()}, mapped(options, in.Reply), g.model.Tokenizer.Encode)
	if err != nil {
		return err
	}
	readings, err := g.readEach(ctx, in, in.windows, g.scoring(replies))
	if err != nil {
		return err
	}
	d.labelOnce(ruleSum, d.labels(), in.windows, mapped(readings, func(r reading) []float64 { return logProbs(r.sequences) }))
	return nil
}

// askEachLabel asks of each label whether it applies.
func (g *Generator) askEachLabel(ctx context.Context, d *draft) error {
	labels, worded := d.labels(), d.sentences("{}")
	d.encode(g.model.Tokenizer, qa.Question, qa.Explanation, qa.Context)                             // for its warnings, which name the record's fields
	d.encodeChoices(g.model.Tokenizer, choices{"options", labels}, worded, g.model.Tokenizer.Encode) // likewise

	yesNo := []string{"yes", "no"}
	table, err := inParallel(ctx, worded, func(ctx context.Context, label string) ([]float64, error) {
		in, err := g.encodePoll(*d, d.yesOrNo(label), yesNo)
		if err != nil {
			return nil, err
		}
		if err := checkPairs("options", len(labels), len(in.windows)); err != nil {
			return nil, err
		}
		replies, err := g.encodeReplies(new(draft), choices{"options", yesNo}, mapped(yesNo, in.Reply), g.model.Tokenizer.Encode)
		if err != nil {
			return nil, err
		}
		readings, err := g.readEach(ctx, in, in.windows, g.scoring(replies))
		if err != nil {
			return nil, err
		}
		return mapped(readings, func(r reading) float64 { return against(r.sequences[0].LogProb(), r.sequences[1].LogProb()) }), nil
	})
	if err != nil {
		return err
	}
	d.labelEach(ruleYesNo, labels, table)
	return nil
}

// yesOrNo returns the question whether a label, in its template if it has one, applies.
func (d *draft) yesOrNo(label string) string {
	switch {
	case d.knows(qa.Question):
		return prompt.IsAnswer(strings.TrimSpace(d.Question), label)
	case d.Classify.Template != "":
		return prompt.Concludes(label)
	}
	return prompt.IsAbout(label)
}

// encodePoll plans a multiple-choice question about d's text.
func (g *Generator) encodePoll(d draft, question string, options []string) (*input, error) {
	d.Question, d.Options = question, options
	given := slices.DeleteFunc(qa.Slots(), func(slot qa.Slot) bool { return slot != qa.Question && !d.knows(slot) })
	return g.encode(g.model.Dialect.Prompt(d.Values, qa.Angle{Given: given, Want: []qa.Slot{qa.Answer}}))
}
