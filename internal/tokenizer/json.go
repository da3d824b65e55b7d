package tokenizer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
)

var errByteFallback = errors.New("byte_fallback is not supported")

// A component describes one stage of the pipeline, or a sequence of them.
type component struct {
	Type          string       `json:"type"`
	Normalizers   []*component `json:"normalizers"`
	PreTokenizers []*component `json:"pretokenizers"`
	Processors    []*component `json:"processors"`
	Decoders      []*component `json:"decoders"`

	Charsmap []byte                         `json:"precompiled_charsmap"`
	Pattern  struct{ Regex, String string } `json:"pattern"`
}

// steps lists the stages in c, with sequences flattened.
func (c *component) steps() []*component {
	if c == nil {
		return nil
	}
	if c.Type != "Sequence" {
		return []*component{c}
	}
	var steps []*component
	for _, child := range slices.Concat(c.Normalizers, c.PreTokenizers, c.Processors, c.Decoders) {
		steps = append(steps, child.steps()...)
	}
	return steps
}

// name is the type of c, and its pattern if it has one.
func (c *component) name() string {
	if pattern := cmp.Or(c.Pattern.Regex, c.Pattern.String); pattern != "" {
		return fmt.Sprintf("%s %q", c.Type, pattern)
	}
	return c.Type
}

// parseTokenizerJSON reads a whole tokenizer.json.
func (f *family) parseTokenizerJSON(data []byte) (*source, error) {
	s, in := &source{}, newScanner(data)
	for range in.items('{', '}') {
		switch key := in.key(); key {
		case "added_tokens":
			in.decode(&s.added)
		case "normalizer", "pre_tokenizer", "decoder":
			s.scanStages(in, key, f.stages)
		case "post_processor":
			s.scanStages(in, key, []string{"TemplateProcessing", "BertProcessing", "RobertaProcessing", "ByteLevel"})
		case "model":
			s.scanModel(in, f.model)
		default:
			in.decode(new(json.RawMessage))
		}
	}
	return s, in.finish()
}

// scanStages refuses the components that the family's stages do not stand in for.
func (s *source) scanStages(in *scanner, role string, allowed []string) {
	var c *component
	in.decode(&c)
	for _, step := range c.steps() {
		if !slices.Contains(allowed, step.name()) {
			in.fail(fmt.Errorf("%s %s is not supported for this tokenizer class", role, step.name()))
		}
		if step.Charsmap != nil {
			s.charsmap = step.Charsmap
		}
	}
}

// scanModel reads a model of the wanted type. Older files do not give theirs.
func (s *source) scanModel(in *scanner, want string) {
	for range in.items('{', '}') {
		switch key := in.key(); {
		case key == "vocab" && want == unigramModel:
			s.scanScores(in)
		case key == "vocab":
			s.pieces = scanIDs(in)
		case key == "merges" && want == bpeModel:
			s.scanMerges(in)
		default:
			var value any
			in.decode(&value)
			if err := checkModelSetting(want, key, value); err != nil {
				in.fail(err)
			}
		}
	}
	if want == bpeModel && s.merges == nil {
		in.fail(errors.New("model.merges is missing"))
	}
}

func checkModelSetting(model, key string, value any) error {
	switch {
	case key == "type" && value != model:
		return fmt.Errorf("model %q is not supported for this tokenizer class, which uses %s", value, model)
	case key == "merges":
		return fmt.Errorf("model %q is not supported for this tokenizer class, which uses %s", bpeModel, model)
	case key == "byte_fallback" && value == true:
		return errByteFallback
	case key == "continuing_subword_prefix" && model == wordPieceModel && value == continuation:
		return nil
	case (key == "continuing_subword_prefix" || key == "end_of_word_suffix") && value != nil && value != "":
		return fmt.Errorf("model.%s %q is not supported", key, value)
	}
	return nil
}

// scanScores reads a list of pieces with their scores.
func (s *source) scanScores(in *scanner) {
	const typicalEntryBytes = 32
	capacity := (len(in.text) - in.pos) / typicalEntryBytes
	s.pieces, s.scores = make([]string, 0, capacity), make([]float64, 0, capacity)
	for id := range in.items('[', ']') {
		in.expect('[')
		piece := in.string()
		in.accept(',')
		score, err := strconv.ParseFloat(in.number(), 64)
		if piece == "" || err != nil {
			in.fail(fmt.Errorf("model.vocab[%d] is not a piece and its score", id))
		}
		in.expect(']')
		s.pieces, s.scores = append(s.pieces, piece), append(s.scores, score)
	}
}

// scanIDs reads an object that maps pieces to ids. An id that it skips, as one
// made from a vocab.txt with a repeated line does, gets an empty piece.
func scanIDs(in *scanner) []string {
	const typicalEntryBytes = 14
	pieces := make([]string, 0, (len(in.text)-in.pos)/typicalEntryBytes)
	for range in.items('{', '}') {
		piece := in.key()
		id, err := strconv.Atoi(in.number())
		if err != nil || id < 0 || id > len(in.text) || id < len(pieces) && pieces[id] != "" {
			in.fail(fmt.Errorf("the id of piece %q is invalid or taken", piece))
			break
		}
		for len(pieces) <= id {
			pieces = append(pieces, "")
		}
		pieces[id] = piece
	}
	return pieces
}

// scanMerges reads a list of pairs, each a list or, in older files, a string.
func (s *source) scanMerges(in *scanner) {
	s.merges = make([]merge, 0, len(s.pieces))
	for range in.items('[', ']') {
		if !in.accept('[') {
			s.merges = append(s.merges, parseMerge(in.string()))
			continue
		}
		left := in.string()
		in.expect(',')
		s.merges = append(s.merges, merge{left, in.string()})
		in.expect(']')
	}
}

// skimTokenizerJSON reads only the ends of a Unigram tokenizer.json: its added
// tokens and the last piece of its vocabulary.
func skimTokenizerJSON(path string) (added []addedToken, last string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	if added, err = readAddedTokens(file); err != nil {
		return nil, "", err
	}
	last, err = readLastPiece(file)
	return added, last, err
}

// readAddedTokens reads a tokenizer.json only as far as its added tokens, which
// come before the bulk of the file.
func readAddedTokens(r io.Reader) (tokens []addedToken, err error) {
	decoder := json.NewDecoder(r)
	if _, err := decoder.Token(); err != nil { // the opening brace
		return nil, err
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		if key == "added_tokens" {
			err := decoder.Decode(&tokens)
			return tokens, err
		}
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// readLastPiece reads only the last entry of the Unigram vocabulary that ends a
// tokenizer.json.
func readLastPiece(r io.ReadSeeker) (string, error) {
	const tailBytes = 256
	if _, err := r.Seek(-tailBytes, io.SeekEnd); err != nil {
		return "", err
	}
	tail, err := io.ReadAll(r)
	if err != nil {
		return "", err
	}
	var entry [1]string // the score is dropped
	start := max(0, bytes.LastIndexByte(tail, '['))
	err = json.NewDecoder(bytes.NewReader(tail[start:])).Decode(&entry)
	return entry[0], err
}
