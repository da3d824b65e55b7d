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
	tinyDir    = "testdata/tiny"
	tinySize   = 390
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

// eachFormat tests the tokenizer in dir as loaded from each of its files alone.
func eachFormat(t *testing.T, dir string, test func(*testing.T, *tokenizer.Tokenizer)) {
	t.Helper()
	for _, name := range []string{spieceFile, jsonFile} {
		t.Run(name, func(t *testing.T) { test(t, load(t, files{name: read(t, dir, name)}.folder(t))) })
	}
}

// A reference is what Transformers makes of a text with the tiny tokenizer.
type reference struct {
	Text    string
	Tokens  [][3]int // id, start, end
	Decoded string
}

func references(tb testing.TB) []reference {
	tb.Helper()
	var all []reference
	for line := range bytes.Lines([]byte(read(tb, "testdata", "tiny.jsonl"))) {
		var r reference
		if err := json.Unmarshal(line, &r); err != nil {
			tb.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}
