package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/lory-qa/lory/internal/dataset"
)

const promptHelp = `Type a question, or a request of several lines ended by an empty one:

  Q: When do owls hunt?
  M: (A) at noon (B) at night
  A

A letter with text gives a part, and a letter alone asks for it: Q question,
M options, A answer, C context, E explanation. X: gives replies to score.
Ctrl-C stops an answer. Ctrl-D leaves.

`

// maxTypedRunes is where x/term stops taking keys, without a word. Text that
// the terminal marks as pasted has no limit.
const maxTypedRunes = 4096

var errLongLine = fmt.Errorf("a typed line holds under %d characters; use --context-file for a long text", maxTypedRunes)

// prompt answers requests from the terminal until its user leaves.
func (a asker) prompt(ctx context.Context, s askSettings) error {
	fmt.Fprint(os.Stderr, promptHelp)
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stderr}, "")
	for {
		text, err := readRequest(editor)
		switch {
		case errors.Is(err, io.EOF):
			fmt.Fprintln(os.Stderr)
			return nil
		case err == nil:
			err = a.askTyped(ctx, s, text)
		case !errors.Is(err, errLongLine):
			return err
		}
		if err != nil {
			notify("%v", err)
		}
	}
}

// askTyped answers text, unless Ctrl-C comes first.
func (a asker) askTyped(ctx context.Context, s askSettings, text string) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	requests, err := s.parse(text)
	if err == nil {
		err = a.askEach(ctx, requests)
	}
	if ctx.Err() != nil {
		return errors.New("stopped")
	}
	return err
}

// readRequest reads up to an empty line, or one line if that is a bare question.
// The terminal is raw only meanwhile, so that Ctrl-C interrupts an answer.
func readRequest(editor *term.Terminal) (string, error) {
	state, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(int(os.Stdin.Fd()), state) }() // a terminal that fails is gone
	if width, height, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 0 {
		_ = editor.SetSize(width, height) // likewise
	}
	editor.SetBracketedPasteMode(true)
	defer editor.SetBracketedPasteMode(false)
	return readLines(editor)
}

func readLines(editor *term.Terminal) (string, error) {
	editor.SetPrompt("> ")
	var lines []string
	for {
		line, err := editor.ReadLine()
		pasted := errors.Is(err, term.ErrPasteIndicator)
		if err != nil && !pasted {
			return "", err
		}
		if !pasted && utf8.RuneCountInString(line) == maxTypedRunes {
			return "", errLongLine
		}
		lines = append(lines, line)
		bareQuestion := len(lines) == 1 && !dataset.StartsWithLetter(line)
		if !pasted && (bareQuestion || strings.TrimSpace(line) == "") {
			return strings.Join(lines, "\n"), nil
		}
		editor.SetPrompt(". ")
	}
}
