package load_test

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lory-qa/lory/internal/load"
	"github.com/lory-qa/lory/qa"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// folder is a tiny model that a test may edit and save.
type folder struct {
	dir     string
	config  map[string]any
	tensors map[string]stored
}

type stored struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
	values  []float32
}

func copyModel(t *testing.T, name string) *folder {
	t.Helper()
	t.Setenv("LORY_CACHE", t.TempDir())
	f := &folder{dir: t.TempDir()}
	check(os.CopyFS(f.dir, os.DirFS(filepath.Join(tinyModels, name))))
	check(json.Unmarshal(must(os.ReadFile(f.path("config.json"))), &f.config))

	file := must(os.ReadFile(f.path("model.safetensors")))
	headerEnd := 8 + binary.LittleEndian.Uint64(file)
	check(json.Unmarshal(file[8:headerEnd], &f.tensors))
	delete(f.tensors, "__metadata__")
	for name, s := range f.tensors {
		s.values = make([]float32, (s.Offsets[1]-s.Offsets[0])/4)
		must(binary.Decode(file[headerEnd:][s.Offsets[0]:], binary.LittleEndian, s.values))
		f.tensors[name] = s
	}
	return f
}

func (f *folder) path(name string) string {
	return filepath.Join(f.dir, name)
}

func (f *folder) save() {
	var data []byte
	for name, s := range f.tensors {
		s.Offsets = [2]int{len(data), len(data) + 4*len(s.values)}
		data = must(binary.Append(data, binary.LittleEndian, s.values))
		f.tensors[name] = s
	}
	header := must(json.Marshal(f.tensors))
	size := binary.LittleEndian.AppendUint64(nil, uint64(len(header)))
	check(os.WriteFile(f.path("model.safetensors"), slices.Concat(size, header, data), 0o600))
	check(os.WriteFile(f.path("config.json"), must(json.Marshal(f.config)), 0o600))
}

// scale multiplies a tensor by a factor.
func (f *folder) scale(name string, factor float32) {
	s := f.tensors[name]
	s.values = slices.Clone(s.values)
	for i := range s.values {
		s.values[i] *= factor
	}
	f.tensors[name] = s
}

// score loads the folder as it is on disk, and returns one log-probability.
func (f *folder) score(t *testing.T, opts load.Options) float64 {
	t.Helper()
	m := must(load.Open(t.Context(), f.dir, opts))
	defer m.Close()
	return must(m.Scheduler.Score(t.Context(), []int32{20, 31, 42, 1}, [][]int32{{50, 61, 1}}))[0].LogProb()
}

var precisions = []load.Options{{Exact: true}, {}}

func TestLoadingIsStrict(t *testing.T) {
	const name = "decoder.block.1.layer.1.EncDecAttention.k.weight"
	for fault, c := range map[string]struct {
		edit func(*folder)
		want string
	}{
		"missing tensor":  {func(f *folder) { delete(f.tensors, name) }, name},
		"missing head":    {func(f *folder) { delete(f.tensors, "lm_head.weight") }, "lm_head.weight"},
		"misshapen":       {func(f *folder) { slices.Reverse(f.tensors[name].Shape) }, name},
		"layer left over": {func(f *folder) { f.config["num_layers"] = 1 }, "encoder.block.1."},
		"other width":     {func(f *folder) { f.config["d_ff"] = 1 << 17 }, "DenseReluDense.wi_1.weight"},
		"other family":    {func(f *folder) { f.config["model_type"] = "gpt2" }, "gpt2"},
		"bad size":        {func(f *folder) { f.config["num_heads"] = -3 }, "num_heads"},
		"bad activation":  {func(f *folder) { f.config["feed_forward_proj"] = "swish" }, "swish"},
		"bad dialect":     {func(f *folder) { f.config["lory_dialect"] = "parrot" }, "parrot"},
	} {
		t.Run(fault, func(t *testing.T) {
			f := copyModel(t, "flan")
			c.edit(f)
			f.save()
			for _, opts := range precisions {
				if _, err := load.Open(t.Context(), f.dir, opts); err == nil || !strings.Contains(err.Error(), c.want) {
					t.Errorf("got %v, want an error that names %s", err, c.want)
				}
			}
		})
	}
}

