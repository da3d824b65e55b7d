package benchmark

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/parquet-go/parquet-go"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/qa"
)

// files maps paths to contents.
type files map[string]string

// write puts the files in a new folder, compressing those named so, and works there.
func (f files) write(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range f {
		data := []byte(content)
		if strings.HasSuffix(name, ".gz") {
			var zipped bytes.Buffer
			w := gzip.NewWriter(&zipped)
			_, err := w.Write(data)
			check(t, err, w.Close())
			data = zipped.Bytes()
		}
		check(t, os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, data, 0o666))
	}
}

// tar packs the files, in the reverse of their names' order.
func (f files) tar(t *testing.T) string {
	t.Helper()
	var packed strings.Builder
	w := tar.NewWriter(&packed)
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(f))) {
		check(t, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(f[name]))}))
		_, err := w.Write([]byte(f[name]))
		check(t, err)
	}
	check(t, w.Close())
	return packed.String()
}

func parquetOf[Row any](t *testing.T, rows ...Row) string {
	t.Helper()
	var file strings.Builder
	check(t, parquet.Write(&file, rows))
	return file.String()
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func mustLoad(t *testing.T, name string) *dataset.Set {
	t.Helper()
	set, err := Load(t.Context(), name, dataset.Layout{}, nil)
	check(t, err)
	return set
}

func mustFail(t *testing.T, name, want string) {
	t.Helper()
	if _, err := Load(t.Context(), name, dataset.Layout{}, nil); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got error %v, want one that says %q", name, err, want)
	}
}

// A sample is an item, written briefly.
type sample struct {
	id, question, context, fact, category string
	options, answers                      []string
	key                                   *int
	unanswerable                          bool
	extra                                 map[string]string
}

func (s sample) item() dataset.Item {
	r := qa.Record{ID: s.id, Values: qa.Values{Question: s.question, Context: s.context, Options: s.options, Explanation: s.fact}}
	if s.fact != "" {
		r.Given = []qa.Slot{qa.Question, qa.Options}
	}
	if s.key != nil {
		s.answers = []string{s.options[*s.key]}
	}
	if s.answers != nil {
		r.Answer = s.answers[0]
	}
	r.Extra = map[string]json.RawMessage{}
	for name, text := range s.extra {
		r.Extra[name] = json.RawMessage(`"` + text + `"`)
	}
	return dataset.Item{Record: r, Key: s.key, Answers: s.answers, Unanswerable: s.unanswerable, Category: s.category}
}

// A reading is files, which of them to load, and what that should give.
type reading struct {
	files     files
	load      string
	benchmark string
	note      string // part of one
	want      []sample
}

func (r reading) test(t *testing.T) {
	t.Helper()
	r.files.write(t)
	set := mustLoad(t, r.load)
	if set.Benchmark != r.benchmark {
		t.Errorf("named %q, want %q", set.Benchmark, r.benchmark)
	}
	if !strings.Contains(strings.Join(set.Notes, "\n"), r.note) {
		t.Errorf("the notes %q lack %q", set.Notes, r.note)
	}
	var want []dataset.Item
	for _, s := range r.want {
		want = append(want, s.item())
	}
	if diff := cmp.Diff(want, set.Items, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("items (-want +got):\n%s", diff)
	}
}

// words splits a list of one-word texts.
func words(list string) []string { return strings.Fields(list) }
