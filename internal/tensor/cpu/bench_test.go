package cpu_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/lory-qa/lory/internal/tensor"
	"github.com/lory-qa/lory/internal/tensor/cpu"
	"github.com/lory-qa/lory/internal/tensor/cpu/kernel"
)

// BenchmarkLinear finds the machine's limits for 8-bit products: that of memory
// with one row, and that of arithmetic with many. It cycles through more weights
// than a cache holds, as a model does.
func BenchmarkLinear(b *testing.B) {
	const in, out, layers = 768, 2048, 80
	kernels, err := kernel.Choose()
	if err != nil {
		b.Fatal(err)
	}
	d := cpu.New(kernels, runtime.GOMAXPROCS(0))
	defer d.Close()
	ones := slices.Repeat([]float32{1}, in*out)
	var weights []*tensor.Tensor
	for range layers {
		weights = append(weights, d.Packed(d.Pack(nil, ones, out, in, nil), out, in, cpu.Packing{}))
	}

	for _, rows := range []int{1, 4, 6, 12, 18, 24, 48, 96, 192, 576} {
		b.Run(fmt.Sprint("rows=", rows), func(b *testing.B) {
			x := d.Upload(ones, rows, in)
			b.SetBytes(int64(layers * cpu.PackedSize(out, in)))
			for b.Loop() {
				for _, w := range weights {
					p := tensor.NewPass(d)
					p.Linear(x, w, tensor.Ending{})
					p.Close()
				}
			}
			b.ReportMetric(float64(2*rows*in*out*layers*b.N)/b.Elapsed().Seconds()/1e9, "GOP/s")
		})
	}
}
