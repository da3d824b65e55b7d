package hub

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// Model is one commit of a model in the cache.
type Model struct {
	Name     string
	Revision string // the commit
	Dir      string
	Size     int64 // of the files in Dir, in bytes
}

// List returns the cached snapshots that have all the files that Lory needs,
// whoever fetched them.
func (c *Client) List() ([]Model, error) {
	if c.cache == "" {
		return nil, errNoCache
	}
	if _, err := os.ReadDir(c.cache); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err // Glob would hide it
	}
	snapshots, err := fs.Glob(os.DirFS(c.cache), folderPrefix+"*/snapshots/*")
	if err != nil {
		return nil, err
	}
	var models []Model
	for _, snapshot := range snapshots {
		dir := filepath.Join(c.cache, snapshot)
		if !complete(dir) {
			continue
		}
		size, err := folderSize(dir)
		if err != nil {
			return nil, err
		}
		folder, _, _ := strings.Cut(snapshot, "/")
		name := strings.ReplaceAll(strings.TrimPrefix(folder, folderPrefix), "--", "/")
		models = append(models, Model{name, filepath.Base(dir), dir, size})
	}
	return models, nil
}

func folderSize(dir string) (size int64, err error) {
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			size += max(fileSize(path), 0)
		}
		return err
	})
	return size, err
}

// Remove deletes a model from the cache, with all its revisions and any partial
// downloads.
func (c *Client) Remove(name string) error {
	r, err := c.repo(name)
	if err != nil {
		return err
	}
	if name != r.id {
		return fmt.Errorf("a model's revisions share files and are removed together: name it as %s", r.id)
	}
	if _, err := os.Lstat(r.dir); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("model %s is not in the cache at %s", name, c.cache)
	}
	shared := c.sharedBlobs(r)
	if err := os.RemoveAll(r.dir); err != nil {
		return err
	}
	for _, blob := range shared {
		err = errors.Join(err, c.release(blob))
	}
	return err
}

// sharedBlobs finds the model's blobs that are themselves links. Python keeps
// large files once for all models, as blobs/XX/HASH in the cache's root.
func (c *Client) sharedBlobs(r repo) (paths []string) {
	entries, _ := os.ReadDir(filepath.Join(r.dir, "blobs")) // a model may have none
	for _, entry := range entries {
		target, err := os.Readlink(r.blob(entry.Name()))
		if hash := filepath.Base(target); err == nil && isHash(hash, sha256Digits) {
			paths = append(paths, filepath.Join(c.cache, "blobs", hash[:2], hash))
		}
	}
	return paths
}

// release deletes a shared blob if none of the links that HASH.refs lists is
// left. Like Python, it keeps a blob that has no such list.
func (c *Client) release(blob string) error {
	manifest := blob + ".refs"
	if fileSize(blob) < 0 || fileSize(manifest) < 0 {
		return nil
	}
	lock := flock.New(blob+".lock", flock.SetPermissions(0o666))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	links, err := os.ReadFile(manifest)
	if err != nil {
		return err
	}
	for link := range strings.Lines(string(links)) {
		if _, err := os.Lstat(filepath.Join(c.cache, strings.TrimSpace(link))); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return errors.Join(os.Remove(blob), os.Remove(manifest))
}
