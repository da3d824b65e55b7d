// Command gen writes the amd64 assembly of package kernel, for one instruction
// set a run. It is a module of its own so that Lory's users never download avo.
package main

import (
	"flag"
	"log"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/pass"
)

func main() {
	name := flag.String("isa", "", "instruction set: AVX2 or AVX512")
	flag.Parse()
	lanes, ok := map[string]int{"AVX2": 8, "AVX512": 16}[*name]
	if !ok {
		log.Fatalf("unknown instruction set %q", *name)
	}

	s := &isa{name: *name, lanes: lanes}
	s.multiply("mulFloats", VFMADD231PS)
	s.mulCodes()
	s.transpose()
	s.rotate()
	s.quantize()
	s.dot()
	s.centre()
	s.scale()
	s.softmax()
	s.end()
	s.skipUpTo()
	if s.wide() {
		s.multiply("mulPairs", VPDPWSSD) // see standIn
		s.pairColumns()
		s.pairRows()
	}
	pass.Compile = pass.Concat(pass.Compile, pass.InstructionPass(encodePairs))
	Generate()
}
