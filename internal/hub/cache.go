package hub

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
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
	return os.RemoveAll(r.dir)
}
