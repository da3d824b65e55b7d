package main

import (
	"github.com/alecthomas/kong"

	"github.com/lory-qa/lory/internal/dataset"
)

// columnFlags say how to read a user's table. Commands embed them.
type columnFlags struct {
	Column columnsFlag `group:"Tables:" placeholder:"SLOT=HEADER" help:"Take a slot, id, category or distractors from this column; options=A,B,C takes several. Repeatable."`
	Key    string      `group:"Tables:" placeholder:"text|letter|from-0|from-1" enum:",text,letter,from-0,from-1" default:"" help:"How an answer names the right option, if that is in doubt."`
	Sheet  string      `group:"Tables:" placeholder:"NAME" help:"The sheet to read from an xlsx workbook."`

	NoHeader bool `group:"Tables:" help:"The first row is data; name columns by place, as in --column text=1."`
}

func (f columnFlags) layout() dataset.Layout {
	return dataset.Layout{Columns: f.Column.layout.Columns, Key: dataset.KeyStyle(f.Key), Sheet: f.Sheet, NoHeader: f.NoHeader}
}

// A columnsFlag gathers each --column, so that a bad one is a usage error.
type columnsFlag struct{ layout dataset.Layout }

// Decode is called by the parser.
func (f *columnsFlag) Decode(ctx *kong.DecodeContext) error {
	token, err := ctx.Scan.PopValue("SLOT=HEADER")
	if err != nil {
		return err
	}
	return f.layout.SetColumn(token.String())
}
