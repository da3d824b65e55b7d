package benchmark

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/lory-qa/lory/internal/dataset"
)

var commit = strings.Repeat("c", 40)

// serve makes a local server the hub. The files' names are as in their addresses.
func serve(t *testing.T, hosted files) *httptest.Server {
	t.Helper()
	mux := http.NewServeMux()
	for address, content := range hosted {
		handler := func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Repo-Commit", commit)
			w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(content))))
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
		}
		repo, rest, _ := strings.Cut(address, "/resolve/")
		_, file, _ := strings.Cut(rest, "/")
		mux.HandleFunc("/datasets/"+address, handler)
		mux.HandleFunc("/datasets/"+repo+"/resolve/"+commit+"/"+file, handler)
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	for name, value := range map[string]string{
		"HF_ENDPOINT": server.URL, "HF_HOME": t.TempDir(), "HF_HUB_CACHE": t.TempDir(),
		"HF_HUB_OFFLINE": "0", "HF_TOKEN": "", "HF_TOKEN_PATH": "",
	} {
		t.Setenv(name, value)
	}
	return server
}

func TestLoadByName(t *testing.T) {
	const narrative = "deepmind/narrativeqa/resolve/main/data/validation-0000"
	server := serve(t, files{
		"allenai/ai2_arc/resolve/main/ARC-Easy/validation-00000-of-00001.parquet":         parquetOf(t, arcRow),
		"allenai/ai2_arc/resolve/main/ARC-Challenge/test-00000-of-00001.parquet":          parquetOf(t, arcRow, arcRow),
		"allenai/social_i_qa/resolve/refs%2Fconvert%2Fparquet/default/train/0000.parquet": parquetOf(t, socialRow),
		"allenai/winogrande/resolve/main/winogrande_xl/test-00000-of-00001.parquet":       parquetOf(t, hubWinoGrande{"So _ won.", "Ann", "Bo", ""}),
		"google/boolq/resolve/main/data/validation-00000-of-00001.parquet":                parquetOf(t, hubText{Text: "changed"}),
		narrative + "0-of-00003.parquet":                                                  parquetOf(t, narrativeRow),
		narrative + "1-of-00003.parquet":                                                  parquetOf(t, narrativeRow),
		narrative + "2-of-00003.parquet":                                                  parquetOf(t, narrativeRow),
	})
	files{"narrativeqa/notes.md": "A folder does not hide a name."}.write(t)
	mustFail(t, "boolq", "does not have the fields expected of boolq")
	mustFail(t, "squad", "fetching data set rajpurkar/squad")

	for _, online := range []bool{true, false} {
		for name, want := range map[string]struct{ benchmark, lastID, answer, category string }{
			"arc-easy":           {ARC, "Mercury_1", "b", "Easy"},
			"ARC-Challenge:test": {ARC, "Mercury_1#2", "b", "Challenge"},
			"socialiqa:train":    {SocialIQA, "1", "glad", ""},
			"winogrande:test":    {WinoGrande, "1", "", ""},
			"narrativeqa":        {NarrativeQA, "3", "Ann", ""},
		} {
			fetched := false
			set, err := Load(t.Context(), name, dataset.Layout{}, func(string, int64, int64) { fetched = true })
			check(t, err)
			last, got := set.Items[len(set.Items)-1], want
			got.benchmark, got.lastID, got.answer, got.category = set.Benchmark, last.Record.ID, last.Record.Answer, last.Category
			if got != want || fetched != online || !strings.Contains(set.Notes[0], commit) {
				t.Errorf("%s, online %t: got %+v, want %+v; fetched %t, notes %q", name, online, got, want, fetched, set.Notes)
			}
		}
		server.Close()
	}
}

func TestFileWinsOverName(t *testing.T) {
	serve(t, nil)
	files{"squad": piqaLine}.write(t)
	if set := mustLoad(t, "squad"); set.Benchmark != PIQA {
		t.Errorf("it was read as %q", set.Benchmark)
	}
}
