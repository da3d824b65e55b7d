package dataset

import (
	"slices"
	"strings"
	"unicode"

	"github.com/lory-qa/lory/internal/table"
)

// plainName drops what does not tell one header from another: case, spacing,
// punctuation, and the count of a repeated header.
func plainName(header string) string {
	header, _, _ = strings.Cut(header, table.RepeatMark)
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || r == '#' {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
}

// roleOf returns the role that a plain name suggests, or "".
func roleOf(name string) Role {
	switch name {
	case "id", "idx", "qid", "uid", "questionid", "itemid":
		return roleID
	case "question", "questions", "questiontext", "q", "query", "prompt", "stem", "questionstem":
		return roleQuestion
	case "options", "choices", "mcoptions", "answeroptions", "answerchoices", "endings":
		return roleOptions
	case "answer", "answers", "answerkey", "answertext", "answerindex", "answeridx", "key", "label", "class", "sentiment", "target",
		"correct", "correctanswer", "correctoption", "correctchoice", "correctindex", "rightanswer",
		"expectedanswer", "gold", "goldanswer", "goldlabel", "groundtruth":
		return roleAnswer
	case "context", "passage", "paragraph", "article", "story", "document", "support",
		"text", "sentence", "review", "reviewtext", "content", "premise", "sentence1":
		return roleContext
	case "explanation", "rationale", "reasoning":
		return roleExplanation
	case "hypothesis", "sentence2":
		return roleHypothesis
	case "category", "subject", "topic":
		return roleCategory
	}
	switch stem, _ := cutMark(name); stem {
	case "distractor", "distractors", "incorrect", "incorrectanswer", "incorrectanswers", "wrong", "wronganswer", "wronganswers":
		return roleDistractors
	}
	return ""
}

// isForeign reports whether a JSON object with these names has another program's
// layout. A name that could as well be anyone's remark on a record is no sign of it.
func isForeign(names []string) bool {
	const vague = "idx qid uid questionid itemid q query prompt stem key label class sentiment target correct gold groundtruth " +
		"story document support text sentence review content rationale reasoning hypothesis subject topic"
	isAlias := func(name string) bool {
		plain := plainName(name)
		role := roleOf(plain)
		return role != "" && (plain != string(role) || role == roleDistractors) && !slices.Contains(strings.Fields(vague), plain)
	}
	return slices.ContainsFunc(names, isAlias) || slices.ContainsFunc(optionColumns(names), func(run []string) bool { return run[0] != "a" })
}

// optionStem reports whether a plain name is that of one option among several,
// such as "optiona", "choice2" or "c", and what it shares with the others.
func optionStem(name string) (stem string, ok bool) {
	stem, mark := cutMark(name)
	switch stem {
	case "option", "choice":
		return stem, true
	case "answer", "ans", "opt", "op", "alternative", "ending", "sol":
		return stem, mark != ""
	case "":
		return markKind(mark), mark != ""
	}
	return "", false
}

// cutMark splits off a final number, or a letter from a to j, that counts columns.
func cutMark(name string) (stem, mark string) {
	stem = strings.TrimRight(name, "0123456789")
	if last := len(name) - 1; stem == name && last >= 0 && 'a' <= name[last] && name[last] <= 'j' && name != "choice" && name != "wrong" {
		stem = name[:last]
	}
	return strings.TrimSuffix(stem, "#"), name[len(stem):]
}

func isNumber(name string) bool { return name != "" && strings.Trim(name, "0123456789") == "" }

// markKind keeps columns headed A, B, C apart from those headed 1, 2, 3.
func markKind(mark string) string {
	if isNumber(mark) {
		return "1"
	}
	return "a"
}

// optionColumns returns each run of two or more option columns, in the order of
// their marks.
func optionColumns(names []string) [][]string {
	var stems []string
	runs := make(map[string][]string)
	for _, name := range names {
		if stem, ok := optionStem(plainName(name)); ok {
			if runs[stem] = append(runs[stem], name); len(runs[stem]) == 2 {
				stems = append(stems, stem)
			}
		}
	}
	var found [][]string
	for _, stem := range stems {
		run := runs[stem]
		slices.SortStableFunc(run, func(a, b string) int {
			if a, b = markOf(a), markOf(b); len(a) != len(b) {
				return len(a) - len(b)
			}
			return strings.Compare(a, b)
		})
		if slices.Contains([]string{"", "a", "0", "1"}, markOf(run[0])) {
			found = append(found, run)
		}
	}
	return found
}

func markOf(header string) string {
	_, mark := cutMark(plainName(header))
	return mark
}
