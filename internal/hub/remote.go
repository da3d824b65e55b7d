package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

const maxRedirects = 10

var errOffline = errors.New("HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE forbids requests: unset it to download")

// A remote is one model or data set on the hub.
type remote struct {
	endpoint         *url.URL
	kind             string // "model" or "data set"
	id, token        string
	timeout, backoff time.Duration
}

// A file is what the hub says of one file in one commit.
type file struct {
	name, commit, etag string
	size               int64
}

func (c *Client) remote(id string) (*remote, error) {
	if c.offline {
		return nil, errOffline
	}
	endpoint, err := url.Parse(c.endpoint)
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, fmt.Errorf("HF_ENDPOINT must be an address such as %s", defaultEndpoint)
	}
	token := c.token
	if token == "" {
		data, err := os.ReadFile(c.tokenPath)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("reading the hub token: %w", err)
		}
		token = strings.TrimSpace(string(data))
	}
	return &remote{endpoint, "model", id, token, c.timeout, c.backoff}, nil
}

// stat asks about a file. The commit and etag become paths in the cache, so
// anything but a hash is refused.
func (r *remote) stat(ctx context.Context, revision, name string) (file, error) {
	f := file{name: name}
	read := func(resp *http.Response, _ io.Reader) error {
		f.commit = resp.Header.Get("X-Repo-Commit")
		etag := cmp.Or(resp.Header.Get("X-Linked-Etag"), resp.Header.Get("ETag"))
		f.etag = strings.Trim(strings.TrimPrefix(etag, "W/"), `"`)
		size := resp.Header.Get("X-Linked-Size")
		if size == "" && resp.StatusCode == http.StatusOK {
			size = resp.Header.Get("Content-Length")
		}
		var err error
		f.size, err = strconv.ParseInt(size, 10, 64)
		if err != nil || f.size < 0 || !isHash(f.commit, sha1Digits) || !isHash(f.etag, sha1Digits) && !isHash(f.etag, sha256Digits) {
			return fmt.Errorf("%s does not answer as a model hub (commit %q, etag %q, size %q): check HF_ENDPOINT and any proxy",
				r.endpoint.Host, f.commit, f.etag, size)
		}
		return nil
	}
	err := r.retry(ctx, func() error { return r.request(ctx, http.MethodHead, revision, name, 0, read) })
	return f, err
}

// request asks once for a file, from an offset, and hands a good reply to read.
// It gives up if the connection stays silent for the timeout.
func (r *remote) request(ctx context.Context, method, revision, name string, offset int64, read func(*http.Response, io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(r.timeout, func() {
		cancel(fmt.Errorf("nothing arrived for %v (HF_HUB_DOWNLOAD_TIMEOUT sets this limit)", r.timeout))
	})
	defer watchdog.Stop()
	dropped := func(err error) error {
		if urlErr, ok := errors.AsType[*url.Error](err); ok {
			err = urlErr.Err // the address may hold a signature
		}
		return &transientError{err: fmt.Errorf("the connection to %s failed: %w", r.endpoint.Host, cmp.Or(context.Cause(ctx), err))}
	}

	path := url.URL{Path: name} // a file's slashes stay, and a revision's are escaped
	address := fmt.Sprintf("%s/%s/resolve/%s/%s", r.endpoint, r.id, url.PathEscape(revision), path.EscapedPath())
	req, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return err
	}
	req.Header.Set("User-Agent", "lory")
	req.Header.Set("Accept-Encoding", "identity") // sizes and ranges count plain bytes
	if offset > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	r.authorize(req)
	resp, err := (&http.Client{CheckRedirect: r.redirect}).Do(req) //nolint:bodyclose // the linter misses the deferred Close
	if err != nil {
		return dropped(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusBadRequest {
		return r.refusal(resp)
	}
	return read(resp, readerFunc(func(buffer []byte) (int, error) {
		watchdog.Reset(r.timeout)
		n, err := resp.Body.Read(buffer)
		if err != nil && !errors.Is(err, io.EOF) {
			err = dropped(err)
		}
		return n, err
	}))
}

// redirect stops a HEAD request from leaving the hub: the reply that points to
// a storage server is the one that describes the file.
func (r *remote) redirect(req *http.Request, via []*http.Request) error {
	if to, err := url.Parse(req.Response.Header.Get("Location")); req.Method == http.MethodHead && err == nil && to.Host != "" {
		return http.ErrUseLastResponse
	}
	if len(via) > maxRedirects {
		return errors.New("too many redirects")
	}
	r.authorize(req)
	return nil
}

// authorize sends the token to the hub alone. Left to itself, net/http would
// pass it on to subdomains and other ports.
func (r *remote) authorize(req *http.Request) {
	req.Header.Del("Authorization")
	if r.token != "" && req.URL.Scheme == r.endpoint.Scheme && req.URL.Host == r.endpoint.Host {
		req.Header.Set("Authorization", "Bearer "+r.token)
	}
}

type readerFunc func(buffer []byte) (int, error)

func (f readerFunc) Read(buffer []byte) (int, error) { return f(buffer) }
