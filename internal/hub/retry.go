package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	maxAttempts = 5
	maxWait     = 5 * time.Minute // the hub counts requests over this long
)

var (
	// errNotFound is any 404 about a file; errNoEntry is one in which the hub
	// vouches that the commit lacks it, as mirrors do not.
	errNotFound = errors.New("not found on the hub")
	errNoEntry  = fmt.Errorf("%w", errNotFound)
)

// A transientError is a failure that another attempt may not meet.
type transientError struct {
	err  error
	wait time.Duration // how long the server asked to be left alone
}

func (e *transientError) Error() string { return e.err.Error() }
func (e *transientError) Unwrap() error { return e.err }

// retry repeats an attempt while it fails transiently, waiting longer each time.
func (r *remote) retry(ctx context.Context, attempt func() error) error {
	for n := range maxAttempts - 1 {
		err := attempt()
		transient, ok := errors.AsType[*transientError](err)
		if !ok || transient.wait > maxWait {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(max(r.backoff<<n, transient.wait)):
		}
	}
	return attempt()
}

// refusal turns an error reply into advice.
func (r *remote) refusal(resp *http.Response) error {
	host := resp.Request.URL.Host
	switch code, status := resp.Header.Get("X-Error-Code"), resp.StatusCode; {
	case code == "GatedRepo":
		return fmt.Errorf("it is gated: accept its terms at %s/%s, then set HF_TOKEN to a token of that account", r.endpoint.Redacted(), r.id)
	case code == "RevisionNotFound":
		return errors.New("it has no such revision: check the branch, tag or commit after the @")
	case code == "RepoNotFound", status == http.StatusUnauthorized:
		// The hub does not reveal whether a private model exists.
		return fmt.Errorf("%s has no such %s, or it is private: check the name, and that HF_TOKEN is a valid token with access", host, r.kind)
	case status == http.StatusNotFound && resp.Request.Method == http.MethodHead:
		if code == "EntryNotFound" {
			return errNoEntry
		}
		return errNotFound
	case status == http.StatusForbidden:
		return fmt.Errorf("%s refused it (%s): check that HF_TOKEN may read this %s, and that no proxy or mirror blocks it", host, resp.Status, r.kind)
	case status == http.StatusTooManyRequests:
		wait := requestedWait(resp.Header)
		return &transientError{fmt.Errorf("%s has had too many requests: try again later, or set HF_TOKEN for a higher limit", host), wait}
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout:
		return &transientError{fmt.Errorf("%s answered %s: try again later", host, resp.Status), requestedWait(resp.Header)}
	}
	return fmt.Errorf("%s answered %s", host, resp.Status)
}

// requestedWait reads the seconds until a spent allowance is renewed, as in
// `RateLimit: "resolvers";r=0;t=55`, or else Retry-After's seconds or date.
func requestedWait(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if _, after, ok := strings.Cut(strings.ReplaceAll(header.Get("RateLimit"), " ", ""), ";r=0;t="); ok {
		value = after[:strings.IndexAny(after+";", ";,")]
	}
	if seconds, err := strconv.ParseInt(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}
