package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lory-qa/lory/qa"
)

// candidatesLetter marks what MACAW calls explicit outputs.
const candidatesLetter = "X"

// A part is a letter and the words that follow it, up to the next letter.
type part struct {
	letter string // upper case; empty for words that no letter introduces
	words  []string
}

// ParseRequests reads requests in MACAW's line syntax:
//
//	Q: When do owls hunt?
//	M: (A) at noon (B) at night
//	A
//
// A letter with text gives a slot, a letter alone asks for it, and X gives
// candidates. Any other line continues the one before, or at the start is the
// question. A paragraph that repeats a letter begins the next request.
func ParseRequests(text string) ([]qa.Record, error) {
	var requests [][]part
	for _, paragraph := range paragraphs(text) {
		if last := len(requests) - 1; last >= 0 && !shareLetter(requests[last], paragraph) {
			requests[last] = extend(requests[last], paragraph...)
		} else {
			requests = append(requests, extend(nil, paragraph...))
		}
	}
	records := make([]qa.Record, len(requests))
	for i, parts := range requests {
		var err error
		if records[i], err = buildRecord(parts); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// StartsWithLetter reports whether line gives or asks for a slot.
func StartsWithLetter(line string) bool { return parsePart(line).letter != "" }

// paragraphs returns a part for each line, grouped by the blank lines between.
func paragraphs(text string) [][]part {
	var all [][]part
	open := false
	for line := range strings.Lines(text) {
		switch {
		case strings.TrimSpace(line) == "":
			open = false
		case open:
			all[len(all)-1] = append(all[len(all)-1], parsePart(line))
		default:
			all, open = append(all, []part{parsePart(line)}), true
		}
	}
	return all
}

func parsePart(line string) part {
	letter, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
	if upper := strings.ToUpper(letter); len(letter) == 1 && "A" <= upper && upper <= "Z" {
		return part{upper, strings.Fields(rest)}
	}
	return part{words: strings.Fields(line)}
}

// extend adds lines to a request, joining those without a letter to the last part.
func extend(request []part, lines ...part) []part {
	for _, line := range lines {
		switch last := len(request) - 1; {
		case line.letter != "":
			request = append(request, line)
		case last >= 0:
			request[last].words = append(request[last].words, line.words...)
		default:
			request = append(request, part{qa.Question.Letter(), line.words})
		}
	}
	return request
}

func shareLetter(request, lines []part) bool {
	return slices.ContainsFunc(lines, func(line part) bool { return hasLetter(request, line.letter) })
}

func hasLetter(parts []part, letter string) bool {
	return slices.ContainsFunc(parts, func(p part) bool { return p.letter == letter })
}

func buildRecord(parts []part) (qa.Record, error) {
	var r qa.Record
	for i, p := range parts {
		if hasLetter(parts[:i], p.letter) {
			return qa.Record{}, fmt.Errorf("%s appears twice; leave a blank line between requests", p.letter)
		}
		if err := addPart(&r, p.letter, strings.Join(p.words, " ")); err != nil {
			return qa.Record{}, err
		}
	}
	if at := slices.Index(r.Given, qa.Context); at >= 0 { // MACAW was trained with the context last
		r.Given = append(slices.Delete(r.Given, at, at+1), qa.Context)
	}
	if len(r.Want) == 0 && r.Has(qa.Answer) {
		return qa.Record{}, errors.New("the answer is given and nothing is asked for; add a letter alone on a line, such as E")
	}
	return r, nil
}

func addPart(r *qa.Record, letter, text string) error {
	if letter == candidatesLetter {
		if r.Candidates = qa.SplitOptions(text); r.Candidates == nil {
			r.Candidates = []string{text}
		}
		return nil
	}
	slot, err := qa.ParseLetter(letter)
	switch {
	case err != nil:
		return err
	case text == "":
		r.Want = append(r.Want, slot)
		return nil
	case slot != qa.Options:
		r.SetText(slot, text)
	default:
		if r.Options = qa.SplitOptions(text); r.Options == nil {
			return fmt.Errorf("%s: %w", letter, errNotOptions)
		}
	}
	r.Given = append(r.Given, slot)
	return nil
}
