package hub

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	dataSet   = "org/quiz"
	devFile   = "plain/validation/0000.parquet"
	trainFile = "plain/train/0000.parquet"
)

func quizFiles() map[string]string {
	return map[string]string{devFile: strings.Repeat("dev ", 100), trainFile: "train"}
}

func (h *fakeHub) mustPullDataset(t *testing.T, name string, files ...string) string {
	t.Helper()
	dir, err := h.client.PullDataset(t.Context(), name, files, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if got, err := os.ReadFile(filepath.Join(dir, file)); string(got) != quizFiles()[file] {
			t.Errorf("%s holds %q, %v", file, got, err)
		}
	}
	return dir
}

func TestDatasetIsCachedAsPythonDoes(t *testing.T) {
	h := newHub(t, quizFiles())
	const name = dataSet + "@refs/pr/1"
	folder := filepath.Join(h.client.cache, "datasets--org--quiz")
	if got, want := h.mustPullDataset(t, name, devFile), filepath.Join(folder, "snapshots", firstCommit); got != want {
		t.Errorf("got folder %s, want %s", got, want)
	}
	if ref, err := os.ReadFile(filepath.Join(folder, "refs", "refs", "pr", "1")); string(ref) != firstCommit {
		t.Errorf("the revision points to %q, %v", ref, err)
	}
	if models, err := h.client.List(); len(models) > 0 || err != nil {
		t.Errorf("the models are %v, %v", models, err)
	}

	h.client.offline = true
	h.mustPullDataset(t, name, devFile)
	_, err := h.client.PullDataset(t.Context(), name, []string{devFile, trainFile}, nil)
	wantError(t, err, "HF_HUB_OFFLINE")

	h.client.offline = false
	h.mustPullDataset(t, name, devFile, trainFile)
	if got := h.seen("GET /content/*/" + devFile); len(got) != 1 {
		t.Errorf("the first file was downloaded %d times", len(got))
	}
}

func TestDatasetDownloadResumes(t *testing.T) {
	h := newHub(t, quizFiles())
	content := quizFiles()[devFile]
	writeFile(t, filepath.Join(h.client.cache, "datasets--org--quiz", "blobs", largeEtag(content)+partialSuffix), content[:150])
	h.mustPullDataset(t, dataSet, devFile)
	if got := h.seen("GET /content/*/" + devFile); len(got) != 1 || got[0].Header.Get("Range") != "bytes=150-" {
		t.Errorf("got requests %v, want one for the rest", got)
	}
}

func TestDatasetErrors(t *testing.T) {
	h := newHub(t, quizFiles())
	for _, files := range [][]string{{"test.parquet"}, {devFile, "test.parquet"}} {
		_, err := h.client.PullDataset(t.Context(), dataSet, files, nil)
		wantError(t, err, "fetching data set org/quiz: test.parquet: not found")
	}
	h.on("HEAD /datasets/*/*/resolve/main/"+devFile, 1, reply(http.StatusUnauthorized))
	_, err := h.client.PullDataset(t.Context(), dataSet, []string{devFile}, nil)
	wantError(t, err, "no such data set")
}
