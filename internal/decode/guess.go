package decode

import "slices"

// maxMatch bounds the match that is sought, and so the guess.
const maxMatch = 24

// allowance is how many tokens a job may guess in a pass.
type allowance struct {
	free int // that cost no time
	most int
}

// guess predicts how an output goes on. Answers mostly copy their input and
// rambling repeats itself, so it finds the longest earlier match for the
// output's last tokens and proposes what followed there.
//
// It proposes all the tokens that are free, or more after a long match.
func guess(input, history []int32, a allowance) []int32 {
	inInput, fromInput := longestMatch(input, history)
	inOutput, fromOutput := longestMatch(history, history)
	matched := max(inInput, inOutput)
	if matched == 0 {
		return nil
	}
	n := min(max(a.free, matched-1), a.most)
	if inInput >= inOutput {
		return input[fromInput:min(fromInput+n, len(input))]
	}
	cycle := history[fromOutput:]
	return slices.Repeat(cycle, n/len(cycle)+1)[:n]
}

// longestMatch finds the longest stretch of text, short of its last token, that
// equals the end of history. It returns its length and the index after it.
func longestMatch(text, history []int32) (length, next int) {
	for end := 1; end < len(text); end++ {
		n := 0
		for n < min(end, len(history), maxMatch) && text[end-1-n] == history[len(history)-1-n] {
			n++
		}
		if n > length {
			length, next = n, end
		}
	}
	return length, next
}
