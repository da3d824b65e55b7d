//go:build realmodels

package load_test

import (
	"path"
	"testing"

	"github.com/lory-qa/lory/internal/load"
)

func TestPublishedEncodersMatchTransformers(t *testing.T) {
	for _, name := range []string{
		"google-bert/bert-base-uncased",
		"cross-encoder/ms-marco-MiniLM-L6-v2",
		"FacebookAI/roberta-base",
		"deepset/roberta-base-squad2",
		"FacebookAI/xlm-roberta-base",
		"distilbert/distilbert-base-uncased",
		"distilbert/distilbert-base-cased-distilled-squad",
		"distilbert/distilbert-base-uncased-finetuned-sst-2-english",
		"albert/albert-base-v2",
		"facebook/bart-large-mnli",
	} {
		t.Run(path.Base(name), func(t *testing.T) {
			cases := readEncoded(t, "../../testdata/reference/"+path.Base(name)+".json")
			largest, _ := outputErrors(t, open(t, name, load.Options{Exact: true}), cases)
			t.Logf("largest error %.1e", largest)
			if !(largest < 1e-3) {
				t.Error("want under 1e-3")
			}
		})
	}
}
