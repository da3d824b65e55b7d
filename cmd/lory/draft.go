package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/lory-qa/lory/qa"
)

// A draft shows text on a terminal as the model writes it, and then makes the
// screen hold the final text, which may differ.
type draft struct {
	out      io.Writer
	labelled bool
	slot     qa.Slot // the slot being written
	shown    string
}

func (d *draft) add(slot qa.Slot, text string) {
	text = printable(text)
	if d.labelled && slot != d.slot {
		text = label(slot) + text
		if d.shown != "" {
			text = "\n" + text
		}
	}
	d.slot = slot
	d.shown += text
	fmt.Fprint(d.out, text)
}

// finish completes the draft, or erases it if final does not continue it.
func (d *draft) finish(final string, width int) error {
	rest, continues := strings.CutPrefix(final, d.shown)
	if !continues {
		const upOneRow, clearBelow = "\x1b[A", "\r\x1b[J"
		rest = strings.Repeat(upOneRow, rows(d.shown, width)-1) + clearBelow + final
	}
	_, err := io.WriteString(d.out, rest)
	return err
}

// abandon ends the line, so that an error starts on its own.
func (d *draft) abandon() {
	if d.shown != "" {
		fmt.Fprintln(d.out)
	}
}

// rows counts the rows that text fills on a terminal of the given width.
func rows(text string, width int) int {
	count := 0
	for line := range strings.SplitSeq(text, "\n") {
		count += max(1, (runewidth.StringWidth(line)+width-1)/width)
	}
	return count
}
