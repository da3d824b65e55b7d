//go:build realmodels

package benchmark

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/lory-qa/lory/internal/dataset"
)

// A census is what is counted of a published file.
type census struct {
	Benchmark       string
	Items, Answered int
	Majority        string // the percentage of items with the commonest key
	Categories      int
}

func TestPublishedFiles(t *testing.T) {
	for file, want := range map[string]census{
		"anli/dev.jsonl.gz":                                 {ANLI, 1532, 1532, "51.0", 0},
		"arc/ARC-Challenge-Dev.jsonl.gz":                    {ARC, 299, 299, "27.8", 1},
		"arc/ARC-Challenge-Train.jsonl.gz":                  {ARC, 1119, 1119, "26.5", 1},
		"arc/ARC-Easy-Dev.jsonl.gz":                         {ARC, 570, 570, "27.7", 1},
		"arc/ARC-Easy-Train.jsonl.gz":                       {ARC, 2251, 2251, "26.1", 1},
		"boolq/dev.jsonl.gz":                                {BoolQ, 3270, 3270, "62.2", 0},
		"boolq/train.jsonl.gz":                              {BoolQ, 4000, 4000, "62.1", 0},
		"challenge300/challenge300-outputs.tsv.gz":          {Challenge300, 300, 277, "", 22},
		"challenge300/challenge300-probes-v1.jsonl.gz":      {Challenge300, 300, 277, "", 22},
		"commonsenseqa/dev_rand_split.jsonl.gz":             {CommonsenseQA, 1221, 1221, "20.9", 0},
		"commonsenseqa/test_rand_split_no_answers.jsonl.gz": {CommonsenseQA, 1140, 0, "", 0},
		"commonsenseqa/train_rand_split.jsonl.gz":           {CommonsenseQA, 9741, 9741, "20.4", 0},
		"mctest/mc500.dev.tsv.gz":                           {MCTest, 200, 200, "27.5", 2},
		"mctest/mc500.train.tsv.gz":                         {MCTest, 1200, 1200, "27.2", 2},
		"narrativeqa/qaps.sample.csv.gz":                    {NarrativeQA, 1, 1, "", 0},
		"narrativeqa/summaries-qa.slice.jsonl.gz":           {NarrativeQA, 500, 500, "", 0},
		"openbookqa/dev.jsonl.gz":                           {OpenBookQA, 500, 500, "27.6", 0},
		"openbookqa/dev_complete.jsonl.gz":                  {OpenBookQA, 500, 500, "27.6", 0},
		"openbookqa/train.jsonl.gz":                         {OpenBookQA, 4957, 4957, "27.8", 0},
		"openbookqa/train_complete.jsonl.gz":                {OpenBookQA, 4957, 4957, "27.8", 0},
		"piqa/valid.jsonl.gz":                               {PIQA, 1838, 1838, "50.5", 0},
		"race/dev.slice.tar.gz":                             {RACE, 1041, 1041, "26.9", 2},
		"race/train.slice.tar.gz":                           {RACE, 1059, 1059, "26.7", 2},
		"socialiqa/dev.jsonl.gz":                            {SocialIQA, 1954, 1954, "33.6", 0},
		"squad/dev-v1.1.json.gz":                            {SQuAD, 10570, 10570, "", 0},
		"squad/dev-v2.0.half.json.gz":                       {SQuAD2, 6078, 2910, "", 2},
		"squad/train-v1.1.slice.json.gz":                    {"", 4000, 4000, "", 0}, // its ids are made up
		"winogrande/dev.jsonl.gz":                           {WinoGrande, 1267, 1267, "50.4", 0},
		"winogrande/train_l.jsonl.gz":                       {WinoGrande, 10234, 10234, "50.0", 0},
		"xquad/xquad.en.json.gz":                            {XQuAD, 1190, 1190, "", 0},
	} {
		t.Run(file, func(t *testing.T) {
			set, err := Load(t.Context(), filepath.Join(cmp.Or(os.Getenv("LORY_DATA"), "../../../shared/data"), file), dataset.Layout{}, nil)
			if err != nil {
				t.Fatal(err)
			}
			if diff := gocmp.Diff(want, count(set)); diff != "" {
				t.Error(diff)
			}
			for _, item := range set.Items {
				if _, err := item.Record.Prepare(); err != nil {
					t.Errorf("%s: %v", item.Record.ID, err)
				}
			}
		})
	}
}

func count(set *dataset.Set) census {
	c := census{Benchmark: set.Benchmark, Items: len(set.Items)}
	keys, categories := map[int]int{}, map[string]bool{}
	for _, item := range set.Items {
		if answered(item) {
			c.Answered++
		}
		if item.Key != nil {
			keys[*item.Key]++
		}
		if item.Category != "" {
			categories[item.Category] = true
		}
	}
	if len(keys) > 0 {
		c.Majority = fmt.Sprintf("%.1f", 100*float64(slices.Max(slices.Collect(maps.Values(keys))))/float64(c.Items))
	}
	c.Categories = len(categories)
	return c
}
