package prompt

// These wordings turn classifying into a question with options. The command
// bench/wordings compares them with their rivals.

// WhichLabel asks for one label of a text, the labels being the options.
const WhichLabel = "Which label fits this text best?"

// IsAbout asks whether a label applies to a text, for a reply of yes or no.
func IsAbout(label string) string { return "Is this text about " + label + "?" }

// Concludes asks whether a text supports a sentence, for a reply of yes or no.
func Concludes(sentence string) string {
	return `Based on the paragraph above can we conclude that "` + sentence + `"?`
}

// IsAnswer asks whether answer is right for a question, for a reply of yes or no.
func IsAnswer(question, answer string) string {
	return question + ` Is the answer "` + answer + `"?`
}
