package tokenizer

import (
	"slices"
	"unicode/utf8"
)

// A unigram model segments a word into the pieces whose scores have the highest
// sum (Kudo, "Subword Regularization", 2018).
type unigram struct {
	vocab        *vocabulary
	scores       []float64 // log-probabilities, by id
	unknownScore float64
}

func newUnigram(vocab *vocabulary, scores []float64) *unigram {
	const unknownPenalty = 10 // as in SentencePiece
	return &unigram{
		vocab:        vocab,
		scores:       scores,
		unknownScore: slices.Min(scores) - unknownPenalty,
	}
}

// A path is the best segmentation found so far of a word's first bytes.
type path struct {
	score float64
	id    int32 // of the last piece
	size  int32 // of the last piece, in bytes; 0 until there is a path
}

// offer keeps the better path, or the earlier of equals.
func (p *path) offer(score float64, id int32, size int) {
	if p.size == 0 || score > p.score {
		*p = path{score, id, int32(size)}
	}
}

// segment is the Viterbi algorithm.
func (u *unigram) segment(tokens []Token, word []byte, raw bool) []Token {
	var short [typicalWordBytes]path // keeps most words off the heap
	best := slices.Grow(short[:0], len(word)+1)[:len(word)+1]
	for start := 0; start < len(word); {
		start += u.advance(best[start:], word[start:], raw)
	}

	first := len(tokens)
	for end := len(word); end > 0; end -= int(best[end].size) {
		token := Token{best[end].id, end - int(best[end].size), end}
		if last := len(tokens) - 1; last >= first && token.ID == u.vocab.unknown && tokens[last].ID == token.ID {
			tokens[last].Start = token.Start // a run of unknown characters is one token
		} else {
			tokens = append(tokens, token)
		}
	}
	slices.Reverse(tokens[first:])
	return tokens
}

// advance extends the path best[0] by each piece that starts text, and returns
// the size of the first character.
func (u *unigram) advance(best []path, text []byte, raw bool) int {
	_, charSize := utf8.DecodeRune(text)
	charKnown := false
	var h prefixHash
	for i, b := range text {
		if h = h.next(b); !u.vocab.index.mayStartPiece(h) {
			break
		}
		size := i + 1
		if size < charSize {
			continue
		}
		if id := u.vocab.index.find(h, text[:size]); u.vocab.usable(id, raw) {
			best[size].offer(best[0].score+u.scores[id], id, size)
			charKnown = charKnown || size == charSize
		}
	}
	if !charKnown {
		best[charSize].offer(best[0].score+u.unknownScore, u.vocab.unknown, charSize)
	}
	return charSize
}
