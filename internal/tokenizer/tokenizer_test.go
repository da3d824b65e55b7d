package tokenizer_test

import (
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
	eachFormat(t, tinyDir, func(t *testing.T, tok *tokenizer.Tokenizer) {
		t.Helper()
		for _, want := range references(t) {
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
}

func TestSpansCoverWhatWasWritten(t *testing.T) {
	tok := load(t, tinyDir)
	for text, want := range map[string]string{
		"Cafe\u0301":     "Cafe\u0301",
		"\ufeffﬁsh\r\n":  "ﬁsh",
		"\x01owls hunt ": "owls hunt",
		" \xff ":         "\xff",
	} {
		tokens := tok.Encode(text)
		if got := text[tokens[0].Start:tokens[len(tokens)-1].End]; got != want {
			t.Errorf("tokens of %q cover %q, want %q", text, got, want)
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
	}))
	return strings.Join(rapid.SliceOf(fragment).Draw(t, "fragments"), "")
})

func TestEncodeTreatsTextAsData(t *testing.T) {
	tok := load(t, tinyDir)
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText.Draw(t, "text")
		for _, token := range tok.Encode(text) {
			if token.ID == tok.Unknown() {
				if source := text[token.Start:token.End]; strings.Contains(source, "unk") {
					t.Fatalf("%q became the unknown token", source)
				}
			} else if piece := tok.Piece(token.ID); strings.HasPrefix(piece, "<") {
				t.Fatalf("got the special token %s", piece)
			}
		}
	})
}

func TestSpansAreOrderedWholeCharacters(t *testing.T) {
	tok := load(t, tinyDir)
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText.Draw(t, "text")
		for _, tokens := range [][]tokenizer.Token{tok.Encode(text), tok.EncodeRaw(text)} {
			var previous tokenizer.Token
			for _, token := range tokens {
				if token.Start < previous.Start || token.End < previous.End || token.Start >= token.End {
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

func TestHugeWordFromManyGoroutines(t *testing.T) {
	tok := load(t, tinyDir)
	word := strings.Repeat("question", 1<<17)
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() {
			if tok.Decode(tokenizer.IDs(tok.Encode(word))) != word {
				t.Error("the word did not survive encoding")
			}
		})
	}
	group.Wait()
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
