package prompt

import "github.com/lory-qa/lory/qa"

// t5Parts words the SQuAD task, the only question answering that the original T5
// learnt. Its answers are copied from the context, so that is where the options
// and the explanation go too.
func t5Parts(given shown) []part {
	return []part{
		given.part("question: ", qa.Question),
		say("context:"),
		given.part("", qa.Context),
		given.part("", qa.Explanation),
		given.part("", qa.Options),
	}
}
