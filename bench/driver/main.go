// Driver is Lory's side of the peer comparison, and is run by bench/compare.py.
//
//	driver items WORKLOAD MODEL DATA        print a workload's items as JSON
//	driver serve MODEL PRECISION THREADS    answer and time requests, one JSON line each
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/lory-qa/lory"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "driver:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	switch {
	case len(args) == 4 && args[0] == "items":
		return writeItems(os.Stdout, args[1], args[2], args[3])
	case len(args) == 4 && args[0] == "serve":
		threads, err := strconv.Atoi(args[3])
		if err != nil {
			return fmt.Errorf("threads: %w", err)
		}
		ctx := context.Background()
		model, err := lory.Open(ctx, args[1], &lory.Options{Precision: lory.Precision(args[2]), Threads: threads})
		if err != nil {
			return err
		}
		defer model.Close()
		return serve(ctx, model, os.Stdin, os.Stdout)
	}
	return errors.New("usage: driver items WORKLOAD MODEL DATA | driver serve MODEL PRECISION THREADS")
}
