package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const (
	model   = "org/tiny"
	weights = "model.safetensors"
)

var (
	firstCommit  = strings.Repeat("a", sha1Digits)
	secondCommit = strings.Repeat("b", sha1Digits)
)

func tinyModel() map[string]string {
	return map[string]string{
		"config.json":           `{"model_type":"t5"}`,
		"tokenizer.json":        "tokenizer",
		"tokenizer_config.json": "tokenizer settings",
		weights:                 strings.Repeat("0123456789", 100),
	}
}

// A fakeHub serves one repository as the hub does: small files by a relative
// redirect, and weights by a redirect to a storage server.
type fakeHub struct {
	client  *Client
	storage *httptest.Server

	mu        sync.Mutex
	main      string
	commits   map[string]map[string]string
	requests  []*http.Request
	intercept func(w http.ResponseWriter, r *http.Request) (handled bool)
}

func newHub(t *testing.T, files map[string]string) *fakeHub {
	t.Helper()
	h := &fakeHub{}
	h.push(firstCommit, files)
	mux := http.NewServeMux()
	mux.HandleFunc("/"+model+"/resolve/{revision}/{file}", h.resolve)
	mux.HandleFunc("/datasets/"+dataSet+"/resolve/{revision}/{file...}", h.resolve)
	mux.HandleFunc("/content/{commit}/{file...}", h.content)
	hub := httptest.NewServer(h.record(mux))
	h.storage = httptest.NewServer(h.record(mux))
	t.Cleanup(hub.Close)
	t.Cleanup(h.storage.Close)
	h.client = &Client{cache: filepath.Join(t.TempDir(), "hub"), endpoint: hub.URL, timeout: time.Minute}
	return h
}

// push makes a commit the head of the main branch.
func (h *fakeHub) push(commit string, files map[string]string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	commits := map[string]map[string]string{commit: files}
	maps.Copy(commits, h.commits)
	h.main, h.commits = commit, commits
}

// on lets a handler answer the next n requests whose "METHOD path" matches.
func (h *fakeHub) on(pattern string, n int, handler http.HandlerFunc) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		h.mu.Lock()
		matched := n > 0 && matches(pattern, r)
		if matched {
			n--
		}
		h.mu.Unlock()
		if matched {
			handler(w, r)
		}
		return matched
	}
}

// Patterns of requests.
const (
	getWeights = "GET /content/*/" + weights
	getAny     = "GET /content/*/*"
	headAny    = "HEAD /*/*/resolve/*/*"
)

func matches(pattern string, r *http.Request) bool {
	matched, _ := path.Match(pattern, r.Method+" "+r.URL.Path)
	return matched
}

// seen returns the requests so far that match a pattern.
func (h *fakeHub) seen(pattern string) []*http.Request {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(h.requests), func(r *http.Request) bool { return !matches(pattern, r) })
}

func (h *fakeHub) record(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		h.requests = append(h.requests, r)
		intercept := h.intercept
		h.mu.Unlock()
		if intercept == nil || !intercept(w, r) {
			next.ServeHTTP(w, r)
		}
	})
}

func (h *fakeHub) lookup(revision, name string) (commit, content string, found bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if commit = revision; revision == "main" || revision == "refs/pr/1" {
		commit = h.main
	}
	content, found = h.commits[commit][name]
	return commit, content, found
}

func (h *fakeHub) resolve(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("file")
	commit, content, found := h.lookup(r.PathValue("revision"), name)
	w.Header().Set("X-Repo-Commit", commit)
	location := path.Join("/content", commit, name)
	switch {
	case !found:
		reply(http.StatusNotFound, "X-Error-Code", "EntryNotFound")(w, r)
	case path.Ext(name) == ".json":
		http.Redirect(w, r, location, http.StatusTemporaryRedirect)
	default:
		w.Header().Set("X-Linked-Etag", strconv.Quote(largeEtag(content)))
		w.Header().Set("X-Linked-Size", strconv.Itoa(len(content)))
		http.Redirect(w, r, h.storage.URL+location, http.StatusFound)
	}
}

func (h *fakeHub) content(w http.ResponseWriter, r *http.Request) {
	commit, content, _ := h.lookup(r.PathValue("commit"), r.PathValue("file"))
	w.Header().Set("X-Repo-Commit", commit)
	w.Header().Set("ETag", fmt.Sprintf(`W/"%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content))))
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

func largeEtag(content string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
}

// reply answers with a status, and headers given as names and values in turn.
func reply(status int, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for header := range slices.Chunk(headers, 2) {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
	}
}

// path returns a path in the model's folder in the cache.
func (h *fakeHub) path(parts ...string) string {
	return filepath.Join(h.client.cache, "models--org--tiny", filepath.Join(parts...))
}

// mustPull pulls a model, and checks that its folder holds just these files.
func (h *fakeHub) mustPull(t *testing.T, name string, want map[string]string) string {
	t.Helper()
	dir, err := h.client.Pull(t.Context(), name, nil)
	if err != nil {
		t.Fatal(err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		got[entry.Name()] = string(data)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("snapshot (-want +got):\n%s", diff)
	}
	return dir
}

// mustFail checks that a pull fails with a message, and leaves no model behind.
func (h *fakeHub) mustFail(t *testing.T, want string) {
	t.Helper()
	_, err := h.client.Pull(t.Context(), model, nil)
	wantError(t, err, want)
	if models, err := h.client.List(); err != nil || len(models) > 0 {
		t.Errorf("after a failed pull the cache lists %v, %v", models, err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one that says %q", err, want)
	}
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := makeParent(path); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}
