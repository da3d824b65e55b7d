package tokenizer_test

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/lory-qa/lory/internal/tokenizer"
)

func TestMatchesTransformers(t *testing.T) {
	eachFamily(t, func(t *testing.T, dir string) {
		t.Helper()
		eachFormat(t, dir, func(t *testing.T, tok *tokenizer.Tokenizer) {
			t.Helper()
			for _, want := range references(t, dir) {
				tokens := tok.EncodeRaw(want.Text)
				got := reference{want.Text, [][3]int{}, tok.Decode(tokenizer.IDs(tokens))}
				for _, token := range tokens {
					got.Tokens = append(got.Tokens, [3]int{int(token.ID), token.Start, token.End})
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("%q (-want +got):\n%s", want.Text, diff)
				}
			}
		})
	})
}

func TestFramesMatchTransformers(t *testing.T) {
	var cases []struct {
		Folder        string
		Texts         []string
		IDs, Segments []int32
	}
	if err := json.Unmarshal([]byte(read(t, "testdata", "frames.json")), &cases); err != nil {
		t.Fatal(err)
	}
	for _, want := range cases {
		tok := load(t, filepath.Join("testdata", want.Folder))
		var texts [2][]int32
		for i, text := range want.Texts {
			texts[i] = tokenizer.IDs(tok.Encode(text))
		}
		got := tok.Frame(texts[0], texts[1])
		if !slices.Equal(got.IDs, want.IDs) || !slices.Equal(got.Segments, want.Segments) {
			t.Errorf("got %+v, want %+v", got, want)
		}
		for i, start := range []int{got.First, got.Second} {
			if !slices.Equal(got.IDs[start:][:len(texts[i])], texts[i]) {
				t.Errorf("%s: text %d is not at %d in %v", want.Folder, i, start, got.IDs)
			}
		}
	}
}

func TestMask(t *testing.T) {
	for dir, want := range map[string]string{
		tinyDir: "", bertDir: "[MASK]", robertaDir: "<mask>", albertDir: "[MASK]", xlmRobertaDir: "<mask>", xlnetDir: "<mask>",
	} {
		tok := load(t, dir)
		if id, ok := tok.Mask(); ok != (want != "") || tok.Piece(id) != want {
			t.Errorf("%s: Mask() = %d, %t, want the id of %q", dir, id, ok, want)
		}
	}
}

func TestSpansCoverWhatWasWritten(t *testing.T) {
	for _, dir := range []string{tinyDir, bertDir, albertDir, xlnetDir} {
		tok := load(t, dir)
		for text, want := range map[string]string{
			"Cafe\u0301":     "Cafe\u0301",
			"\ufeffﬁsh\r\n":  "ﬁsh",
			"\x01owls hunt ": "owls hunt",
			" \xff ":         "\xff",
			"``owls''":       "``owls''",
		} {
			tokens := tok.Encode(text)
			if got := text[tokens[0].Start:tokens[len(tokens)-1].End]; got != want {
				t.Errorf("%s: tokens of %q cover %q, want %q", dir, text, got, want)
			}
		}
	}
}

func TestUnknownTokensPointAtTheirCharacters(t *testing.T) {
	tok := load(t, tinyDir)
	const text = "Győr {a} x < 3 \\\\ a\xffb"
	var got []string
	for _, token := range tok.Encode(text) {
		if token.ID == tok.Unknown() {
			got = append(got, text[token.Start:token.End])
		}
	}
	if want := []string{"ő", "{", "}", "<", `\\`, "\xff"}; !slices.Equal(got, want) {
		t.Errorf("unknown parts are %q, want %q", got, want)
	}
}

// awkwardText mixes words with the fragments that each stage treats specially.
var awkwardText = rapid.Custom(func(t *rapid.T) string {
	fragment := rapid.OneOf(rapid.StringN(1, 2, -1), rapid.SampledFrom([]string{
		"owls", "e", " ", "\r\n", "▁", "\u0301", "\u200d", "ﬁ", "\x01", "\xff", "\xe2\x96", "🇭",
		"</s>", "<pad>", "<unk>", "<extra_id_0>", "＜/s>", "<pa\x01d>",
		"[SEP]", "[MASK]", "[SE\x01P]", "<s>", "<mask>", "<MASK>", "<sep>", "<eod>", "''", "'s", "İ", "猫", "한",
	}))
	return strings.Join(rapid.SliceOf(fragment).Draw(t, "fragments"), "")
})

