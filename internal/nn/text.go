package nn

import "github.com/lory-qa/lory/internal/tensor"

// Text is one sequence's share of a pass through an encoder.
type Text struct {
	// Tokens include the special ones that frame the text.
	Tokens []int32

	// Segments says which text of a pair each token belongs to. Nil means the first.
	Segments []int32

	// Masked is the position that a masked language model reads, and Target is the
	// token whose log-probability there is wanted.
	Masked int
	Target int32
}

// Head is the kind of layer that ends an encoder.
type Head int

// The heads, and the numbers that each gives for a [Text].
const (
	SpanHead   Head = iota + 1 // for each token, the logits of an answer starting and of one ending there
	ChoiceHead                 // one logit, to compare with those of other options
	LabelHead                  // a logit for each label
	MaskHead                   // the log-probability of the target
)

// Encoder is a model that reads each text whole, in one pass.
type Encoder interface {
	Model

	// Forward returns the logits of the model's head: a row for each token from a
	// [SpanHead], and otherwise a row for each text.
	Forward(p *tensor.Pass, texts []Text) *tensor.Tensor
}

// Stack is texts laid out as rows, one after another.
type Stack struct {
	Tokens, Segments, Positions []int32
	Sequences                   []tensor.Sequence
}

// NewStack stacks texts, numbering the positions of each from first.
func NewStack(texts []Text, first int) Stack {
	var s Stack
	for _, text := range texts {
		n := len(text.Tokens)
		s.Tokens = append(s.Tokens, text.Tokens...)
		s.Segments = append(append(s.Segments, text.Segments...), make([]int32, n-len(text.Segments))...)
		for i := range n {
			s.Positions = append(s.Positions, int32(first+i))
		}
		s.Sequences = append(s.Sequences, tensor.Sequence{Queries: n, Keys: n})
	}
	return s
}

// Pick returns the row of one position in each text, and the sequences in which
// only those rows attend. A head that reads nothing else needs no more of the
// last block, which saves five sixths of it.
func Pick(texts []Text, position func(Text) int) (rows []int32, sequences []tensor.Sequence) {
	var start int
	for _, text := range texts {
		rows = append(rows, int32(start+position(text)))
		sequences = append(sequences, tensor.Sequence{Queries: 1, Keys: len(text.Tokens)})
		start += len(text.Tokens)
	}
	return rows, sequences
}

// Last returns the position of the text's last token.
func (t Text) Last() int {
	return len(t.Tokens) - 1
}
