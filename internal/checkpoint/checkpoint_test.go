package checkpoint

import (
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// The files in testdata, and the values that PyTorch reads from them, come from
// bench/reference/checkpoint.py.
type reference struct {
	Shape  []int
	Values []float32 // nil for a type that cannot be read
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func open(t *testing.T, dir string) *Checkpoint {
	t.Helper()
	c, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	})
	return c
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one that says %q", err, part)
		}
	}
}

func TestReadMatchesPyTorch(t *testing.T) {
	var want map[string]reference
	if err := json.Unmarshal(readFile(t, "testdata/want.json"), &want); err != nil {
		t.Fatal(err)
	}
	formats := map[string]int{"safetensors": 1, "safetensors-sharded": 2, "zip": 1, "zip-protocol4": 1, "zip-sharded": 2, "legacy": 1}
	for format, files := range formats {
		t.Run(format, func(t *testing.T) {
			c := open(t, filepath.Join("testdata", format))
			if diff := cmp.Diff(slices.Sorted(maps.Keys(want)), c.Names()); diff != "" {
				t.Errorf("names (-want +got):\n%s", diff)
			}
			if got, err := Locate(filepath.Join("testdata", format)); len(got) != files {
				t.Errorf("files are %v, %v; want %d", got, err, files)
			}
			for name, ref := range want {
				got, err := c.Read(name, ref.Shape...)
				if ref.Values == nil {
					wantError(t, err, name, "its type is")
				} else if diff := cmp.Diff(ref.Values, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
					t.Errorf("%s: error %v, values (-want +got):\n%s", name, err, diff)
				}
			}
		})
	}
}

func TestReadDoesNotCopyFloat32(t *testing.T) {
	for _, format := range []string{"safetensors", "zip"} {
		c := open(t, filepath.Join("testdata", format))
		first, _ := c.Read("matrix", 4, 6)
		second, _ := c.Read("matrix", 4, 6)
		if &first[0] != &second[0] {
			t.Errorf("%s: two reads do not share memory", format)
		}
	}
}

func TestReadErrors(t *testing.T) {
	c := open(t, "testdata/safetensors")
	if !c.Has("matrix") || c.Has("lm_head.weight") {
		t.Error("Has does not tell a present tensor from a missing one")
	}
	_, err := c.Read("lm_head.weight", 4)
	wantError(t, err, `"lm_head.weight" is missing`)
	_, err = c.Read("matrix", 6, 4)
	wantError(t, err, `"matrix"`, "[4 6]", "[6 4]")
}

func TestOpenErrors(t *testing.T) {
	const index = "model.safetensors.index.json"
	tests := []struct{ name, file, content, want string }{
		{"no weights", "config.json", "{}", "holds no weights"},
		{"empty", "model.safetensors", "", "model.safetensors: the file is empty"},
		{"LFS pointer", "pytorch_model.bin", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
		{"web page", "model.safetensors", "<!DOCTYPE html>", "not a safetensors file"},
		{"not PyTorch", "pytorch_model.bin", "<!DOCTYPE html>", "not a PyTorch weight file"},
		{"whole module", "pytorch_model.bin", string(readFile(t, "testdata/module/pytorch_model.bin")), "torch.nn.modules.linear.Identity"},
		{"training state", "pytorch_model.bin", string(readFile(t, "testdata/nested/pytorch_model.bin")), "no named tensors"},
		{"index not JSON", index, "{", index},
		{"no shards", index, "{}", "lists no shards"},
		{"missing shard", index, `{"weight_map":{"w":"2.safetensors"}}`, "shard 2.safetensors"},
		{"shard above", index, `{"weight_map":{"w":"../1.safetensors"}}`, "own folder"},
		{"shard above on Windows", index, `{"weight_map":{"w":"..\\1.safetensors"}}`, "own folder"},
		{"absolute shard", index, `{"weight_map":{"w":"/1.safetensors"}}`, "own folder"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, test.file), []byte(test.content), 0o666); err != nil {
				t.Fatal(err)
			}
			_, err := Open(dir)
			wantError(t, err, dir, test.want)
		})
	}
}

func TestSafetensorsArePreferred(t *testing.T) {
	dir := t.TempDir()
	for _, format := range []string{"zip", "safetensors"} {
		if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", format))); err != nil {
			t.Fatal(err)
		}
	}
	got, _ := Locate(dir)
	if want := filepath.Join(dir, "model.safetensors"); !slices.Equal(got, []string{want}) {
		t.Errorf("files are %v, want %s", got, want)
	}
}

func TestEveryFloat16(t *testing.T) {
	for bits := range 1 << 16 {
		exponent, fraction := bits>>10&31, float64(bits&1023)/1024
		want := math.Ldexp(1+fraction, exponent-15)
		switch {
		case exponent == 0:
			want = math.Ldexp(fraction, -14)
		case exponent == 31 && fraction == 0:
			want = math.Inf(1)
		case exponent == 31:
			want = math.NaN()
		}
		if bits>>15 == 1 {
			want = -want
		}
		got := float64(fromFloat16(uint16(bits)))
		if bothNaN := math.IsNaN(got) && math.IsNaN(want); !bothNaN && math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%#04x is %g, want %g", bits, got, want)
		}
	}
}
