//go:build realmodels

package tokenizer_test

import (
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lory-qa/lory/internal/hub"
	"github.com/lory-qa/lory/internal/tokenizer"
)

const benchmarkModel = "google/flan-t5-base"

// A digest summarises the results on the first texts of a source, as
// bench/reference/tokenizer.py does.
type digest struct {
	Texts               int
	IDs, Spans, Decoded string
}

func digestOf(tok *tokenizer.Tokenizer, texts []string) digest {
	ids, spans, decoded := sha256.New(), sha256.New(), sha256.New()
	for _, text := range texts {
		tokens := tok.EncodeRaw(text)
		for _, token := range tokens {
			fmt.Fprintln(ids, token.ID)
			fmt.Fprintln(spans, token.Start, token.End)
		}
		fmt.Fprintln(decoded, tok.Decode(tokenizer.IDs(tokens)))
	}
	short := func(sum []byte) string { return fmt.Sprintf("%.8x", sum) }
	return digest{len(texts), short(ids.Sum(nil)), short(spans.Sum(nil)), short(decoded.Sum(nil))}
}

func pull(tb testing.TB, model string) string {
	tb.Helper()
	dir, err := hub.FromEnv().Pull(tb.Context(), model, nil)
	if err != nil {
		tb.Fatal(err)
	}
	return dir
}

// textsOf returns our own edge cases, or the lines of a public data file.
func textsOf(tb testing.TB, source string) (texts []string) {
	tb.Helper()
	if source == "tiny.jsonl" {
		for _, r := range references(tb) {
			texts = append(texts, r.Text)
		}
		return texts
	}
	dir := cmp.Or(os.Getenv("LORY_DATA"), filepath.FromSlash("../../../shared/data"))
	unzipped, err := gzip.NewReader(strings.NewReader(read(tb, dir, source)))
	if err != nil {
		tb.Fatal(err)
	}
	data, err := io.ReadAll(unzipped)
	if err != nil {
		tb.Fatal(err)
	}
	return slices.Collect(strings.Lines(string(data)))
}

func TestRealModelsMatchTransformers(t *testing.T) {
	var digests map[string]map[string]digest // by model, then source
	if err := json.Unmarshal([]byte(read(t, "testdata", "digests.json")), &digests); err != nil {
		t.Fatal(err)
	}
	for model, sources := range digests {
		t.Run(model, func(t *testing.T) {
			eachFormat(t, pull(t, model), func(t *testing.T, tok *tokenizer.Tokenizer) {
				t.Helper()
				for source, want := range sources {
					if got := digestOf(tok, textsOf(t, source)[:want.Texts]); got != want {
						t.Errorf("%s: got %+v, want %+v", source, got, want)
					}
				}
			})
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	dir := pull(b, benchmarkModel)
	b.ReportAllocs()
	for b.Loop() {
		load(b, dir)
	}
}

func BenchmarkEncode(b *testing.B) {
	tok := load(b, pull(b, benchmarkModel))
	const size = 1 << 20
	oneWord := func(unit string) []string { return []string{strings.Repeat(unit, size/len(unit))} }
	for _, input := range []struct {
		name  string
		texts []string
	}{
		{"passages", textsOf(b, "boolq/dev.jsonl.gz")},
		{"German sentences", textsOf(b, "iwslt/train.slice.de-en.de.gz")},
		{"1 MB word", oneWord("internationalisation")},
		{"1 MB of accents", oneWord("\u0301")},
		{"1 MB of flags", oneWord("🇭")},
		{"1 MB of joined emoji", oneWord("👩\u200d")},
	} {
		b.Run(input.name, func(b *testing.B) {
			b.SetBytes(int64(len(strings.Join(input.texts, ""))))
			b.ReportAllocs()
			for b.Loop() {
				for _, text := range input.texts {
					tok.Encode(text)
				}
			}
		})
	}
}
