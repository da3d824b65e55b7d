package tokenizer

import (
	"fmt"
	"slices"
)

// t5Specials are the first pieces of every T5 vocabulary.
var t5Specials = []string{"<pad>", "</s>", "<unk>"}

const t5Unknown = 2

// t5Source is what either file format says about a T5 tokenizer.
type t5Source struct {
	pieces   []string
	scores   []float64
	charsmap []byte
	added    []addedToken
}

// newT5 assembles the pipeline. Like Transformers, it gives every T5 the same
// stages, however tokenizer.json arranges them.
func newT5(source t5Source) (*Tokenizer, error) {
	if first := source.pieces[:min(len(source.pieces), len(t5Specials))]; !slices.Equal(first, t5Specials) {
		return nil, fmt.Errorf("the vocabulary starts with %q, but T5's starts with %q", first, t5Specials)
	}
	charsmap, err := parseCharsmap(source.charsmap)
	if err != nil {
		return nil, err
	}
	vocab := &vocabulary{
		pieces:    source.pieces,
		special:   make([]bool, len(source.pieces)),
		modelSize: len(source.pieces),
		unknown:   t5Unknown,
	}
	if err := vocab.add(append(t5SpecialTokens(), source.added...)); err != nil {
		return nil, err
	}
	t := &Tokenizer{
		vocab:        vocab,
		normalizer:   charsmap,
		preTokenizer: metaspace{},
		model:        newUnigram(vocab, source.scores),
		decoder:      metaspace{},
		single:       frame{{id: firstText}, {id: 1}},
		pair:         frame{{id: firstText}, {id: 1}, {id: secondText}, {id: 1}},
		mask:         -1,
	}
	t.indexAdded()
	return t, nil
}

func t5SpecialTokens() []addedToken {
	tokens := make([]addedToken, len(t5Specials))
	for id, content := range t5Specials {
		tokens[id] = addedToken{ID: int32(id), Content: content, Special: true}
	}
	return tokens
}

// appendSentinels adds the tokens that T5 has beyond its SentencePiece model,
// from <extra_id_{count-1}> down to <extra_id_0>.
func (s *t5Source) appendSentinels(count int) {
	for n := count - 1; n >= 0; n-- {
		content := fmt.Sprintf("<extra_id_%d>", n)
		s.added = append(s.added, addedToken{ID: int32(len(s.pieces)), Content: content, Special: true})
		s.pieces = append(s.pieces, content)
		s.scores = append(s.scores, 0)
	}
}
