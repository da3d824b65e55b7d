// Package seeded makes the property tests of a package that imports it draw the
// same cases on every run. The flag -rapid.seed still chooses others.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // defines the flag
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
