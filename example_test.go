package lory_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/lory-qa/lory"
	"github.com/lory-qa/lory/qa"
)

func Example() {
	ctx := context.Background()
	model, err := lory.Open(ctx, lory.DefaultModel, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()

	var record qa.Record
	record.Question = "Which force pulls objects to the ground?"
	record.Options = []string{"magnetism", "gravity", "friction"}
	result, err := model.Ask(ctx, record)
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(result.Answer, *result.Choice, result.Confidence > 0.9)
	// Output: gravity 1 true
}

// A span says where in the context the answer stands.
func ExampleModel_Ask_reading() {
	ctx := context.Background()
	model, err := lory.Open(ctx, lory.DefaultModel, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()

	result, err := model.Ask(ctx, qa.Record{Values: qa.Values{
		Question: "When do owls hunt?",
		Context:  "Owls sleep through the day and hunt at night.",
	}})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(result.Answer, *result.Span)
	// Output: night {39 44}
}

func ExampleModel_AskAll() {
	ctx := context.Background()
	model, err := lory.Open(ctx, lory.DefaultModel, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()

	const text = "Marie Curie discovered radium in Paris in 1898."
	records := []qa.Record{
		{Values: qa.Values{Question: "Who discovered radium?", Context: text}},
		{Values: qa.Values{Question: "Where was radium discovered?", Context: text}},
	}
	for result, err := range model.AskAll(ctx, slices.Values(records)) {
		if err != nil {
			log.Print(err) // the other records are still answered
			continue
		}
		fmt.Println(result.Answer)
	}
	// Output:
	// Marie Curie
	// Paris
}

// The labels can be any: the model was not trained on them.
func ExampleModel_Classify() {
	ctx := context.Background()
	model, err := lory.Open(ctx, lory.DefaultModel, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()

	labels := []string{"politics", "sport", "cooking"}
	result, err := model.Classify(ctx, "The striker scored twice in the final.", labels, nil)
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(result.Answer, result.Confidence > 0.9)
	// Output: sport true
}

// Wanting the question turns the usual angle around.
func ExampleModel_Stream() {
	ctx := context.Background()
	model, err := lory.Open(ctx, lory.DefaultModel, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()

	record := qa.Record{
		Values: qa.Values{Answer: "1898", Context: "Marie Curie discovered radium in Paris in 1898."},
		Want:   []qa.Slot{qa.Question},
	}
	if _, err := model.Stream(ctx, record, func(_ qa.Slot, text string) { fmt.Print(text) }); err != nil {
		log.Print(err)
	}
	// Output: When did Marie Curie discover radium?
}
