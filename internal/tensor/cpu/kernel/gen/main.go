// Command gen writes the amd64 assembly of package kernel, for one instruction
// set a run. It is a module of its own so that Lory's users never download avo.
package main

import (
	"flag"
	"log"

	"github.com/mmcloughlin/avo/build"
)

func main() {
	name := flag.String("isa", "", "instruction set: AVX2 or AVX512")
	flag.Parse()
	lanes, ok := map[string]int{"AVX2": 8, "AVX512": 16}[*name]
	if !ok {
		log.Fatalf("unknown instruction set %q", *name)
	}

	s := &isa{name: *name, lanes: lanes}
	s.mulFloats()
	s.mulCodes()
	s.transpose()
	s.rotate()
	s.quantize()
	s.dot()
	s.scale()
	s.softmax()
	s.end()
	s.skipUpTo()
	build.Generate()
}
