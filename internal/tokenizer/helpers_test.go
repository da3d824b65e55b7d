package tokenizer_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/lory-qa/lory/internal/tokenizer"
)

const (
	tinyDir  = "testdata/tiny" // T5's
	tinySize = 390

	bertDir       = "testdata/families/bert"
	distilbertDir = "testdata/families/distilbert" // cased
	robertaDir    = "testdata/families/roberta"
	albertDir     = "testdata/families/albert"
	xlmRobertaDir = "testdata/families/xlm-roberta"
	xlnetDir      = "testdata/families/xlnet"

	spieceFile = "spiece.model"
	jsonFile   = "tokenizer.json"
	modelFile  = "config.json"
	configFile = "tokenizer_config.json"
)

// files maps file names to their contents.
type files map[string]string

// folder writes the files to a new folder, which is a T5's unless they say otherwise.
func (f files) folder(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	all := files{modelFile: `{"model_type":"t5"}`}
	maps.Copy(all, f)
	for name, content := range all {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}

func read(tb testing.TB, dir, name string) string {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

func load(tb testing.TB, dir string) *tokenizer.Tokenizer {
	tb.Helper()
	tok, err := tokenizer.Load(dir)
	if err != nil {
		tb.Fatal(err)
	}
	return tok
}

// eachFormat tests the tokenizer in dir as loaded from tokenizer.json without
// the older vocabulary files, from those without it, and from both.
func eachFormat(t *testing.T, dir string, test func(*testing.T, *tokenizer.Tokenizer)) {
	t.Helper()
	modern, legacy := files{}, files{}
	for _, name := range append(tokenizer.Files(), modelFile) {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			continue
		}
		if name != jsonFile {
			legacy[name] = string(data)
		}
		if filepath.Ext(name) == ".json" {
			modern[name] = string(data)
		}
	}
	for format, folder := range map[string]string{"modern": modern.folder(t), "legacy": legacy.folder(t), "both": dir} {
		if tokenizer.HasVocabulary(folder) || folder == dir {
			t.Run(format, func(t *testing.T) { test(t, load(t, folder)) })
		}
	}
}

// eachFamily tests a tiny tokenizer of each family.
func eachFamily(t *testing.T, test func(t *testing.T, dir string)) {
	t.Helper()
	for _, dir := range []string{tinyDir, bertDir, distilbertDir, robertaDir, albertDir, xlmRobertaDir, xlnetDir} {
		t.Run(filepath.Base(dir), func(t *testing.T) { test(t, dir) })
	}
}

// A reference is what Transformers makes of a text with a tiny tokenizer.
type reference struct {
	Text    string
	Tokens  [][3]int // id, start, end
	Decoded string
}

func references(tb testing.TB, dir string) []reference {
	tb.Helper()
	var all []reference
	for line := range bytes.Lines([]byte(read(tb, ".", dir+".jsonl"))) {
		var r reference
		if err := json.Unmarshal(line, &r); err != nil {
			tb.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}