// Transformers 5 marks every T5 as tied, even one with a head of its own.
func TestOwnHeadIsUsedEvenIfMarkedTied(t *testing.T) {
	for _, opts := range precisions {
		f := copyModel(t, "flan")
		want := f.score(t, opts)
		variant := func(keys map[string]any) float64 {
			delete(f.config, "scale_decoder_outputs")
			maps.Copy(f.config, keys)
			f.save()
			return f.score(t, opts)
		}

		if got := variant(map[string]any{"tie_word_embeddings": true, "scale_decoder_outputs": false}); got != want {
			t.Errorf("tied and unscaled: %g, want %g", got, want)
		}
		if got := variant(map[string]any{"tie_word_embeddings": false}); got != want {
			t.Errorf("untied: %g, want %g", got, want)
		}
		// With no word on scaling, tied means scaled, which this head makes up for.
		f.scale("lm_head.weight", float32(math.Sqrt(f.config["d_model"].(float64))))
		if got := variant(map[string]any{"tie_word_embeddings": true}); math.Abs(got-want) > 1e-2 {
			t.Errorf("tied: %g, want %g", got, want)
		}
	}
}

func TestActivationsBeyondHalfPrecision(t *testing.T) {
	const layer, factor = "encoder.block.0.layer.1.DenseReluDense.", 1 << 20
	for _, opts := range precisions {
		f := copyModel(t, "macaw")
		want := f.score(t, opts)

		f.scale(layer+"wi.weight", factor)
		f.save()
		if got := f.score(t, opts); math.IsNaN(got) || math.IsInf(got, 0) {
			t.Errorf("with a huge residual stream: %g", got)
		}
		f.scale(layer+"wo.weight", 1.0/factor)
		f.save()
		if got := f.score(t, opts); got != want {
			t.Errorf("with huge hidden activations: %g, want %g", got, want)
		}
	}
}

func packs() []string {
	return must(filepath.Glob(filepath.Join(os.Getenv("LORY_CACHE"), "packed", "*", "*.pack")))
}

func TestPackedWeightsAreMadeOnceAndNeverStale(t *testing.T) {
	f := copyModel(t, "flan")
	var packings int
	opts := load.Options{Progress: func(_ string, done, total int64) {
		if done == total {
			packings++
		}
	}}
	var starts sync.WaitGroup
	for range 3 {
		starts.Go(func() { f.score(t, opts) })
	}
	starts.Wait()
	want := f.score(t, opts)
	expect := func(when string, same bool, packed int) {
		t.Helper()
		if got := f.score(t, opts); (got == want) != same || packings != packed || len(packs()) != 1 {
			t.Errorf("%s: score %g after %g, %d packings, files %v", when, got, want, packings, packs())
		}
	}
	expect("warm", true, 1)

	check(os.Truncate(packs()[0], 1000))
	expect("cut short", true, 2)

	damaged := must(os.ReadFile(packs()[0]))
	damaged[len(damaged)/2]++
	check(os.WriteFile(packs()[0], damaged, 0o600))
	check(os.Chtimes(packs()[0], time.Time{}, time.Now().Add(time.Hour))) // some file systems' clocks are coarse
	expect("damaged", true, 3)

	f.scale("encoder.block.0.layer.0.SelfAttention.o.weight", 2)
	f.save()
	expect("with new weights", false, 4)

	cache := os.Getenv("LORY_CACHE")
	check(os.RemoveAll(f.dir))
	f = copyModel(t, "flan")
	t.Setenv("LORY_CACHE", cache)
	expect("in place of a deleted model", true, 5)
}

func TestAnUnusableCacheChangesNothing(t *testing.T) {
	f := copyModel(t, "flan")
	want := f.score(t, load.Options{})
	t.Setenv("LORY_CACHE", f.path("config.json"))
	if got := f.score(t, load.Options{}); got != want {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestDialectFollowsTheFolderHoweverItIsSpelt(t *testing.T) {
	f := copyModel(t, "macaw")
	delete(f.config, "lory_dialect")
	f.save()
	dir := filepath.Join(t.TempDir(), "macaw-large")
	check(os.Rename(f.dir, dir))
	t.Chdir(dir)
	record := qa.Record{Values: qa.Values{Answer: "owls"}, Want: []qa.Slot{qa.Question}}
	if _, err := open(t, ".", load.Options{}).Answerer.Answer(t.Context(), record, nil); err != nil {
		t.Errorf("a MACAW model should write questions: %v", err)
	}
}

func TestPathsThatAreNotModels(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]string{
		dir:                              "no config.json",
		filepath.Join(dir, "absent"):     "absent",
		tinyModels + "/flan/config.json": "is a file",
	} {
		if _, err := load.Open(t.Context(), path, load.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}
