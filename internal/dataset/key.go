package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A reading is one way to understand a column of keys.
type reading struct {
	style  KeyStyle
	places []int // for each row, the place among its options that the key names, or -1
	misses int
}

func readKeysAs(style KeyStyle, drafts []*draft) reading {
	r := reading{style: style, places: make([]int, len(drafts))}
	for i, d := range drafts {
		if r.places[i] = d.place(style); r.places[i] < 0 {
			r.misses++
		}
	}
	return r
}

// settleKeys turns each key into the option that it names, and returns a note
// that says how. A key that names none fails its row.
func settleKeys(drafts []*draft, style KeyStyle) (note string, err error) {
	var chosen reading
	if style != "" {
		chosen = readKeysAs(style, drafts)
	} else if chosen, err = onlyReading(drafts); err != nil {
		return "", err
	}
	for i, d := range drafts {
		place := chosen.places[i]
		if place < 0 {
			d.Err = fmt.Errorf("answer: %.60q names none of the options, read as %s", d.keys[0], chosen.style.meaning())
			continue
		}
		d.keys = []string{d.options.texts[place]}
		d.Record.Answer, d.choice = d.keys[0], new(len(withoutBlanks(d.options.texts[:place])))
	}
	return "each answer is read as " + chosen.style.meaning(), nil
}

// onlyReading finds the one way to read the column, and asks if there are two.
// Those that fit every key compete or, failing any, those that fit most keys.
func onlyReading(drafts []*draft) (reading, error) {
	text, letter := readKeysAs(KeyText, drafts), readKeysAs(KeyLetter, drafts)
	all := func(test func(*draft) bool) bool {
		return !slices.ContainsFunc(drafts, func(d *draft) bool { return !test(d) })
	}
	if text.misses == 0 && all(func(d *draft) bool { return d.keyIs == keyExpected }) {
		return text, nil
	}
	readings := []reading{text, letter}
	// Options that the file numbers itself leave no doubt where counting starts.
	if letter.misses > 0 || !all(func(d *draft) bool { return d.options.labels != nil }) {
		readings = append(readings, readKeysAs(KeyFromZero, drafts), readKeysAs(KeyFromOne, drafts))
	}
	best := slices.MinFunc(readings, func(a, b reading) int { return a.misses - b.misses })
	for _, rival := range readings {
		if rival.misses > 0 && (best.misses == 0 || 2*rival.misses > len(drafts)) {
			continue
		}
		for i, d := range drafts {
			if best.places[i] >= 0 && rival.places[i] >= 0 && best.places[i] != rival.places[i] {
				return reading{}, d.askKey(i, readings)
			}
		}
	}
	return best, nil
}

// askKey shows what the key of d, which is row i, would mean in each reading.
func (d *draft) askKey(i int, readings []reading) error {
	var meanings []string
	for _, r := range readings {
		if place := r.places[i]; place >= 0 {
			meanings = append(meanings, fmt.Sprintf("\n  --key %-6s  if it is %s: %.60q", r.style, r.style.meaning(), d.options.texts[place]))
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
