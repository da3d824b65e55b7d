package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lory-qa/lory/qa"
)

// readOpenKeys looks at the keys of all the questions without options. If they
// share a form that no model would write, comparing them as texts would give a
// score that means nothing.
func (s *Set) readOpenKeys() error {
	var open []*Item
	for i := range s.Items {
		if item := &s.Items[i]; len(item.Answers) == 1 && len(item.Record.Options)+len(item.Record.Want)+len(item.Record.Given) == 0 {
			open = append(open, item)
		}
	}
	all := func(holds func(key string) bool) bool {
		return len(open) > 0 && !slices.ContainsFunc(open, func(item *Item) bool { return !holds(fold(item.Answers[0])) })
	}
	const undo = "; --key text compares the answers as they stand"
	switch {
	case all(func(key string) bool { return key == "true" || key == "false" }):
		for _, item := range open {
			options := []string{"true", "false"}
			item.choose(options, slices.Index(options, fold(item.Answers[0])))
		}
		s.Notes = append(s.Notes, `questions without options get the options "true" and "false"`+undo)
	case all(func(key string) bool {
		return len(key) > 1 && strings.ContainsAny(key[:1], "[{") && strings.ContainsAny(key[1:2], `'"`)
	}):
		return fmt.Errorf(`each answer is a list, such as %.60q; if it lists right answers, name the column "answers"`+undo, open[0].Answers[0])
	case !all(func(key string) bool { return placeOfMark(key) >= 0 }):
	case takeInlineOptions(open):
		s.Notes = append(s.Notes, "the options are taken from the end of each question"+undo)
	default:
		const advice = "; name the options' columns with --column options=NAME,NAME" + undo
		if len(open) > 2 && all(func(key string) bool { return key >= "a" }) {
			return fmt.Errorf("each answer is a letter, such as %q, but there are no options"+advice, open[0].Answers[0])
		}
		s.Notes = append(s.Notes, "the answers could be the places of options, but there are none"+advice)
	}
	return nil
}

func (item *Item) choose(options []string, key int) {
	item.Record.Options, item.Key = options, &key
	item.Record.Answer, item.Answers = options[key], []string{options[key]}
}

// placeOfMark returns the place that a folded key such as "b" or "2" could name, or -1.
func placeOfMark(key string) int {
	if len(key) != 1 {
		return -1
	}
	return max(strings.Index("abcdefgh", key), strings.Index("12345678", key), strings.Index("0", key))
}

// takeInlineOptions splits questions such as "When? (A) day (B) night" whose keys
// are their options' labels. It changes none unless it can change all.
func takeInlineOptions(items []*Item) bool {
	split := make([]Item, len(items))
	for i, item := range items {
		key, first := fold(item.Answers[0]), "(A) "
		if key < "a" {
			first = "(1) "
		}
		stem, rest, _ := strings.Cut(item.Record.Question, first)
		options := qa.SplitOptions(first + rest)
		if stem = strings.TrimSpace(stem); stem == "" || key == "0" || placeOfMark(key) >= len(options) {
			return false
		}
		split[i] = *item
		split[i].Record.Question = stem
		split[i].choose(options, placeOfMark(key))
	}
	for i, item := range items {
		*item = split[i]
	}
	return true
}
