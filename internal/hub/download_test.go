package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"
)

// sendPart sends the next 100 bytes of the weights, having promised them all.
func sendPart(w http.ResponseWriter, r *http.Request) {
	var offset int
	_, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-", &offset) // no range is offset 0
	rest := tinyModel()[weights][offset:]
	reply(http.StatusPartialContent, "Content-Length", fmt.Sprint(len(rest)))(w, r)
	_, _ = io.WriteString(w, rest[:100])
	w.(http.Flusher).Flush()
}

func send(content string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, content) }
}

func (h *fakeHub) partialWeights() string {
	return h.path("blobs", largeEtag(tinyModel()[weights])+partialSuffix)
}

func (h *fakeHub) wantRanges(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, r := range h.seen(getWeights) {
		got = append(got, strings.TrimPrefix(r.Header.Get("Range"), "bytes="))
	}
	if !slices.Equal(got, want) {
		t.Errorf("asked for ranges %q, want %q", got, want)
	}
}

func TestPartialFileIsResumed(t *testing.T) {
	content := tinyModel()[weights]
	tests := []struct {
		name, partial string
		ranges        []string
	}{
		{"good", content[:123], []string{"123-"}},
		{"whole", content, nil},
		{"damaged", "damaged", []string{"7-", ""}},
		{"too long", content + "x", []string{""}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			h := newHub(t, tinyModel())
			writeFile(t, h.partialWeights(), test.partial)
			h.mustPull(t, model, tinyModel())
			h.wantRanges(t, test.ranges...)
		})
	}
}

func TestServerIgnoresRange(t *testing.T) {
	h := newHub(t, tinyModel())
	writeFile(t, h.partialWeights(), "012")
	h.on(getWeights, 1, send(tinyModel()[weights]))
	h.mustPull(t, model, tinyModel())
	h.wantRanges(t, "3-")
}

func TestDroppedConnectionsAreResumedWhileTheyMakeProgress(t *testing.T) {
	h := newHub(t, tinyModel())
	h.on(getWeights, maxAttempts+1, sendPart)
	h.mustPull(t, model, tinyModel())
	h.wantRanges(t, "", "100-", "200-", "300-", "400-", "500-", "600-")

	h = newHub(t, tinyModel())
	h.on(getWeights, 100, send("012"))
	h.mustFail(t, "sent 3 of 1000 bytes")
}

func TestStalledConnectionIsGivenUp(t *testing.T) {
	stall := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	for pattern, handler := range map[string]http.HandlerFunc{
		headAny: stall,
		getAny: func(w http.ResponseWriter, r *http.Request) {
			w.(http.Flusher).Flush()
			stall(w, r)
		},
	} {
		h := newHub(t, tinyModel())
		h.client.timeout = 20 * time.Millisecond
		h.on(pattern, 100, handler)
		h.mustFail(t, "nothing arrived")
	}
}

func TestCancelledPullResumes(t *testing.T) {
	h := newHub(t, tinyModel())
	h.on(getWeights, 1, func(w http.ResponseWriter, r *http.Request) {
		sendPart(w, r)
		<-r.Context().Done()
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := h.client.Pull(ctx, model, func(file string, done, total int64) {
		if file == weights && done == 100 && total == 1000 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v, want cancellation", err)
	}
	h.mustPull(t, model, tinyModel())
	h.wantRanges(t, "", "100-")
}

func TestWrongBytesAreNotKept(t *testing.T) {
	for _, name := range []string{weights, "config.json"} {
		h := newHub(t, tinyModel())
		h.on("GET /content/*/"+name, 1, send(strings.Repeat("x", len(tinyModel()[name]))))
		h.mustFail(t, name+": the download does not match its checksum")
		h.mustPull(t, model, tinyModel())
	}
}

func TestConcurrentPullsDownloadOnce(t *testing.T) {
	h := newHub(t, tinyModel())
	var pulls errgroup.Group
	for range 4 {
		pulls.Go(func() error {
			_, err := h.client.Pull(t.Context(), model, nil)
			return err
		})
	}
	if err := pulls.Wait(); err != nil {
		t.Fatal(err)
	}
	h.wantRanges(t, "")
}

func TestPullWaitsForPythonsLock(t *testing.T) {
	h := newHub(t, tinyModel())
	lock := flock.New(filepath.Join(h.client.cache, ".locks", "models--org--tiny", largeEtag(tinyModel()[weights])+".lock"))
	writeFile(t, lock.Path(), "")
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 3*lockPoll)
	defer cancel()
	if _, err := h.client.Pull(ctx, model, nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got error %v, want the deadline to pass", err)
	}
	h.wantRanges(t)
}

func TestRateLimitIsWaitedOut(t *testing.T) {
	const date = "Sat, 01 Jan 2000 00:00:55 GMT" // 55 s after the fake clock starts
	for _, header := range []http.Header{
		{"Ratelimit": {`"resolvers";r=0;t=55`}},
		{"Ratelimit": {`"pages";r=9;t=200, "resolvers"; r=0; t=55`}},
		{"Ratelimit": {`"resolvers";r=9;t=200`}, "Retry-After": {"55"}},
		{"Retry-After": {date}},
	} {
		synctest.Test(t, func(t *testing.T) {
			r, start := &remote{backoff: defaultBackoff}, time.Now()
			var attempts []time.Duration
			err := r.retry(t.Context(), func() error {
				if attempts = append(attempts, time.Since(start)); len(attempts) > 1 {
					return nil
				}
				return r.refusal(&http.Response{StatusCode: http.StatusTooManyRequests, Header: header, Request: &http.Request{URL: &url.URL{}}})
			})
			if want := []time.Duration{0, 55 * time.Second}; err != nil || !slices.Equal(attempts, want) {
				t.Errorf("%v: tried at %v with error %v, want %v", header, attempts, err, want)
			}
		})
	}
}
