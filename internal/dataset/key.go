package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// keyStyles lists the ways to read a key; the earlier wins among equals.
var keyStyles = [...]KeyStyle{KeyText, KeyLetter, KeyFromZero, KeyFromOne}

// A keySurvey gathers what a column's rows say about how to read its keys.
type keySurvey struct {
	rows, expected, labelled int
	misses                   [len(keyStyles)]int // keys that name no option, in each style

	// doubts has, for each two styles, the first row that they read differently.
	doubts [len(keyStyles)][len(keyStyles)]*draft
}

func (s *keySurvey) add(d *draft) {
	s.rows++
	if d.keyIs == keyExpected {
		s.expected++
	}
	if d.options.labels != nil {
		s.labelled++
	}
	var places [len(keyStyles)]int
	for i, style := range keyStyles {
		if places[i] = d.place(style); places[i] < 0 {
			s.misses[i]++
		}
		for j := range i {
			if s.doubts[i][j] == nil && min(places[i], places[j]) >= 0 && places[i] != places[j] {
				s.doubts[i][j], s.doubts[j][i] = d, d
			}
		}
	}
}

// onlyStyle finds the one way to read the column, and asks if there are two.
// Those that fit every key compete or, failing any, those that fit most keys.
func (s *keySurvey) onlyStyle() (KeyStyle, error) {
	const text, letter = 0, 1
	misses := s.misses[:]
	switch {
	case misses[text] == 0 && s.expected == s.rows:
		return KeyText, nil
	case misses[letter] == 0 && s.labelled == s.rows:
		misses = misses[:letter+1] // options that the file numbers itself leave no doubt where counting starts
	}
	best := slices.Index(misses, slices.Min(misses))
	for rival, missed := range misses {
		competes := missed == 0 || misses[best] > 0 && 2*missed <= s.rows
		if d := s.doubts[best][rival]; competes && d != nil {
			return "", d.askKey(keyStyles[:len(misses)])
		}
	}
	return keyStyles[best], nil
}

// settleKey turns the key into the option that it names, or fails the row.
func (d *draft) settleKey(style KeyStyle) {
	place := d.place(style)
	if place < 0 {
		d.Err = fmt.Errorf("answer: %.60q names none of the options, read as %s", d.keys[0], style.meaning())
		return
	}
	d.keys = []string{d.options.texts[place]}
	d.Record.Answer, d.choice = d.keys[0], new(len(withoutBlanks(d.options.texts[:place])))
}

// askKey shows what the key would mean in each style.
func (d *draft) askKey(styles []KeyStyle) error {
	var meanings []string
	for _, style := range styles {
		if place := d.place(style); place >= 0 {
			meanings = append(meanings, fmt.Sprintf("\n  --key %-6s  if it is %s: %.60q", style, style.meaning(), d.options.texts[place]))
		}
	}
	return fmt.Errorf("line %d: which option does the answer %.60q name? The other rows do not settle it, so add%s",
		d.Line, d.keys[0], strings.Join(meanings, ""))
}

func (s KeyStyle) meaning() string {
	switch s {
	case KeyLetter:
		return "an option's letter or label"
	case KeyFromZero:
		return "an option's number, counted from 0"
	case KeyFromOne:
		return "an option's number, counted from 1"
	}
	return "an option's text"
}

// place returns the option that the key names in style, or -1.
func (d *draft) place(style KeyStyle) int {
	key, options := strings.TrimSpace(d.keys[0]), d.options.texts
	place := -1
	switch style {
	case KeyText:
		place = indexOfText(options, key)
	case KeyLetter:
		place = d.placeOfLabel(key)
	case KeyFromZero, KeyFromOne:
		// pandas writes 2.0 in a column with a gap.
		if number, err := strconv.Atoi(strings.TrimSuffix(strings.Trim(key, "()"), ".0")); err == nil {
			if place = number; style == KeyFromOne {
				place--
			}
		}
	}
	if place < 0 || place >= len(options) || strings.TrimSpace(options[place]) == "" {
		return -1
	}
	return place
}

// indexOfText prefers an exact match, as options may differ only in case.
func indexOfText(texts []string, text string) int {
	if at := slices.Index(texts, text); at >= 0 {
		return at
	}
	text = fold(text)
	return slices.IndexFunc(texts, func(t string) bool { return fold(t) == text })
}

// fold drops the differences between two typings of one text.
func fold(text string) string {
	return strings.ToLower(norm.NFC.String(strings.Join(strings.Fields(text), " ")))
}

// placeOfLabel reads "B", "(b)", "B." and "B) at night", and an option's header.
func (d *draft) placeOfLabel(key string) int {
	if at := slices.IndexFunc(d.headers, func(h string) bool { return len(h) > 1 && plainName(h) == plainName(key) }); at >= 0 {
		return at
	}
	label, text := strings.TrimPrefix(key, "("), ""
	if end := strings.IndexAny(label, ".):"); end >= 0 {
		label, text = label[:end], strings.TrimSpace(label[end+1:])
	}
	place := -1
	switch label = strings.ToLower(label); {
	case d.options.labels != nil:
		place = indexOfText(d.options.labels, label)
	case len(d.headers) > 0 && markOf(d.headers[0]) == "a":
		place = slices.IndexFunc(d.headers, func(header string) bool { return markOf(header) == label })
	case len(label) == 1 && 'a' <= label[0] && label[0] <= 'z':
		place = int(label[0] - 'a')
	}
	if text != "" && indexOfText(d.options.texts, text) != place {
		return -1
	}
	return place
}
