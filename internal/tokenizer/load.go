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
// spiece.model. Given both, it takes the vocabulary from spiece.model, which is
// many times quicker to read, unless the two disagree on the added tokens.
func Load(dir string) (*Tokenizer, error) {
	config, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	jsonPath := filepath.Join(dir, jsonFile)
	t, err := loadFile(filepath.Join(dir, spieceFile), config, func(data []byte) (t5Source, error) {
		source, err := parseSpiece(data)
		source.appendSentinels(config.Sentinels)
		return source, err
	})
	if err == nil && !t.supersededBy(jsonPath) {
		return t, nil
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	t, err = loadFile(jsonPath, config, parseTokenizerJSON)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has neither %s nor %s: %w", dir, jsonFile, spieceFile, fs.ErrNotExist)
	}
	return t, err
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

// supersededBy reports whether there is a tokenizer.json at path that has to be
// read in full: to get added tokens other than t's, or to say what is wrong with it.
func (t *Tokenizer) supersededBy(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	defer file.Close()
	added, err := readAddedTokens(file)
	return err != nil || !slices.Equal(added, t.vocab.added)
}