// checkEachFamily checks a property of each family's tokenizer.
func checkEachFamily(t *testing.T, property func(t *rapid.T, tok *tokenizer.Tokenizer)) {
	t.Helper()
	eachFamily(t, func(t *testing.T, dir string) {
		t.Helper()
		tok := load(t, dir)
		rapid.Check(t, func(t *rapid.T) { property(t, tok) })
	})
}

func TestEncodeTreatsTextAsData(t *testing.T) {
	special := regexp.MustCompile(`^[<\[].+[>\]]$`)
	checkEachFamily(t, func(t *rapid.T, tok *tokenizer.Tokenizer) {
		text := awkwardText.Draw(t, "text")
		for _, token := range tok.Encode(text) {
			if token.ID == tok.Unknown() {
				if source := text[token.Start:token.End]; source == "<unk>" {
					t.Fatalf("%q became the unknown token", source)
				}
			} else if piece := tok.Piece(token.ID); special.MatchString(piece) {
				t.Fatalf("got the special token %s", piece)
			}
		}
	})
}

func TestSpansAreOrderedWholeCharacters(t *testing.T) {
	checkEachFamily(t, func(t *rapid.T, tok *tokenizer.Tokenizer) {
		text := awkwardText.Draw(t, "text")
		for _, tokens := range [][]tokenizer.Token{tok.Encode(text), tok.EncodeRaw(text)} {
			var previous tokenizer.Token
			for _, token := range tokens {
				blank := strings.Trim(tok.Piece(token.ID), "Ġ") == ""
				if token.Start < previous.Start || token.End < previous.End || token.Start == token.End && !blank {
					t.Fatalf("%v follows %v", token, previous)
				}
				if source := text[token.Start:token.End]; utf8.ValidString(text) && !utf8.ValidString(source) {
					t.Fatalf("%v cuts a character: %q", token, source)
				}
				previous = token
			}
		}
	})
}

func TestDecodeInvertsEncode(t *testing.T) {
	tok := load(t, tinyDir)
	words := rapid.SliceOf(rapid.StringMatching(`[a-zA-Z0-9$=;():?.,'"-]{1,60}`))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(words.Draw(t, "words"), " ")
		if got := tok.Decode(tokenizer.IDs(tok.Encode(text))); got != text {
			t.Fatalf("got %q, want %q", got, text)
		}
	})
}

func TestByteLevelLosesNothing(t *testing.T) {
	tok := load(t, robertaDir)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(awkwardText, rapid.String()).Draw(t, "text")
		if got, want := tok.Decode(tokenizer.IDs(tok.Encode(text))), strings.ToValidUTF8(text, "\ufffd"); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

// A quadratic stage would keep this test from ending.
func TestHugeWordsFromManyGoroutines(t *testing.T) {
	eachFamily(t, func(t *testing.T, dir string) {
		t.Helper()
		tok := load(t, dir)
		var group sync.WaitGroup
		for _, unit := range []string{"question", "a", " ", "\u0301"} {
			group.Go(func() {
				word := "x" + strings.Repeat(unit, 1<<18/len(unit)) + "x"
				if tokens := tok.Encode(word); tokens[0].Start != 0 || tokens[len(tokens)-1].End != len(word) {
					t.Errorf("the tokens do not cover a run of %q", unit)
				}
			})
		}
		group.Wait()
	})
}

func TestVocabulary(t *testing.T) {
	eachFormat(t, tinyDir, func(t *testing.T, tok *tokenizer.Tokenizer) {
		t.Helper()
		if tok.Size() != tinySize {
			t.Errorf("Size() = %d, want %d", tok.Size(), tinySize)
		}
		ids := []int32{-1, 0, 1, tok.Unknown(), tinySize - 100, tinySize - 1, tinySize}
		for i, want := range []string{"", "<pad>", "</s>", "<unk>", "<extra_id_99>", "<extra_id_0>", ""} {
			if got := tok.Piece(ids[i]); got != want {
				t.Errorf("Piece(%d) = %q, want %q", ids[i], got, want)
			}
		}
		if got := tok.Decode(slices.Concat(ids, tokenizer.IDs(tok.Encode("owls")), ids)); got != "owls" {
			t.Errorf("Decode kept special or stray ids: %q", got)
		}
	})
}
