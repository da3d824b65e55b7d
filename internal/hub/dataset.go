package hub

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// PullDataset returns a folder that holds these files, of one commit, of the
// data set named ORG/NAME[@REVISION]. Their paths have slashes. If the cache
// holds them all it makes no request, and a failed download is resumed by the
// next call. The progress function may be nil.
func (c *Client) PullDataset(ctx context.Context, name string, files []string, progress Progress) (dir string, err error) {
	r, err := c.repo(name)
	if err != nil {
		return "", err
	}
	r.dir = filepath.Join(c.cache, datasetPrefix+strings.TrimPrefix(filepath.Base(r.dir), folderPrefix))
	if commit := r.commit(); commit != "" {
		missing := func(file string) bool { return fileSize(filepath.Join(r.snapshot(commit), file)) < 0 }
		if !slices.ContainsFunc(files, missing) {
			return r.snapshot(commit), nil
		}
	}
	if progress == nil {
		progress = func(string, int64, int64) {}
	}
	p := &pull{repo: r, progress: progress}
	if p.remote, err = c.remote("datasets/" + r.id); err == nil {
		p.remote.kind = "data set"
		err = p.fetchAll(ctx, files)
	}
	if err != nil {
		return "", fmt.Errorf("fetching data set %s: %w", name, err)
	}
	return r.snapshot(p.commit), nil
}

// fetchAll fetches files from the commit that the revision is at now.
func (p *pull) fetchAll(ctx context.Context, files []string) error {
	first, err := p.remote.stat(ctx, p.repo.revision, files[0])
	if errors.Is(err, errNotFound) {
		return fmt.Errorf("%s: %w", files[0], err)
	} else if err != nil {
		return err
	}
	p.commit = first.commit
	if err := p.store(ctx, first); err != nil {
		return err
	}
	for _, file := range files[1:] {
		if err := p.fetch(ctx, file); err != nil {
			return err
		}
	}
	return p.repo.setCommit(p.commit)
}
