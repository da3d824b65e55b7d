package tokenizer

import (
	"cmp"
	"fmt"
	"slices"
)

// A vocabulary lists the pieces by id: first the model's, then added tokens.
type vocabulary struct {
	pieces    []string
	special   []bool // by id: whether it steers the model instead of spelling text
	modelSize int    // how many pieces are the model's
	unknown   int32
	added     []addedToken
}

func (v *vocabulary) has(id int32) bool { return id >= 0 && int(id) < len(v.pieces) }

// add records added tokens. Each either names a piece that the vocabulary has,
// or takes the next free id.
func (v *vocabulary) add(tokens []addedToken) error {
	slices.SortStableFunc(tokens, func(a, b addedToken) int { return cmp.Compare(a.ID, b.ID) })
	for _, token := range tokens {
		switch {
		case token.Content == "":
			return fmt.Errorf("added token %d is empty", token.ID)
		case token.SingleWord:
			return fmt.Errorf("added token %q: single_word is not supported", token.Content)
		case int(token.ID) == len(v.pieces):
			v.pieces = append(v.pieces, token.Content)
			v.special = append(v.special, false)
		case !v.has(token.ID) || v.pieces[token.ID] != token.Content:
			return fmt.Errorf("added token %q: id %d is neither its own nor the next free one", token.Content, token.ID)
		}
		if !v.special[token.ID] { // several files may list the same special token
			v.special[token.ID] = token.Special
			v.added = append(v.added, token)
		}
	}
	return nil
}
