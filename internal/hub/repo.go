package hub

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	folderPrefix    = "models--"
	datasetPrefix   = "datasets--"
	defaultRevision = "main"

	sha1Digits   = 40
	sha256Digits = 64
)

var errNoCache = errors.New("there is no home folder to keep downloads in: set HF_HOME")

// A repo is one revision of a model or data set, and its place in the cache.
type repo struct {
	id       string // "org/name" or "name"
	revision string // a branch, tag or commit
	dir      string
}

// repo reads a name of the form [ORG/]NAME[@REVISION].
func (c *Client) repo(name string) (repo, error) {
	id, revision, pinned := strings.Cut(name, "@")
	if !pinned {
		revision = defaultRevision
	}
	if !validID(id) || !validRevision(revision) {
		return repo{}, fmt.Errorf("%q is not a model name: write it as org/name or org/name@revision", name)
	}
	if c.cache == "" {
		return repo{}, errNoCache
	}
	return repo{id, revision, filepath.Join(c.cache, folderPrefix+strings.ReplaceAll(id, "/", "--"))}, nil
}

// validID applies the hub's rules, which also make an id safe in a path or URL.
func validID(id string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
	for part := range strings.SplitSeq(id, "/") {
		if part == "" || strings.Trim(part, allowed) != "" || strings.Trim(part, ".-") != part {
			return false
		}
	}
	return strings.Count(id, "/") <= 1 && !strings.Contains(id, "--") && !strings.Contains(id, "..")
}

// validRevision allows slashes, as in "refs/pr/1", but no way out of refs/.
func validRevision(revision string) bool {
	return revision != "." && fs.ValidPath(revision) && filepath.IsLocal(revision) && !strings.Contains(revision, `\`)
}

func isHash(s string, digits int) bool {
	return len(s) == digits && strings.Trim(s, "0123456789abcdef") == ""
}

func (r repo) ref() string                   { return filepath.Join(r.dir, "refs", r.revision) }
func (r repo) blob(etag string) string       { return filepath.Join(r.dir, "blobs", etag) }
func (r repo) snapshot(commit string) string { return filepath.Join(r.dir, "snapshots", commit) }

func (r repo) lock(etag string) string {
	return filepath.Join(filepath.Dir(r.dir), ".locks", filepath.Base(r.dir), etag+".lock")
}

// commit returns the commit that the cache holds for the revision, or "".
func (r repo) commit() string {
	if isHash(r.revision, sha1Digits) {
		return r.revision
	}
	data, err := os.ReadFile(r.ref())
	if commit := strings.TrimSpace(string(data)); err == nil && isHash(commit, sha1Digits) {
		return commit
	}
	return ""
}

// setCommit points the revision at a commit, in one step as readers see it.
func (r repo) setCommit(commit string) error {
	if r.commit() == commit {
		return nil
	}
	if err := makeParent(r.ref()); err != nil {
		return err
	}
	// Python takes every file in refs/ for a revision, so the draft lies outside.
	draft := filepath.Join(r.dir, rand.Text()+partialSuffix)
	defer os.Remove(draft)
	if err := os.WriteFile(draft, []byte(commit), 0o666); err != nil {
		return err
	}
	return os.Rename(draft, r.ref())
}

// markAbsent records that a commit lacks a file, which saves Python a request.
func (r repo) markAbsent(commit, file string) error {
	path := filepath.Join(r.dir, ".no_exist", commit, file)
	if err := makeParent(path); err != nil {
		return err
	}
	return os.WriteFile(path, nil, 0o666)
}

// link makes a blob appear at path in a snapshot. Where symbolic links are not
// allowed, as by default on Windows, it leaves a plain file.
func (r repo) link(etag, path string) error {
	if err := makeParent(path); err != nil {
		return err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	target, err := filepath.Rel(filepath.Dir(path), r.blob(etag))
	if err != nil {
		return err
	}
	if os.Symlink(target, path) == nil || os.Link(r.blob(etag), path) == nil {
		return nil
	}
	return os.Rename(r.blob(etag), path)
}

func makeParent(path string) error {
	return os.MkdirAll(filepath.Dir(path), 0o777)
}

// fileSize follows links, and returns -1 if there is no such file.
func fileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return -1
	}
	return info.Size()
}
