package tokenizer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"
)

const (
	modelConfigFile = "config.json"

	configFile   = "tokenizer_config.json"
	specialsFile = "special_tokens_map.json"
	addedFile    = "added_tokens.json"

	jsonFile          = "tokenizer.json"
	spieceFile        = "spiece.model"
	fairseqSpieceFile = "sentencepiece.bpe.model" // a Unigram model, despite its name
	vocabTextFile     = "vocab.txt"
	vocabJSONFile     = "vocab.json"
	mergesFile        = "merges.txt"
)

// Files returns the names of all the files that [Load] may read, other than the
// model's config.json. Settings come before vocabularies, so a folder that is
// filled in this order has its settings once [HasVocabulary] holds.
func Files() []string {
	return []string{
		configFile, specialsFile, addedFile,
		jsonFile, spieceFile, fairseqSpieceFile, vocabTextFile, vocabJSONFile, mergesFile,
	}
}

// HasVocabulary reports whether dir has the vocabulary files of any family.
func HasVocabulary(dir string) bool {
	return hasAll(dir, jsonFile) || slices.ContainsFunc(families(), func(f family) bool { return hasAll(dir, f.legacy...) })
}

func hasAll(dir string, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err != nil
	})
}

// A source is what the vocabulary files say, whatever their format.
type source struct {
	pieces []string // by id
	added  []addedToken

	scores   []float64 // Unigram's, by id
	charsmap []byte
	merges   []merge // BPE's, by rank
}

// Load reads the tokenizer of the model in dir, from tokenizer.json or else
// from its family's older files.
func Load(dir string) (*Tokenizer, error) {
	c, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	f, err := c.family(dir)
	if err != nil {
		return nil, err
	}
	c.specials = c.or(f.specials)

	var s *source
	name := jsonFile
	switch {
	case hasAll(dir, jsonFile):
		if t, ok := f.loadQuickly(dir, c); ok {
			return t, nil
		}
		s, err = parseFile(dir, jsonFile, f.parseTokenizerJSON)
	case hasAll(dir, f.legacy...):
		name = strings.Join(f.legacy, " with ")
		s, err = f.readLegacy(dir, c)
	default:
		err = fmt.Errorf("%s has neither %s nor %s", dir, jsonFile, strings.Join(f.legacy, " with "))
	}
	if err != nil {
		return nil, err
	}
	t, err := f.build(s, c)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, name), err)
	}
	return t, nil
}

// loadQuickly takes the pieces from a SentencePiece model, which is quicker
// to read, if tokenizer.json's end with the same one and its added
// tokens fit them. Extending a vocabulary changes one or the other.
func (f *family) loadQuickly(dir string, c *config) (t *Tokenizer, ok bool) {
	if !f.mirrored {
		return nil, false
	}
	s, err := f.readLegacy(dir, c)
	if err != nil {
		return nil, false
	}
	added, last, err := skimTokenizerJSON(filepath.Join(dir, jsonFile))
	if err != nil || last != s.pieces[len(s.pieces)-1] {
		return nil, false
	}
	s.added = append(added, s.added...)
	t, err = f.build(s, c)
	return t, err == nil
}

// parseFile names the file in any error.
func parseFile[T any](dir, name string, parse func([]byte) (T, error)) (parsed T, err error) {
	path := filepath.Join(dir, name)
	data, err := os.ReadFile(path)
	if err != nil {
		return parsed, err
	}
	if parsed, err = parse(data); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return parsed, err
}

// asString saves copying the contents of a file, which nothing changes.
func asString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

func (f *family) build(s *source, c *config) (*Tokenizer, error) {
	if len(s.pieces) == 0 {
		return nil, errors.New("the vocabulary is empty")
	}
	v, err := newVocabulary(s.pieces, slices.Concat(s.added, c.addedTokens()), c.specials)
	if err != nil {
		return nil, err
	}
	t := &Tokenizer{vocab: v, mask: v.id(c.Mask.Content), maxLength: c.MaxLength}
	t.single, t.pair = f.frames(v.id(c.Cls.Content), v.id(c.Sep.Content))
	if err := f.assemble(t, s, c); err != nil {
		return nil, err
	}
	t.indexAdded()
	return t, nil
}
