// Wordings compares the Flan dialect's prompts, its rule for scoring options and
// its rule for merging windows with their rivals, on training splits.
//
// Usage:
//
//	go run ./bench/wordings -data DIR [-model NAME] [-show N] [TASK...]
//
// The tasks are choice, open, read, yesno, question, options, explanation, windows and labels.
// Each prints a Markdown table, whose first row is what Lory does.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/lory-qa/lory/internal/answer"
	"github.com/lory-qa/lory/internal/load"
	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/internal/tokenizer"
	"github.com/lory-qa/lory/qa"
)

const (
	end      = 1   // T5's end token
	window   = 512 // T5's input length
	parallel = 16  // items in flight, so that they share batches
)

// A bench holds what every task needs.
type bench struct {
	model *load.Model
	data  string // the folder of data sets
	show  int

	arcEasy, arcChallenge, openBook, commonsense, squad, boolQ []qa.Record // each shuffled
}

var tasks = []struct {
	name string
	run  func(*bench, context.Context) error
}{
	{"choice", (*bench).choice},
	{"open", (*bench).open},
	{"read", (*bench).read},
	{"yesno", (*bench).yesNo},
	{"question", (*bench).question},
	{"options", (*bench).options},
	{"explanation", (*bench).explanation},
	{"windows", (*bench).windows},
	{"labels", (*bench).labels},
}

func main() {
	log.SetFlags(0)
	data := flag.String("data", "", "the `folder` of data sets")
	model := flag.String("model", "google/flan-t5-base", "a Flan-T5 model's `name` or folder")
	show := flag.Int("show", 0, "print this `many` outputs of each wording")
	flag.Parse()
	if err := run(context.Background(), *data, *model, *show, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, data, model string, show int, names []string) error {
	chosen := tasks
	if len(names) > 0 {
		chosen = nil
		for _, task := range tasks {
			if slices.Contains(names, task.name) {
				chosen = append(chosen, task)
			}
		}
		if len(chosen) < len(names) {
			return fmt.Errorf("%q: the tasks are choice, open, read, yesno, question, options, explanation, windows and labels", names)
		}
	}

	b := &bench{data: data, show: show}
	err := b.readData(ctx, data)
	if err != nil {
		return err
	}
	if b.model, err = load.Open(ctx, model, load.Options{}); err != nil {
		return err
	}
	defer b.model.Close()
	for _, task := range chosen {
		if err := task.run(b, ctx); err != nil {
			return fmt.Errorf("%s: %w", task.name, err)
		}
	}
	return nil
}

func (b *bench) readData(ctx context.Context, dir string) error {
	for _, set := range []struct {
		records *[]qa.Record
		file    string
	}{
		{&b.arcEasy, "arc/ARC-Easy-Train.jsonl.gz"},
		{&b.arcChallenge, "arc/ARC-Challenge-Train.jsonl.gz"},
		{&b.openBook, "openbookqa/train_complete.jsonl.gz"},
		{&b.commonsense, "commonsenseqa/train_rand_split.jsonl.gz"},
		{&b.squad, "squad/train-v1.1.slice.json.gz"},
		{&b.boolQ, "boolq/train.jsonl.gz"},
	} {
		records, err := readRecords(ctx, filepath.Join(dir, set.file))
		if err != nil {
			return err
		}
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
		*set.records = records
	}
	for i := range b.boolQ {
		b.boolQ[i].Options = nil // the model must think of yes and no itself
	}
	return nil
}

// ask answers rec as Lory does, with decoder in place of the model's own.
func (b *bench) ask(ctx context.Context, decoder answer.Decoder, rec qa.Record) (qa.Record, error) {
	rec, err := rec.Prepare()
	if err != nil {
		return rec, err
	}
	config := answer.Config{Decoder: decoder, Tokenizer: b.model.Tokenizer, Dialect: prompt.Flan, End: end, Window: window}
	return answer.NewGenerator(config).Answer(ctx, rec, nil)
}

func (b *bench) encode(text string) []int32 {
	return append(tokenizer.IDs(b.model.Tokenizer.Encode(text)), end)
}

// means measures every item and returns the mean of each figure.
func means(ctx context.Context, items []qa.Record, measure func(context.Context, int, qa.Record) ([]float64, error)) ([]float64, error) {
	figures := make([][]float64, len(items))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for i, item := range items {
		group.Go(func() (err error) {
			figures[i], err = measure(ctx, i, item)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	means := make([]float64, len(figures[0]))
	for _, row := range figures {
		for i, figure := range row {
			means[i] += figure / float64(len(items))
		}
	}
	return means, nil
}

func percent(ok bool) float64 {
	if ok {
		return 100
	}
	return 0
}

func printHeader(title string, items int, columns ...string) {
	fmt.Printf("\n| %s, %d items | %s |\n|---%s|\n", title, items, strings.Join(columns, " | "), strings.Repeat("|--:", len(columns)))
}

func printRow(name string, figures ...float64) {
	fmt.Print("| ", name)
	for _, figure := range figures {
		fmt.Printf(" | %.1f", figure)
	}
	fmt.Println(" |")
}
