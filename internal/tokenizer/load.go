package tokenizer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const (
	spieceFile = "spiece.model"
	jsonFile   = "tokenizer.json"
)

// Load reads the tokenizer of the model in dir, from tokenizer.json or
// spiece.model. Given both, tokenizer.json decides, but spiece.model is many
// times quicker to read and is used if the two look alike.
func Load(dir string) (*Tokenizer, error) {
	config, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	t, err := loadFile(filepath.Join(dir, spieceFile), config, func(data []byte) (t5Source, error) {
		source, err := parseSpiece(data)
		source.appendSentinels(config.Sentinels)
		return source, err
	})
	jsonPath := filepath.Join(dir, jsonFile)
	_, jsonErr := os.Stat(jsonPath)
	hasSpiece, hasJSON := !errors.Is(err, fs.ErrNotExist), !errors.Is(jsonErr, fs.ErrNotExist)
	switch {
	case !hasSpiece && !hasJSON:
		return nil, fmt.Errorf("%s has neither %s nor %s", dir, jsonFile, spieceFile)
	case !hasJSON, err == nil && t.looksLike(jsonPath):
		return t, err
	}
	return loadFile(jsonPath, config, parseTokenizerJSON)
}

func loadFile(path string, config config, parse func([]byte) (t5Source, error)) (*Tokenizer, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	source, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	source.added = append(source.added, config.addedTokens()...)
	t, err := newT5(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// looksLike reports whether the tokenizer.json at path has t's added tokens and
// ends with t's last piece. Extending a tokenizer changes one or the other.
func (t *Tokenizer) looksLike(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	added, err := readAddedTokens(file)
	if err != nil || !slices.Equal(added, t.vocab.added) {
		return false
	}
	last, err := readLastPiece(file)
	return err == nil && last == t.vocab.pieces[t.vocab.modelSize-1]
}

// Files returns the names of all the files that [Load] may read.
func Files() []string {
	return []string{jsonFile, spieceFile, "tokenizer_config.json", "added_tokens.json"}
}
