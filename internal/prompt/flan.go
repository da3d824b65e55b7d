package prompt

import (
	"strings"

	"github.com/lory-qa/lory/qa"
)

// flanParts words a request for one slot: the passages first, then the task.
// The command bench/wordings compares these wordings with their rivals.
func flanParts(given shown, want qa.Slot) []part {
	options := given.part("OPTIONS:\n", qa.Options)
	if given.has(qa.Options) {
		options.value = "- " + strings.Join(given.values.Options, "\n- ")
	}
	question, answer := given.part("Q: ", qa.Question), given.part("A: ", qa.Answer)

	parts := []part{given.part("", qa.Context), given.part("", qa.Explanation)}
	switch want {
	case qa.Answer:
		return append(parts, given.part("", qa.Question), options)
	case qa.Question:
		if given.has(qa.Answer) {
			return append(parts, options, given.part("Write a question whose answer is: ", qa.Answer))
		}
		return append(parts, options, part{wording: "Ask a question about this."})
	case qa.Options:
		return append(parts, given.part("Question: ", qa.Question), given.part("Correct answer: ", qa.Answer), part{wording: "Wrong answer:"})
	case qa.Explanation:
		return append(parts, question, options, answer, part{wording: "Explanation:"})
	default:
		return append(parts, question, options, answer, part{wording: "Write an article about this."})
	}
}
