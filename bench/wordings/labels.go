package main

import (
	"compress/gzip"
	"context"
	"encoding/csv"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/qa"
)

// labelled is how many texts of each kind are classified.
const labelled = 100

// topics names the subject of the sentences of some of QA-ZRE's relations.
var topics = map[string]string{
	"architect": "buildings", "canonization status": "religion", "military rank": "war", "operating system": "computing",
	"sport": "sport", "stock exchange": "business", "time of spacecraft launch": "space", "voice type": "music",
}

// labels compares wordings of classification, by sentiment and by topic.
func (b *bench) labels(ctx context.Context) error {
	moods, err := b.readLabelled("sst/train_fine_sent.csv.gz", ',', 1,
		map[string]string{"0": "negative", "1": "negative", "3": "positive", "4": "positive"})
	if err != nil {
		return err
	}
	subjects, err := b.readLabelled("qa-zre/train.0.slice.tsv.gz", '\t', 3, topics)
	if err != nil {
		return err
	}
	table := func(title string, wordings []string, grade func(context.Context, string, int, qa.Record) (float64, error)) error {
		printHeader(title, len(moods)+len(subjects), "Sentiment", "Topic")
		for _, w := range wordings {
			var row []float64
			for _, items := range [][]qa.Record{moods, subjects} {
				mean, err := means(ctx, items, func(ctx context.Context, i int, rec qa.Record) ([]float64, error) {
					figure, err := grade(ctx, w, i, rec)
					return []float64{figure}, err
				})
				if err != nil {
					return err
				}
				row = append(row, mean...)
			}
			printRow(wording(w).String(), row...)
		}
		return nil
	}
	err = table("One label", []string{
		prompt.WhichLabel, "What is this text about?", "Which of these best describes the text?", "Classify this text.",
	}, b.gradeLabel)
	if err != nil {
		return err
	}
	return table("Each label", []string{
		prompt.IsAbout("{}"), prompt.Concludes("This text is about {}."), prompt.Concludes("This example is {}."),
		`Does the label "{}" fit this text?`, prompt.IsAnswer("Which of these best describes the text?", "{}"),
	}, b.gradeYesNo)
}

func (b *bench) gradeLabel(ctx context.Context, question string, _ int, rec qa.Record) (float64, error) {
	rec.Question = question
	got, err := b.ask(ctx, b.model.Scheduler, rec)
	return percent(got.Answer == rec.Answer), err
}

// gradeYesNo asks about a text's own label and about one other.
func (b *bench) gradeYesNo(ctx context.Context, question string, i int, rec qa.Record) (float64, error) {
	others := slices.DeleteFunc(slices.Clone(rec.Options), func(label string) bool { return label == rec.Answer })
	total := 0.0
	for reply, label := range map[string]string{"yes": rec.Answer, "no": others[i%len(others)]} {
		poll := qa.Record{Values: qa.Values{Context: rec.Context, Options: []string{"yes", "no"}, Answer: reply}}
		right, err := b.gradeLabel(ctx, strings.Replace(question, "{}", label, 1), i, poll)
		if err != nil {
			return 0, err
		}
		total += right / 2
	}
	return total, nil
}

// readLabelled samples the rows of a table whose first column is a key of labels.
func (b *bench) readLabelled(file string, comma rune, textColumn int, labels map[string]string) ([]qa.Record, error) {
	rows, err := readRows(filepath.Join(b.data, file), comma)
	if err != nil {
		return nil, err
	}
	options := slices.Compact(slices.Sorted(maps.Values(labels)))
	var records []qa.Record
	for _, row := range rows {
		if label, ok := labels[row[0]]; ok {
			records = append(records, qa.Record{Values: qa.Values{Context: row[textColumn], Options: options, Answer: label}})
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
	return records[:labelled], nil
}

func readRows(path string, comma rune) ([][]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	rows := csv.NewReader(text)
	rows.Comma, rows.LazyQuotes, rows.FieldsPerRecord = comma, true, -1
	return rows.ReadAll()
}
