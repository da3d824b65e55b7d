package tokenizer

import (
	"cmp"
	"fmt"
	"slices"
)

// A vocabulary lists the pieces by id: first the model's, then added tokens.
type vocabulary struct {
	pieces  []string
	special []bool     // by id: whether it steers the model instead of spelling text
	index   pieceIndex // of the model's pieces
	unknown int32
	added   []addedToken
}

func newVocabulary(pieces []string, added []addedToken, roles specials) (*vocabulary, error) {
	v := &vocabulary{pieces: pieces, special: make([]bool, len(pieces)), index: newPieceIndex(pieces)}
	if v.unknown = v.id(roles.Unk.Content); v.unknown < 0 {
		return nil, fmt.Errorf("the vocabulary lacks its unknown token, %q", roles.Unk.Content)
	}
	slices.SortStableFunc(added, func(a, b addedToken) int { return cmp.Compare(a.ID, b.ID) })
	listed := make(map[int32]bool, len(added))
	for _, token := range added {
		if err := v.add(token, listed); err != nil {
			return nil, err
		}
	}
	for _, token := range roles.list() {
		if token.ID, token.Special = v.id(token.Content), true; token.ID < 0 {
			token.ID = int32(len(v.pieces))
		}
		if err := v.add(addedToken(token), listed); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func (v *vocabulary) has(id int32) bool { return id >= 0 && int(id) < len(v.pieces) }

// id returns the id of a piece or an added token, or -1.
func (v *vocabulary) id(piece string) int32 {
	if piece == "" {
		return -1
	}
	modelSize := len(v.index.pieces)
	if i := slices.Index(v.pieces[modelSize:], piece); i >= 0 {
		return int32(modelSize + i)
	}
	return v.index.lookup([]byte(piece))
}

// usable reports whether id is that of a piece, and one that text may spell.
func (v *vocabulary) usable(id int32, raw bool) bool { return id >= 0 && (raw || !v.special[id]) }

// add records an added token, which either names a piece that the vocabulary
// has or takes the next free id. Several files may list a token: the first
// says how it is matched, and any can make it special.
func (v *vocabulary) add(token addedToken, listed map[int32]bool) error {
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
	v.special[token.ID] = v.special[token.ID] || token.Special
	if !listed[token.ID] {
		listed[token.ID] = true
		v.added = append(v.added, token)
	}
	return nil
}
