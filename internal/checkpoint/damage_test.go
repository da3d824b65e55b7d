package checkpoint

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/lory-qa/lory/internal/seeded"
)

var parsers = map[string]func([]byte) (map[string]tensor, error){
	"safetensors/model.safetensors":   parseSafetensors,
	"zip/pytorch_model.bin":           parseTorch,
	"zip-protocol4/pytorch_model.bin": parseTorch,
	"legacy/pytorch_model.bin":        parseTorch,
}

func TestCutFileNamesTheTensor(t *testing.T) {
	for path, parse := range parsers {
		data := readFile(t, "testdata/"+path)
		tensors, err := parse(data)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"weight", "float16", "last"} {
			start := bytes.Index(data, tensors[name].data)
			for _, size := range []int{start, start + len(tensors[name].data) - 1} {
				_, err := parse(data[:size])
				wantError(t, err, `cut short at tensor "`+name+`"`)
			}
		}
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	for path, parse := range parsers {
		data := readFile(t, "testdata/"+path)
		for size := len(data) - 1; size >= 0; size -= 7 {
			if _, err := parse(data[:size]); err == nil {
				t.Fatalf("%s: accepted with %d of %d bytes", path, size, len(data))
			}
		}
	}
}

func TestDamageGivesErrorsOrWholeTensors(t *testing.T) {
	for path, parse := range parsers {
		original := readFile(t, "testdata/"+path)
		rapid.Check(t, func(t *rapid.T) {
			data := slices.Clone(original)
			for at, b := range rapid.MapOfN(rapid.IntRange(0, len(data)-1), rapid.Byte(), 1, 4).Draw(t, "damage") {
				data[at] = b
			}
			tensors, _ := parse(data)
			for name, tensor := range tensors {
				want := 1
				for _, size := range tensor.shape {
					want *= size
				}
				if values, err := tensor.floats(); err == nil && len(values) != want {
					t.Fatalf("%s: %s has %d values for shape %v", path, name, len(values), tensor.shape)
				}
			}
		})
	}
}

func TestDamagedPickles(t *testing.T) {
	tests := []struct{ name, pickle, want string }{
		{"4 GB string", "X\xff\xff\xff\xffa.", "cut short"},
		{"1 TB frame", "\x95\x00\x00\x00\x00\x00\x01\x00\x00N.", "cut short"},
		{"endless", strings.Repeat("(", maxOpcodes+1), "too long"},
		{"key without a value", "}(Nu.", "damaged pickle"},
		{"unknown opcode", "\xff", "opcode 0xff"},
		{"function call", "cbuiltins\nprint\n)R.", "builtins.print"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, _, err := readStateDict([]byte(test.pickle))
			wantError(t, err, test.want)
		})
	}
}

func TestViewsOutsideTheirStorage(t *testing.T) {
	for _, view := range []tensor{
		{shape: []int{3}},
		{shape: []int{5}},
		{shape: []int{-2, -2}},
		{shape: []int{1 << 32, 1 << 32}},
		{shape: []int{1}, strides: []int{1}, offset: 4},
		{shape: []int{1}, strides: []int{1}, offset: -1},
		{shape: []int{2}, strides: []int{-1}, offset: 1},
		{shape: []int{2, 2}, strides: []int{2, 1}, offset: 1},
		{shape: []int{3}, strides: []int{math.MaxInt}},
		{shape: []int{1 << 40}, strides: []int{0}},
	} {
		view.dtype, view.data = f32, make([]byte, 16)
		_, err := view.floats()
		wantError(t, err, "damaged")
	}
}

func TestMisalignedFloat32(t *testing.T) {
	for padding := range 4 {
		header := `{"w":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}` + strings.Repeat(" ", padding)
		data := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)
		tensors, err := parseSafetensors(binary.LittleEndian.AppendUint32(data, math.Float32bits(1.5)))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := tensors["w"].floats(); err != nil || !slices.Equal(got, []float32{1.5}) {
			t.Errorf("padding %d: got %v, %v, want [1.5]", padding, got, err)
		}
	}
}
