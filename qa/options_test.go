package qa_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/lory-qa/lory/qa"
)

func TestSplitOptions(t *testing.T) {
	for text, want := range map[string][]string{
		"(A) day (B) night":                    {"day", "night"},
		" A) x B) y\nC) z ":                    {"x", "y", "z"},
		"(A)x (B)y":                            {"x", "y"},
		"a. x b. y":                            {"x", "y"},
		"(G) w (H) x (J) y (K) z":              {"w", "x", "y", "z"},
		"1. about 2.5 m 2. 3.5 m":              {"about 2.5 m", "3.5 m"},
		"A. 40 B.C. B. 40 A.D.":                {"40 B.C.", "40 A.D."},
		"(A) f(B) (B) g":                       {"f(B)", "g"},
		"(A) vitamin (A) (B) a; b (C) (B) one": {"vitamin (A)", "a; b", "(B) one"},
		"(A) alone":                            nil,
		"(B) x (C) y":                          nil,
		"(A) x (C) y":                          nil,
		"pick (A) x (B) y":                     nil,
		"":                                     nil,
	} {
		if got := qa.SplitOptions(text); !slices.Equal(got, want) {
			t.Errorf("SplitOptions(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestJoinedOptionsSplitBack(t *testing.T) {
	if got, want := qa.JoinOptions([]string{"x", "y"}), "(A) x (B) y"; got != want {
		t.Errorf("JoinOptions = %q, want %q", got, want)
	}
	rapid.Check(t, func(t *rapid.T) {
		options := rapid.SliceOfN(rapid.StringMatching(`[a-zé1-3(;.]+( [a-zA-C.]+)?`), 2, 60).Draw(t, "options")
		if got := qa.SplitOptions(qa.JoinOptions(options)); !slices.Equal(got, options) {
			t.Fatalf("got %q", got)
		}
	})
}
