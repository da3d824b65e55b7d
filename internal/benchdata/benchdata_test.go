package benchdata

import (
	"bytes"
	"compress/gzip"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lory-qa/lory/qa"
)

func compressed(t *testing.T, text string) string {
	t.Helper()
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	if _, err := w.Write([]byte(text)); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "data.gz")
	if err := os.WriteFile(path, b.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReaders(t *testing.T) {
	for name, tt := range map[string]struct {
		read func(string) ([]qa.Record, error)
		text string
		want qa.Values
	}{
		"Choices": {
			Choices,
			`{"id":"1","answerKey":"3","fact1":"Owls are nocturnal.","question":{"stem":"When?","choices":[` +
				`{"label":"1","text":"noon"},{"label":"2","text":"night"},{"label":"3","text":"night"}]}}`,
			qa.Values{Question: "When?", Options: []string{"noon", "night"}, Answer: "night", Explanation: "Owls are nocturnal."},
		},
		"SQuAD": {
			SQuAD,
			`{"data":[{"paragraphs":[{"context":"At night.","qas":[{"id":"1","question":"When?","answers":[{"text":"night"}]}]}]}]}`,
			qa.Values{Question: "When?", Context: "At night.", Answer: "night"},
		},
		"Challenge300": {Challenge300, `{"id":"1","question":"When?"}`, qa.Values{Question: "When?"}},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := tt.read(compressed(t, tt.text+"\n"))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff([]qa.Record{{ID: "1", Values: tt.want}}, got); diff != "" {
				t.Error(diff)
			}
			if _, err := tt.read(compressed(t, tt.text+"\n{")); err == nil || !strings.Contains(err.Error(), "item 2") {
				t.Errorf("a cut file gave error %v, want one naming item 2", err)
			}
		})
	}
}

func TestF1(t *testing.T) {
	for _, tt := range []struct {
		prediction, gold string
		want             float64
	}{
		{"The Owl!", "an owl", 1},
		{"owl owl hunts", "owl sleeps", 0.4},
		{"", "owl", 0},
		{"", "", 1},
	} {
		if got := F1(tt.prediction, tt.gold); math.Abs(got-tt.want) > 1e-9 {
			t.Errorf("F1(%q, %q) = %v, want %v", tt.prediction, tt.gold, got, tt.want)
		}
	}
}
