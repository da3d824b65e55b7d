package prompt

// The wordings that turn classifying into a question with options. The command
// bench/wordings compares them with their rivals.
const (
	// WhichLabel asks for one label of a text, the labels being the options.
	WhichLabel = "What is this text about?"

	// LabelSentence is the template of a label for [Concludes].
	LabelSentence = "This text is about {}."
)

// Concludes asks whether a text supports a sentence, for a reply of yes or no.
func Concludes(sentence string) string {
	return `Based on the paragraph above can we conclude that "` + sentence + `"?`
}

// IsAnswer asks whether answer is right for a question, for a reply of yes or no.
func IsAnswer(question, answer string) string {
	return question + ` Is the answer "` + answer + `"?`
}
