package kernel

import "golang.org/x/sys/cpu"

func assembled() []*Set {
	var sets []*Set
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VNNI {
		sets = append(sets, &Set{
			Name: "avx512", FreeRows: 6,
			mulFloats: mulFloatsAVX512, mulCodes: mulCodesAVX512, transpose: transposeAVX512, rotate: rotateAVX512, quantize: quantizeAVX512,
			dot: dotAVX512, centre: centreAVX512, scale: scaleAVX512, softmax: softmaxAVX512, end: endAVX512, skipUpTo: skipUpToAVX512,
			mulPairs: mulPairsGo, pairColumns: pairColumnsGo, pairRows: pairRowsGo,
		})
	}
	if len(sets) > 0 && cpu.X86.HasAVX512BF16 {
		s := *sets[0]
		s.Name, s.FastPairs = "avx512bf16", true
		s.mulPairs, s.pairColumns, s.pairRows = mulPairsAVX512, pairColumnsAVX512, pairRowsAVX512
		sets = []*Set{&s, sets[0]}
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		sets = append(sets, &Set{
			Name: "avx2", FreeRows: 3,
			mulFloats: mulFloatsAVX2, mulCodes: mulCodesAVX2, transpose: transposeAVX2, rotate: rotateAVX2, quantize: quantizeAVX2,
			dot: dotAVX2, centre: centreAVX2, scale: scaleAVX2, softmax: softmaxAVX2, end: endAVX2, skipUpTo: skipUpToAVX2,
			mulPairs: mulPairsGo, pairColumns: pairColumnsGo, pairRows: pairRowsGo,
		})
	}
	return sets
}

// These check nothing. Lengths must be whole vectors, and never zero.

func mulFloatsAVX512(c, a View, b Strips, rows, strips, depth int, add bool)
func mulCodesAVX512(c View, a Codes, panel []byte, rows int, fetch Prefetch, bias []float32, plus View)
func transposeAVX512(strip, src []float32, stride, depth int)
func rotateAVX512(dst, src, factors []float32) float32
func quantizeAVX512(dst []int8, src []float32, factor float32, more bool) int32
func dotAVX512(x, y []float32) float32
func centreAVX512(dst, x []float32) float32
func scaleAVX512(dst, x, gain, bias []float32, factor float32)
func softmaxAVX512(x, bias []float32, scale float32) (peak, sum float32)
func endAVX512(y View, e Ending, rows, cols int)
func skipUpToAVX512(x []float32, limit float32) int
func mulPairsAVX512(c, a View, b Strips, rows, strips, depth int, add bool)
func pairColumnsAVX512(dst, src View, rows, cols int)
func pairRowsAVX512(dst, low, high View, rows, cols int)

func mulFloatsAVX2(c, a View, b Strips, rows, strips, depth int, add bool)
func mulCodesAVX2(c View, a Codes, panel []byte, rows int, fetch Prefetch, bias []float32, plus View)
func transposeAVX2(strip, src []float32, stride, depth int)
func rotateAVX2(dst, src, factors []float32) float32
func quantizeAVX2(dst []int8, src []float32, factor float32, more bool) int32
func dotAVX2(x, y []float32) float32
func centreAVX2(dst, x []float32) float32
func scaleAVX2(dst, x, gain, bias []float32, factor float32)
func softmaxAVX2(x, bias []float32, scale float32) (peak, sum float32)
func endAVX2(y View, e Ending, rows, cols int)
func skipUpToAVX2(x []float32, limit float32) int
