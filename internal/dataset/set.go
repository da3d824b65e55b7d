package dataset

import "github.com/lory-qa/lory/qa"

// A Set is records with their keys, to evaluate or train on.
type Set struct {
	// Benchmark names the published set that the items come from, such as "arc".
	// It is empty for a user's own.
	Benchmark string

	Items  []Item
	Digest string   // SHA-256, in hex, of the files read
	Notes  []string // what a reader of results should know, such as how columns were read
}

// An Item is a record and what counts as right.
type Item struct {
	// Record holds every slot that the data has, with the first right answer as
	// its Answer. Its ID is unique within the set.
	Record qa.Record

	// Key is the index of the right option, if there are options and it is known.
	Key *int

	// Answers lists every text that is right. It is empty if the item is
	// Unanswerable, or if its key is not published.
	Answers      []string
	Unanswerable bool

	Category string // optional
}
