package tokenizer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// readVocabText reads BERT's vocabulary, a piece on each line.
func readVocabText(dir string, _ *config) (*source, error) {
	pieces, err := parseFile(dir, vocabTextFile, parseLines)
	return &source{pieces: pieces}, err
}

// readVocabAndMerges reads RoBERTa's vocabulary.
func readVocabAndMerges(dir string, _ *config) (*source, error) {
	pieces, err := parseFile(dir, vocabJSONFile, func(data []byte) ([]string, error) {
		in := newScanner(data)
		pieces := scanIDs(in)
		return pieces, in.finish()
	})
	if err != nil {
		return nil, err
	}
	lines, err := parseFile(dir, mergesFile, parseLines)
	merges := make([]merge, 0, len(lines))
	for _, line := range lines {
		if !strings.HasPrefix(line, "#version") {
			merges = append(merges, parseMerge(line))
		}
	}
	return &source{pieces: pieces, merges: merges}, err
}

// parseLines returns the lines of a file without their trailing white space.
func parseLines(data []byte) ([]string, error) {
	if !utf8.Valid(data) {
		return nil, errNotUTF8
	}
	text := asString(data)
	lines := make([]string, 0, strings.Count(text, "\n")+1)
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRightFunc(line, unicode.IsSpace))
	}
	return lines, nil
}

func readSpiece(dir string, _ *config) (*source, error) {
	return parseFile(dir, spieceFile, parseSpiece)
}

// readT5Spiece adds the tokens that T5 has beyond its SentencePiece model, from
// <extra_id_99>, or however many c asks for, down to <extra_id_0>.
func readT5Spiece(dir string, c *config) (*source, error) {
	s, err := readSpiece(dir, c)
	if err != nil {
		return nil, err
	}
	for n := c.Sentinels - 1; n >= 0; n-- {
		content := fmt.Sprintf("<extra_id_%d>", n)
		s.added = append(s.added, addedToken{ID: int32(len(s.pieces)), Content: content, Special: true})
		s.pieces, s.scores = append(s.pieces, content), append(s.scores, 0)
	}
	return s, nil
}

// readFairseqSpiece renumbers a SentencePiece model as XLM-RoBERTa does: four
// special tokens replace its first three, and the mask comes last.
func readFairseqSpiece(dir string, _ *config) (*source, error) {
	s, err := parseFile(dir, fairseqSpieceFile, parseSpiece)
	if err != nil {
		return nil, err
	}
	replaced := min(3, len(s.pieces))
	s.pieces = append(slices.Replace(s.pieces, 0, replaced, "<s>", "<pad>", "</s>", "<unk>"), "<mask>")
	s.scores = append(slices.Replace(s.scores, 0, replaced, 0, 0, 0, 0), 0)
	return s, nil
}
