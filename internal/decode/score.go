package decode

import "github.com/lory-qa/lory/internal/tensor"

// maxScoredRows ends a group of candidates. Within a pass every token is
// compared with every other, so a long list goes through in groups. These leave
// room in the pass for other jobs.
const maxScoredRows = maxRows * 2 / 3

// scoring teacher-forces given candidates. Those in a pass form a trie, so a
// shared prefix is fed once.
type scoring struct {
	start     int32
	sequences []Sequence
	next      int      // the first candidate not yet planned
	wanted    []lookup // for the candidates of this pass
}

// lookup says where a token's logit will be, and where its log-probability goes.
type lookup struct {
	node    int32
	index   int
	logProb *float32
}

func newScoring(candidates [][]int32, start int32) *scoring {
	s := &scoring{start: start, sequences: make([]Sequence, len(candidates))}
	for i, tokens := range candidates {
		s.sequences[i] = Sequence{Tokens: tokens, LogProbs: make([]float32, len(tokens))}
	}
	return s
}

func (s *scoring) size() (width, nodes int) {
	for _, candidate := range s.sequences[s.next:min(s.next+maxScoredRows, len(s.sequences))] {
		width = min(width+len(candidate.Tokens), maxScoredRows)
	}
	return width, width
}

func (s *scoring) plan(t *tree, _ allowance) bool {
	type edge struct{ parent, token int32 }
	children := make(map[edge]int32)

	t.truncate(0)
	s.wanted = s.wanted[:0]
	root := t.add(noParent, s.start, tensor.Query{})
	for ; s.next < len(s.sequences) && len(t.tokens) < maxScoredRows; s.next++ {
		candidate, node := s.sequences[s.next], root
		for i, token := range candidate.Tokens {
			q := &t.queries[node]
			s.wanted = append(s.wanted, lookup{node, len(q.Tokens), &candidate.LogProbs[i]})
			q.Tokens = append(q.Tokens, token)
			if i == len(candidate.Tokens)-1 {
				break // nothing follows the last token, so it is never fed
			}
			e := edge{node, token}
			if _, ok := children[e]; !ok {
				children[e] = t.add(node, token, tensor.Query{})
			}
			node = children[e]
		}
	}
	return s.next == len(s.sequences)
}

func (s *scoring) absorb(_ *tree, predictions []tensor.Prediction) bool {
	for _, w := range s.wanted {
		p := predictions[w.node]
		*w.logProb = p.Tokens[w.index].Value - p.LogSum
	}
	return s.next == len(s.sequences)
}

func (s *scoring) results() []Sequence {
	return s.sequences
}
