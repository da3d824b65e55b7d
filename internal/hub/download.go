package hub

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	partialSuffix = ".incomplete"
	lockPoll      = 100 * time.Millisecond
)

var errChecksum = errors.New("the download does not match its checksum: try again, and check any proxy or mirror in between")

// store puts a file in the snapshot, downloading it unless the cache has it.
func (p *pull) store(ctx context.Context, f file) error {
	path := filepath.Join(p.repo.snapshot(p.commit), f.name)
	if fileSize(path) == f.size {
		return nil
	}
	lock := flock.New(p.repo.lock(f.etag), flock.SetPermissions(0o664))
	if err := makeParent(lock.Path()); err != nil {
		return err
	}
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	defer lock.Close()
	if fileSize(path) == f.size {
		return nil // stored by whoever held the lock
	}
	if blob := p.repo.blob(f.etag); fileSize(blob) != f.size {
		if err := p.download(ctx, f, blob); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return p.repo.link(f.etag, path)
}

// download continues the blob's partial file, and renames it once it is verified.
func (p *pull) download(ctx context.Context, f file, blob string) error {
	if err := makeParent(blob); err != nil {
		return err
	}
	path := blob + partialSuffix
	resumed := fileSize(path) > 0
	err := p.fill(ctx, f, path)
	if err == nil {
		err = verify(path, f)
	}
	if errors.Is(err, errChecksum) && os.Remove(path) == nil && resumed {
		return p.download(ctx, f, blob) // the damage may be in the part kept from before
	}
	if err != nil {
		return err
	}
	return os.Rename(path, blob)
}

// fill appends to the file at path until it has f's size.
func (p *pull) fill(ctx context.Context, f file, path string) error {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	w := &partial{out: out, done: max(fileSize(path), 0), report: func(done int64) { p.progress(f.name, done, f.size) }}
	furthest := w.done
	for err == nil && w.done < f.size {
		err = p.remote.retry(ctx, func() error {
			err := p.remote.get(ctx, p.commit, f, w)
			if _, dropped := errors.AsType[*transientError](err); dropped && w.done > furthest {
				furthest = w.done
				return nil // only failures in a row count against a download
			}
			return err
		})
	}
	return errors.Join(err, out.Sync(), out.Close())
}

// get makes one request for the bytes of f that w lacks.
func (r *remote) get(ctx context.Context, commit string, f file, w *partial) error {
	return r.request(ctx, http.MethodGet, commit, f.name, w.done, func(resp *http.Response, body io.Reader) error {
		if resp.StatusCode != http.StatusPartialContent {
			w.done = 0 // the server has ignored the range
		}
		w.report(w.done)
		_, err := io.CopyN(w, body, f.size-w.done)
		if errors.Is(err, io.EOF) {
			return &transientError{err: fmt.Errorf("the server sent %d of %d bytes", w.done, f.size)}
		}
		return err
	})
}

// A partial is a file being downloaded.
type partial struct {
	out    *os.File
	done   int64
	report func(done int64)
}

func (w *partial) Write(data []byte) (int, error) {
	n, err := w.out.WriteAt(data, w.done)
	w.done += int64(n)
	w.report(w.done)
	return n, err
}

// verify checks a download against its etag: the SHA-256 of a large file, or the
// SHA-1 that git gives a small one.
func verify(path string, f file) error {
	in, err := os.Open(path)
	if err != nil {
		return err
	}
	defer in.Close()
	hash := sha256.New()
	if len(f.etag) == sha1Digits {
		hash = sha1.New()
		fmt.Fprintf(hash, "blob %d\x00", f.size)
	}
	if _, err := io.Copy(hash, in); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != f.etag {
		return errChecksum
	}
	return nil
}
