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
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lory-qa/lory/internal/hub"
	"github.com/lory-qa/lory/internal/tokenizer"
)

const xquad = "xquad/xquad.en.json.gz"

// A digest summarises the results on the first texts of a source, as
// bench/reference/tokenizer.py does.
type digest struct {
	Texts                       int
	IDs, Spans, Decoded, Framed string
}

func digestOf(tok *tokenizer.Tokenizer, texts []string) digest {
	const framedTexts = 100 // each alone, and paired with the one before
	ids, spans, decoded, framed := sha256.New(), sha256.New(), sha256.New(), sha256.New()
	previous := tokenizer.IDs(tok.EncodeRaw(texts[len(texts)-1]))
	for i, text := range texts {
		tokens := tok.EncodeRaw(text)
		for _, token := range tokens {
			fmt.Fprintln(ids, token.ID)
			fmt.Fprintln(spans, token.Start, token.End)
		}
		fmt.Fprintln(decoded, tok.Decode(tokenizer.IDs(tokens)))
		if i < framedTexts {
			first := tokenizer.IDs(tokens)
			for _, f := range []tokenizer.Framed{tok.Frame(first, nil), tok.Frame(first, previous)} {
				for j, id := range f.IDs {
					fmt.Fprintln(framed, id, f.Segments[j])
				}
			}
			previous = first
		}
	}
	short := func(sum []byte) string { return fmt.Sprintf("%.8x", sum) }
	return digest{len(texts), short(ids.Sum(nil)), short(spans.Sum(nil)), short(decoded.Sum(nil)), short(framed.Sum(nil))}
}

func pull(tb testing.TB, model string) string {
	tb.Helper()
	dir, err := hub.FromEnv().Pull(tb.Context(), model, nil)
	if err != nil {
		tb.Fatal(err)
	}
	return dir
}

// textsOf returns our own edge cases, the passages and questions of XQuAD, or
// the lines of another public data file.
func textsOf(tb testing.TB, source string) (texts []string) {
	tb.Helper()
	if source == "tiny.jsonl" {
		for _, r := range references(tb, tinyDir) {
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
	if source != xquad {
		return slices.Collect(strings.Lines(string(data)))
	}
	var file struct {
		Data []struct {
			Paragraphs []struct {
				Context string
				QAs     []struct{ Question string }
			}
		}
	}
	if err := json.Unmarshal(data, &file); err != nil {
		tb.Fatal(err)
	}
	for _, article := range file.Data {
		for _, paragraph := range article.Paragraphs {
			texts = append(texts, paragraph.Context)
			for _, qa := range paragraph.QAs {
				texts = append(texts, qa.Question)
			}
		}
	}
	return texts
}

func TestRealModelsMatchTransformers(t *testing.T) {
	var digests map[string]struct{ Published, Legacy map[string]digest } // by model, then source
	if err := json.Unmarshal([]byte(read(t, "testdata", "digests.json")), &digests); err != nil {
		t.Fatal(err)
	}
	for model, recorded := range digests {
		t.Run(model, func(t *testing.T) {
			eachFormat(t, pull(t, model), func(t *testing.T, tok *tokenizer.Tokenizer) {
				t.Helper()
				sources := recorded.Published
				if recorded.Legacy != nil && path.Base(t.Name()) == "legacy" {
					sources = recorded.Legacy
				}
				for source, want := range sources {
					if got := digestOf(tok, textsOf(t, source)[:want.Texts]); got != want {
						t.Errorf("%s: got %+v, want %+v", source, got, want)
					}
				}
			})
		})
	}
}

// eachModel runs a benchmark on one real tokenizer of each kind.
func eachModel(b *testing.B, benchmark func(b *testing.B, dir string)) {
	b.Helper()
	for _, model := range []string{
		"google/flan-t5-base", "google-bert/bert-base-uncased", "FacebookAI/roberta-base", "albert/albert-base-v2", "FacebookAI/xlm-roberta-base",
	} {
		b.Run(path.Base(model), func(b *testing.B) { benchmark(b, pull(b, model)) })
	}
}

func BenchmarkLoad(b *testing.B) {
	eachModel(b, func(b *testing.B, dir string) {
		b.Helper()
		b.ReportAllocs()
		for b.Loop() {
			load(b, dir)
		}
	})
}

func BenchmarkEncode(b *testing.B) { eachModel(b, benchmarkEncode) }

func benchmarkEncode(b *testing.B, dir string) {
	b.Helper()
	tok := load(b, dir)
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
