// Package benchdata reads the public data sets that benchmarks and real-model
// tests run on. Every file is gzip-compressed, and each record's Answer holds
// the gold answer where the data set has one.
package benchdata

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/lory-qa/lory/qa"
)

// Choices reads multiple-choice questions in ARC's JSONL layout, which
// OpenBookQA and CommonsenseQA share. An option that a question repeats is kept
// once. OpenBookQA's core fact, if present, is the Explanation.
func Choices(path string) ([]qa.Record, error) {
	type item struct {
		ID, AnswerKey, Fact1 string
		Question             struct {
			Stem    string
			Choices []struct{ Label, Text string }
		}
	}
	return read(path, func(it item) []qa.Record {
		v := qa.Values{Question: it.Question.Stem, Explanation: it.Fact1}
		for _, choice := range it.Question.Choices {
			text := strings.TrimSpace(choice.Text)
			if !slices.Contains(v.Options, text) {
				v.Options = append(v.Options, text)
			}
			if choice.Label == it.AnswerKey {
				v.Answer = text
			}
		}
		return []qa.Record{{ID: it.ID, Values: v}}
	})
}

// SQuAD reads reading questions in SQuAD's JSON layout. Answer is the first
// gold answer, and is empty for an unanswerable question.
func SQuAD(path string) ([]qa.Record, error) {
	type paragraph struct {
		Context string
		QAs     []struct {
			ID, Question string
			Answers      []struct{ Text string }
		}
	}
	type file struct {
		Data []struct{ Paragraphs []paragraph }
	}
	return read(path, func(f file) (records []qa.Record) {
		for _, article := range f.Data {
			for _, p := range article.Paragraphs {
				for _, q := range p.QAs {
					v := qa.Values{Question: q.Question, Context: p.Context}
					if len(q.Answers) > 0 {
						v.Answer = q.Answers[0].Text
					}
					records = append(records, qa.Record{ID: q.ID, Values: v})
				}
			}
		}
		return records
	})
}

// BoolQ reads questions about passages, whose Answer is "yes" or "no".
func BoolQ(path string) ([]qa.Record, error) {
	type item struct {
		Question, Passage string
		Answer            bool
	}
	answers := map[bool]string{true: "yes", false: "no"}
	return read(path, func(it item) []qa.Record {
		return []qa.Record{{Values: qa.Values{Question: it.Question + "?", Context: it.Passage, Answer: answers[it.Answer]}}}
	})
}

// Challenge300 reads MACAW's probing questions, which have no gold answers.
func Challenge300(path string) ([]qa.Record, error) {
	return read(path, func(it struct{ ID, Question string }) []qa.Record {
		return []qa.Record{{ID: it.ID, Values: qa.Values{Question: it.Question}}}
	})
}

// read converts each JSON value of a compressed file to records.
func read[T any](path string, convert func(T) []qa.Record) ([]qa.Record, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var records []qa.Record
	values := json.NewDecoder(text)
	for n := 1; ; n++ {
		var value T
		if err := values.Decode(&value); errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: item %d: %w", path, n, err)
		}
		records = append(records, convert(value)...)
	}
}
