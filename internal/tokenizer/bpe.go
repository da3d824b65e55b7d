package tokenizer

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A merge joins two neighbouring pieces.
type merge struct{ left, right string }

func parseMerge(line string) merge {
	left, right, _ := strings.Cut(line, " ")
	return merge{left, right}
}

// A bpe model starts from single characters and keeps applying the merge of
// the lowest rank (Sennrich et al., "Neural Machine Translation of Rare Words
// with Subword Units", 2016).
//
// Merges are filed under the piece that they make, so the vocabulary's index
// finds them and loading builds no table of pairs.
type bpe struct {
	vocab  *vocabulary
	latest []int32 // by id: the rank of the last merge that makes it, or noRank
	rules  []rule  // by rank
}

type rule struct {
	leftSize int32
	earlier  int32 // the rank of another merge that makes the same piece, or noRank
}

const noRank = -1

func newBPE(vocab *vocabulary, merges []merge) (*bpe, error) {
	b := &bpe{vocab, slices.Repeat([]int32{noRank}, len(vocab.pieces)), make([]rule, len(merges))}
	var joined []byte
	for rank, m := range merges {
		joined = append(append(joined[:0], m.left...), m.right...)
		id := vocab.index.lookup(joined)
		if id < 0 || m.left == "" || m.right == "" {
			return nil, fmt.Errorf("merge %d, of %q and %q, does not make a piece of the vocabulary", rank+1, m.left, m.right)
		}
		b.rules[rank] = rule{int32(len(m.left)), b.latest[id]}
		b.latest[id] = int32(rank)
	}
	return b, nil
}

// rank returns that of the merge of pair[:leftSize] with the rest, or noRank.
func (b *bpe) rank(pair []byte, leftSize int32, raw bool) int32 {
	id := b.vocab.index.lookup(pair)
	if !b.vocab.usable(id, raw) {
		return noRank
	}
	rank := b.latest[id]
	for rank != noRank && b.rules[rank].leftSize != leftSize {
		rank = b.rules[rank].earlier
	}
	return rank
}

// A symbol is a part of a word, stored at the index of its first byte.
type symbol struct {
	previous, next int32 // where its neighbours start
	rank           int32 // of its merge with the next, or noRank
}

func (b *bpe) segment(tokens []Token, word []byte, raw bool) []Token {
	var (
		shortWord  [typicalWordBytes]symbol // these keep most words off the heap
		shortQueue [typicalWordBytes]candidate
	)
	symbols, queue := slices.Grow(shortWord[:0], len(word))[:len(word)], mergeQueue(shortQueue[:0])
	size := int32(len(word))
	for previous, start := int32(-1), int32(0); start < size; previous, start = start, symbols[start].next {
		_, charSize := utf8.DecodeRune(word[start:])
		symbols[start] = symbol{previous, start + int32(charSize), noRank}
	}

	// offer queues the merge of the symbol at start with the next one.
	offer := func(queue mergeQueue, start int32) mergeQueue {
		s := &symbols[start]
		if s.rank = noRank; s.next < size {
			s.rank = b.rank(word[start:symbols[s.next].next], s.next-start, raw)
		}
		if s.rank == noRank {
			return queue
		}
		return queue.push(newCandidate(s.rank, start))
	}
	for start := int32(0); start < size; start = symbols[start].next {
		queue = offer(queue, start)
	}
	for len(queue) > 0 {
		start, rank := queue[0].start(), queue[0].rank()
		queue = queue.pop()
		left := &symbols[start]
		if left.rank != rank { // another merge has taken one of the two
			continue
		}
		right := &symbols[left.next]
		left.next, right.rank = right.next, noRank
		if left.next < size {
			symbols[left.next].previous = start
		}
		if queue = offer(queue, start); left.previous >= 0 {
			queue = offer(queue, left.previous)
		}
	}

	for start := int32(0); start < size; start = symbols[start].next {
		end := symbols[start].next
		id := b.vocab.index.lookup(word[start:end])
		if !b.vocab.usable(id, raw) {
			id = b.vocab.unknown
		}
		tokens = append(tokens, Token{id, int(start), int(end)})
	}
	return tokens
}

// A candidate is a possible merge. Candidates sort by rank, then from the left.
type candidate uint64

func newCandidate(rank, start int32) candidate { return candidate(rank)<<32 | candidate(start) }
func (c candidate) rank() int32                { return int32(c >> 32) }
func (c candidate) start() int32               { return int32(c) }

// A mergeQueue is a binary heap with the least candidate first. Unlike
// container/heap, it does not allocate for each one.
type mergeQueue []candidate

func (q mergeQueue) push(c candidate) mergeQueue {
	q = append(q, c)
	for i := len(q) - 1; i > 0 && q[i] < q[(i-1)/2]; i = (i - 1) / 2 {
		q[i], q[(i-1)/2] = q[(i-1)/2], q[i]
	}
	return q
}

// pop drops the first candidate.
func (q mergeQueue) pop() mergeQueue {
	last := len(q) - 1
	q[0] = q[last]
	for parent, child := 0, 1; child < last; parent, child = child, 2*child+1 {
		if child+1 < last && q[child+1] < q[child] {
			child++
		}
		if q[parent] <= q[child] {
			break
		}
		q[parent], q[child] = q[child], q[parent]
	}
	return q[:last]
}
