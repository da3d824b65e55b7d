package tokenizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

var errByteFallback = errors.New("byte_fallback is not supported")

// tokenizerJSON is the part of tokenizer.json that bears on single texts.
type tokenizerJSON struct {
	AddedTokens  []addedToken `json:"added_tokens"`
	Normalizer   *component   `json:"normalizer"`
	PreTokenizer *component   `json:"pre_tokenizer"`
	Decoder      *component   `json:"decoder"`
	Model        struct {
		Type         string          `json:"type"`  // older files have none
		Vocab        json.RawMessage `json:"vocab"` // its shape depends on Type
		ByteFallback bool            `json:"byte_fallback"`
	} `json:"model"`
}

// A component describes one stage of the pipeline, or a sequence of them.
type component struct {
	Type          string       `json:"type"`
	Normalizers   []*component `json:"normalizers"`
	PreTokenizers []*component `json:"pretokenizers"`
	Decoders      []*component `json:"decoders"`

	Charsmap []byte `json:"precompiled_charsmap"`
	Pattern  struct {
		Regex string `json:"Regex"`
	} `json:"pattern"`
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
	for _, child := range slices.Concat(c.Normalizers, c.PreTokenizers, c.Decoders) {
		steps = append(steps, child.steps()...)
	}
	return steps
}

// allow refuses any stage of c that is not of one of the given types.
func (c *component) allow(role string, types ...string) error {
	for _, step := range c.steps() {
		if !slices.Contains(types, step.Type) {
			return fmt.Errorf("%s %q is not supported", role, step.Type)
		}
	}
	return nil
}

// parseTokenizerJSON reads a whole tokenizer.json.
func parseTokenizerJSON(data []byte) (t5Source, error) {
	var file tokenizerJSON
	if err := json.Unmarshal(data, &file); err != nil {
		return t5Source{}, err
	}
	if err := file.checkT5(); err != nil {
		return t5Source{}, err
	}
	source := t5Source{added: file.AddedTokens}
	for _, step := range file.Normalizer.steps() {
		switch {
		case step.Type == "Precompiled":
			source.charsmap = step.Charsmap
		case step.Type == "Replace" && step.Pattern.Regex != " {2,}":
			return t5Source{}, errors.New(`normalizer "Replace" is supported only for runs of spaces`)
		}
	}
	var entries [][2]any
	if err := json.Unmarshal(file.Model.Vocab, &entries); err != nil {
		return t5Source{}, fmt.Errorf("model.vocab is not a Unigram vocabulary: %w", err)
	}
	for id, entry := range entries {
		piece, _ := entry[0].(string)
		score, ok := entry[1].(float64)
		if piece == "" || !ok {
			return t5Source{}, fmt.Errorf("model.vocab[%d] is not a piece and its score", id)
		}
		source.pieces = append(source.pieces, piece)
		source.scores = append(source.scores, score)
	}
	return source, nil
}

// checkT5 refuses components that T5's pipeline does not stand in for. Strip and
// Replace only tidy spaces, which splitting at white space does anyway.
func (f *tokenizerJSON) checkT5() error {
	switch {
	case f.Model.Type != "" && f.Model.Type != "Unigram":
		return fmt.Errorf("model %q is not supported", f.Model.Type)
	case f.Model.ByteFallback:
		return errByteFallback
	}
	return errors.Join(
		f.Normalizer.allow("normalizer", "Precompiled", "Strip", "Replace"),
		f.PreTokenizer.allow("pre_tokenizer", "WhitespaceSplit", "Metaspace"),
		f.Decoder.allow("decoder", "Metaspace"),
	)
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
