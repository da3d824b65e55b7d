package hub

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestListAndRemove(t *testing.T) {
	h := newHub(t, tinyModel())
	wantList := func(want ...Model) {
		t.Helper()
		if got, err := h.client.List(); err != nil || !slices.Equal(got, want) {
			t.Errorf("listed %v, %v, want %v", got, err, want)
		}
	}
	wantList()

	want := Model{Name: model, Revision: firstCommit, Dir: h.mustPull(t, model, tinyModel())}
	for _, content := range tinyModel() {
		want.Size += int64(len(content))
	}
	other := filepath.Join(h.client.cache, "models--org--images", "snapshots", firstCommit, "config.json")
	writeFile(t, other, "{}")
	wantList(want)

	wantError(t, h.client.Remove(model+"@main"), "removed together")
	wantError(t, h.client.Remove(".."), "not a model name")
	if err := h.client.Remove(model); err != nil {
		t.Fatal(err)
	}
	wantList()
	wantError(t, h.client.Remove(model), "not in the cache")
	if fileSize(other) < 0 {
		t.Error("another model was removed")
	}
}

func TestRemoveFreesASharedBlobWithItsLastModel(t *testing.T) {
	c := &Client{cache: t.TempDir()}
	hash := largeEtag("shared")
	shared := filepath.Join("blobs", hash[:2], hash)
	writeFile(t, filepath.Join(c.cache, shared), "shared")
	writeFile(t, filepath.Join(c.cache, shared+".refs"), "models--a/blobs/etag\nmodels--b/blobs/etag\n")
	for _, name := range []string{"a", "b"} {
		link := filepath.Join(c.cache, "models--"+name, "blobs", "etag")
		if err := makeParent(link); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(filepath.Join("..", "..", shared), link); err != nil {
			t.Skip(err)
		}
	}
	for _, name := range []string{"a", "b"} {
		if err := c.Remove(name); err != nil {
			t.Fatal(err)
		}
		if kept, want := fileSize(filepath.Join(c.cache, shared)) >= 0, name == "a"; kept != want {
			t.Errorf("after removing %s, blob kept: %t, want %t", name, kept, want)
		}
	}
}
