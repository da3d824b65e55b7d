package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"

	"github.com/lory-qa/lory/qa"
)

type classifyCommand struct {
	Text *string `arg:"" optional:"" help:"The text, in quotes; - is all of standard input."`

	Label         []string `short:"l" sep:"none" placeholder:"TEXT" help:"A label to choose from; repeat for each (default: a trained model's own)."`
	MultiLabel    bool     `help:"Judge each label on its own, and give all that apply."`
	Template      string   `placeholder:"TEXT" help:"A sentence about the text, with {} for the label."`
	Question      string   `placeholder:"TEXT" help:"What to ask about the text, or the second text of a pair."`
	MinConfidence *float64 `placeholder:"P" help:"Give no label that is less probable than this."`
	JSON          bool     `help:"Print the whole record as a line of JSON."`

	File string `placeholder:"FILE" help:"Classify each line, or each row of a table, into a line of JSON; - is standard input."`
	Out  string `placeholder:"FILE" default:"-" help:"With --file, write here, and resume if an earlier run was cut short (default: standard output)."`

	columnFlags `embed:""`
}

// Help is the long text of "lory classify --help".
func (*classifyCommand) Help() string {
	return `Examples:

  lory classify "The striker scored twice." --label sport --label politics
  lory classify --file reviews.csv -l price -l service --multi-label -m facebook/bart-large-mnli
  lory classify "I loved it." -m distilbert/distilbert-base-uncased-finetuned-sst-2-english`
}

func (c *classifyCommand) Run(ctx context.Context, flags *modelFlags) error {
	if err := c.check(); err != nil {
		return usageError{err}
	}
	if c.Text == nil {
		layout := c.layout()
		layout.Texts = true
		task, err := json.Marshal(c.request(qa.Record{}))
		if err != nil {
			return err
		}
		return batchRun{File: c.File, Out: c.Out, Layout: layout, Adjust: c.request, Task: string(task)}.run(ctx, flags)
	}

	text := *c.Text
	if text == "-" {
		var err error
		if text, err = readContext("-"); err != nil {
			return err
		}
	} else if info, err := os.Stat(text); err == nil && info.Mode().IsRegular() {
		notify("warning: %q is taken as the text; for that file's texts, use --file", text)
	}
	request := c.request(qa.Record{Values: qa.Values{Context: text}})
	if _, err := request.Prepare(); err != nil {
		return usageError{err}
	}
	model, err := flags.open(ctx)
	if err != nil {
		return err
	}
	defer model.Close()
	return asker{model: model, json: c.JSON}.ask(ctx, request)
}

// check finds the mistakes that would otherwise fail every row of a file.
func (c *classifyCommand) check() error {
	switch {
	case (c.Text == nil) == (c.File == ""):
		return errors.New(`give either a text or --file; try: lory classify "I loved it." --label positive --label negative`)
	case c.Text != nil && (c.Out != "-" || !c.layout().Equal(columnFlags{}.layout())):
		return errors.New("--out, --column, --key, --sheet and --no-header go with --file")
	}
	_, err := c.request(qa.Record{Values: qa.Values{Context: "?"}}).Prepare()
	return err
}

// request asks for a text's label. A flag that is given wins over the text's record.
func (c *classifyCommand) request(r qa.Record) qa.Record {
	own := cmp.Or(r.Classify, new(qa.Classification))
	r.Classify = &qa.Classification{
		Template:      cmp.Or(c.Template, own.Template),
		MultiLabel:    c.MultiLabel || own.MultiLabel,
		MinConfidence: cmp.Or(c.MinConfidence, own.MinConfidence),
	}
	r.Question = cmp.Or(c.Question, r.Question)
	if len(c.Label) > 0 {
		r.Options = c.Label
	}
	return r
}
