package hub

import (
	"errors"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestPullWritesPythonsLayout(t *testing.T) {
	h := newHub(t, tinyModel())
	dir := h.mustPull(t, model, tinyModel())
	if want := h.path("snapshots", firstCommit); dir != want {
		t.Errorf("folder is %s, want %s", dir, want)
	}
	if ref, err := os.ReadFile(h.path("refs", "main")); string(ref) != firstCommit {
		t.Errorf("refs/main holds %q, %v", ref, err)
	}
	if fileSize(h.path(".no_exist", firstCommit, "added_tokens.json")) != 0 {
		t.Error("a missing file has no marker")
	}
	want := "../../blobs/" + largeEtag(tinyModel()[weights])
	if target, err := os.Readlink(filepath.Join(dir, weights)); target != want && runtime.GOOS != "windows" {
		t.Errorf("weights link to %q, %v, want %q", target, err, want)
	}
}

func TestPullFetchesOneWeightFormat(t *testing.T) {
	formats := []map[string]string{
		{weights: "best"},
		{"model.safetensors.index.json": `{"weight_map":{"a":"1.safetensors","b":"2.safetensors"}}`, "1.safetensors": "a", "2.safetensors": "b"},
		{"pytorch_model.bin": "pickled"},
		{"pytorch_model.bin.index.json": `{"weight_map":{"a":"1.bin","b":"1.bin"}}`, "1.bin": "ab"},
	}
	for i, best := range formats {
		want := map[string]string{"config.json": "{}", "spiece.model": "pieces", "added_tokens.json": ""}
		files := map[string]string{"tf_model.h5": "unused"}
		maps.Copy(want, best)
		maps.Copy(files, want)
		for _, other := range formats[i:] {
			maps.Copy(files, other)
		}
		newHub(t, files).mustPull(t, model, want)
	}
}

func TestPullUsesPythonsSnapshotWithoutRequests(t *testing.T) {
	h := newHub(t, nil)
	writeFile(t, h.path("refs", "main"), firstCommit)
	for name, content := range tinyModel() {
		writeFile(t, h.path("snapshots", firstCommit, name), content)
	}
	for _, h.client.offline = range []bool{false, true} {
		h.mustPull(t, model, tinyModel())
		h.mustPull(t, model+"@"+firstCommit, tinyModel())
	}
	if n := len(h.seen(headAny)); n > 0 {
		t.Errorf("made %d requests", n)
	}
}

func TestPullCompletesASnapshot(t *testing.T) {
	for _, lost := range []string{"config.json", "tokenizer.json", weights} {
		h := newHub(t, tinyModel())
		if err := os.Remove(filepath.Join(h.mustPull(t, model, tinyModel()), lost)); err != nil {
			t.Fatal(err)
		}
		h.mustPull(t, model, tinyModel())
	}
}

func TestInterruptedPullIsNotComplete(t *testing.T) {
	files := tinyModel()
	delete(files, weights)
	maps.Copy(files, map[string]string{
		"model.safetensors.index.json": `{"weight_map":{"a":"1.safetensors","b":"2.safetensors"}}`,
		"1.safetensors":                "a",
		"2.safetensors":                "b",
	})
	for name := range files {
		h := newHub(t, files)
		h.on("GET /content/*/"+name, maxAttempts, reply(http.StatusBadGateway))
		h.mustFail(t, name)
		h.mustPull(t, model+"@"+firstCommit, files)
	}
}

func TestPullKeepsToOneCommit(t *testing.T) {
	h := newHub(t, tinyModel())
	changed := tinyModel()
	changed[weights] = "retrained"
	if _, err := h.client.Pull(t.Context(), model, func(string, int64, int64) { h.push(secondCommit, changed) }); err != nil {
		t.Fatal(err)
	}
	h.mustPull(t, model, tinyModel())
}

func TestPullRevisionWithSlashes(t *testing.T) {
	h := newHub(t, tinyModel())
	h.mustPull(t, model+"@refs/pr/1", tinyModel())
	if fileSize(h.path("refs", "refs", "pr", "1")) != sha1Digits {
		t.Error("the revision is not recorded")
	}
}

func TestARefusedModelFetchesNoWeights(t *testing.T) {
	h, refusal := newHub(t, tinyModel()), errors.New("not our kind")
	h.client.Check = func(string) error { return refusal }
	_, err := h.client.Pull(t.Context(), model, func(file string, _, _ int64) {
		if file == weights {
			t.Error("fetched the weights")
		}
	})
	if !errors.Is(err, refusal) {
		t.Errorf("got %v", err)
	}
}

func TestUpdate(t *testing.T) {
	h := newHub(t, tinyModel())
	h.mustPull(t, model, tinyModel())
	changed := tinyModel()
	changed[weights] = "retrained"
	h.push(secondCommit, changed)

	h.on(getWeights, 1, reply(http.StatusForbidden))
	_, err := h.client.Update(t.Context(), model, nil)
	wantError(t, err, "403")
	h.mustPull(t, model, tinyModel())

	before := len(h.seen(getAny))
	if _, err := h.client.Update(t.Context(), model, nil); err != nil {
		t.Fatal(err)
	}
	h.mustPull(t, model, changed)
	if n := len(h.seen(getAny)) - before; n != 1 {
		t.Errorf("downloaded %d files, want only the one that changed", n)
	}
}

func TestUpdateRepairsACutFile(t *testing.T) {
	h := newHub(t, tinyModel())
	writeFile(t, filepath.Join(h.mustPull(t, model, tinyModel()), weights), "cut")
	if _, err := h.client.Update(t.Context(), model, nil); err != nil {
		t.Fatal(err)
	}
	h.mustPull(t, model, tinyModel())
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	const code = "X-Error-Code"
	etag := largeEtag("")
	for want, handler := range map[string]http.HandlerFunc{
		"or it is private":       reply(http.StatusUnauthorized, code, "RepoNotFound"),
		"no such model":          reply(http.StatusNotFound),
		"no such revision":       reply(http.StatusNotFound, code, "RevisionNotFound"),
		"accept its terms":       reply(http.StatusUnauthorized, code, "GatedRepo"),
		"proxy or mirror blocks": reply(http.StatusForbidden),
		"too many requests":      reply(http.StatusTooManyRequests, "Retry-After", "86400"),
		"503":                    reply(http.StatusServiceUnavailable),
		"check HF_ENDPOINT":      reply(http.StatusOK),
		`commit "../.."`:         reply(http.StatusOK, "X-Repo-Commit", "../..", "ETag", etag, "Content-Length", "0"),
		`etag "../../x"`:         reply(http.StatusOK, "X-Repo-Commit", firstCommit, "ETag", "../../x", "Content-Length", "0"),
	} {
		h := newHub(t, tinyModel())
		h.on(headAny, maxAttempts, handler)
		h.mustFail(t, want)
		if fileSize(h.client.cache) >= 0 {
			t.Errorf("%s: the cache was written to", want)
		}
	}
}

func TestUnusableModels(t *testing.T) {
	const index = "model.safetensors.index.json"
	for want, files := range map[string]map[string]string{
		"no config.json":           {weights: "w", "spiece.model": "s"},
		"no tokenizer":             {"config.json": "{}", weights: "w"},
		"no weights":               {"config.json": "{}", "spiece.model": "s"},
		"1.safetensors: not found": {"config.json": "{}", "spiece.model": "s", index: `{"weight_map":{"a":"1.safetensors"}}`},
		"own folder":               {"config.json": "{}", "spiece.model": "s", index: `{"weight_map":{"a":"../../../x"}}`},
	} {
		newHub(t, files).mustFail(t, want)
	}
}

func TestOffline(t *testing.T) {
	h := newHub(t, tinyModel())
	h.client.offline = true
	h.mustFail(t, "not in the cache")
	_, err := h.client.Update(t.Context(), model, nil)
	wantError(t, err, "HF_HUB_OFFLINE")
	if n := len(h.seen(headAny)); n > 0 {
		t.Errorf("made %d requests", n)
	}
}

func TestNames(t *testing.T) {
	c := &Client{cache: t.TempDir()}
	for _, name := range []string{"t5-small", "google/flan-t5-base", "a_b/c.1@v1.0", "a/b@refs/pr/1"} {
		if _, err := c.repo(name); err != nil {
			t.Error(err)
		}
	}
	for name := range strings.SplitSeq(`|.|..|../b|/b|a/|a/b/c|a--b|a b|a?b|a\b|é|a/b@|a/b@.|a/b@../x|a/b@/x|a/b@..\x`, "|") {
		_, err := c.repo(name)
		wantError(t, err, "not a model name")
	}
}

func TestTokenGoesOnlyToTheHub(t *testing.T) {
	h := newHub(t, tinyModel())
	h.client.tokenPath = filepath.Join(t.TempDir(), "token")
	writeFile(t, h.client.tokenPath, "test-token\n")
	h.mustPull(t, model, tinyModel())
	for _, r := range h.requests {
		want := "Bearer test-token"
		if "http://"+r.Host == h.storage.URL {
			want = ""
		}
		if got := r.Header.Get("Authorization"); got != want {
			t.Errorf("%s %s%s: authorization is %q, want %q", r.Method, r.Host, r.URL, got, want)
		}
	}
}
