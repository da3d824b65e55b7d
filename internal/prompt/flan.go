package prompt

import (
	"slices"
	"strings"

	"github.com/lory-qa/lory/qa"
)

// flanParts words a request for one slot: the passages first, then the task.
// The command bench/wordings compares the common wordings with their rivals.
func flanParts(given shown, want qa.Slot, insist bool) []part {
	options := given.part("OPTIONS:\n", qa.Options)
	if given.has(qa.Options) {
		options.value = "- " + strings.Join(given.values.Options, "\n- ")
	}
	question := func(wording string) part { return given.part(wording, qa.Question) }
	answer := func(wording string) part { return given.part(wording, qa.Answer) }
	task := func(parts ...part) []part {
		return append([]part{given.part("", qa.Context), given.part("", qa.Explanation)}, parts...)
	}
	reading, answered := given.has(qa.Context), given.has(qa.Answer)

	switch {
	case want == qa.Answer && !given.has(qa.Question) && !given.has(qa.Options):
		return task(say("What is the most important name, number or term in this text?"))
	case want == qa.Answer && reading && !given.has(qa.Options):
		parts := []part{given.part("Article: ", qa.Context), given.part("", qa.Explanation), question("Question: ")}
		// Unless it is offered a way out, the model answers from any passage. But it
		// would take "unanswerable" for "no".
		if insist || asksYesOrNo(given.values.Question) {
			return parts
		}
		return append(parts, say("(or unanswerable)"))
	case want == qa.Answer:
		return task(question(""), options)

	case want == qa.Question && answered && reading:
		return task(options, answer("Answer: "), say("Question:"))
	case want == qa.Question && answered:
		return task(options, answer("Write a question whose answer is: "))
	case want == qa.Question:
		return task(options, say("Ask a question about this."))

	case want == qa.Options:
		return task(question("Question: "), answer("Correct answer: "), say("Wrong answer:"))

	case want == qa.Explanation && answered && reading:
		return task(question("Question: "), options, answer("Answer: "), say("Which sentence supports this answer?"))
	case want == qa.Explanation && answered:
		return task(question("Q: "), options, answer("A: "), say("Explanation:"))
	case want == qa.Explanation:
		return task(question("Q: "), options, say("Let's think step by step."))
	}
	return task(question("Q: "), options, answer("A: "), say("Write an article about this."))
}

var auxiliaries = strings.Fields(`am is are was were do does did has have had can can't cannot could will won't
	would shall should may might must`)

// asksYesOrNo reports whether an English question opens with an auxiliary verb.
func asksYesOrNo(question string) bool {
	for word := range strings.FieldsSeq(question) {
		word = strings.ToLower(strings.ReplaceAll(word, "’", "'"))
		return slices.Contains(auxiliaries, word) || slices.Contains(auxiliaries, strings.TrimSuffix(word, "n't"))
	}
	return false
}
