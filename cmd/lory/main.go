// Lory answers questions, writes them and explains them, with open models on
// your own machine. Run "lory --help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime/debug"
	"unicode"

	"github.com/alecthomas/kong"

	"github.com/lory-qa/lory"
)

// The exit statuses other than 0.
const (
	exitFailed = 1
	exitUsage  = 2
)

type commands struct {
	Ask      askCommand      `cmd:"" help:"Answer a question, or write its other parts."`
	Batch    batchCommand    `cmd:"" help:"Answer a file of records, or a table."`
	Classify classifyCommand `cmd:"" help:"Label a text, or a file of texts."`
	Eval     evalCommand     `cmd:"" help:"Score a model, or its predictions, on a set of questions."`
	Models   modelsCommand   `cmd:"" help:"Download, list and remove models."`

	Model   modelFlags       `embed:"" group:"Model:"`
	Version kong.VersionFlag `help:"Show the version."`
}

// A usageError is a mistake on the command line.
type usageError struct{ error }

func main() {
	err := run(os.Args[1:])
	if err == nil {
		return
	}
	notify("%v", err)
	if _, ok := errors.AsType[usageError](err); ok {
		os.Exit(exitUsage)
	}
	os.Exit(exitFailed)
}

// run leaves interrupts to end the process: downloads and batches resume after
// any kind of death, so there is nothing to clean up.
func run(args []string) error {
	var cli commands
	parser := kong.Must(&cli,
		kong.Name("lory"),
		kong.Description("Answer, write and explain questions with open models on your own machine."),
		kong.Vars{"version": "lory " + version(), "default_model": lory.DefaultModel},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.KindMapper(reflect.String, kong.MapperFunc(decodeString)),
		kong.BindFor(context.Background()),
		kong.Bind(&cli.Model),
	)
	if len(args) == 0 {
		parser.Stdout, parser.Exit = os.Stderr, func(int) { os.Exit(exitUsage) }
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		return usageError{fmt.Errorf("%w\nRun \"lory --help\" for usage", err)}
	}
	return command.Run()
}

// decodeString takes an argument's bytes as they are. Kong's own decoder would
// replace invalid UTF-8, which would hide it in a text and break a file name,
// and would take the -5 of "-o -5" for a flag.
func decodeString(ctx *kong.DecodeContext, target reflect.Value) error {
	if next := ctx.Scan.Peek().String(); len(next) > 1 && next[0] == '-' && unicode.IsDigit(rune(next[1])) {
		target.SetString(ctx.Scan.Pop().String())
		return nil
	}
	token, err := ctx.Scan.PopValue("string")
	if err != nil {
		return err
	}
	target.SetString(token.String())
	return nil
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
