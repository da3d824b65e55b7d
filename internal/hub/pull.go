package hub

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/lory-qa/lory/internal/checkpoint"
	"github.com/lory-qa/lory/internal/tokenizer"
)

const configFile = "config.json"

// Progress is told how many of a file's bytes have arrived. Files come one after
// another, and done starts above zero for one that is resumed.
type Progress func(file string, done, total int64)

// Pull returns the folder of a model named [ORG/]NAME[@REVISION]. If the cache
// holds all that Lory needs, it makes no request; otherwise it acts as
// [Client.Update]. The progress function may be nil.
func (c *Client) Pull(ctx context.Context, name string, progress Progress) (dir string, err error) {
	r, err := c.repo(name)
	if err != nil {
		return "", err
	}
	if commit := r.commit(); commit != "" && complete(r.snapshot(commit)) {
		return r.snapshot(commit), nil
	}
	if c.offline {
		return "", fmt.Errorf("model %s is not in the cache at %s, or not all of it is, and %w", name, c.cache, errOffline)
	}
	return c.Update(ctx, name, progress)
}

// Update asks the hub which commit the model's revision is now, fetches the
// files of that commit that the cache lacks, and returns their folder. If it
// fails, the revision stays as it was and a later call resumes the download.
func (c *Client) Update(ctx context.Context, name string, progress Progress) (dir string, err error) {
	r, err := c.repo(name)
	if err != nil {
		return "", err
	}
	if progress == nil {
		progress = func(string, int64, int64) {}
	}
	p := &pull{repo: r, progress: progress, check: c.Check}
	if p.remote, err = c.remote(r.id); err == nil {
		err = p.run(ctx)
	}
	if err != nil {
		return "", fmt.Errorf("fetching model %s: %w", name, err)
	}
	return r.snapshot(p.commit), nil
}

// complete reports whether a snapshot holds a configuration, a vocabulary and
// all the weights.
func complete(dir string) bool {
	_, err := checkpoint.Locate(dir)
	return err == nil && fileSize(filepath.Join(dir, configFile)) >= 0 && tokenizer.HasVocabulary(dir)
}

// A pull fetches one commit of a model.
type pull struct {
	repo     repo
	remote   *remote
	progress Progress
	check    func(dir string) error
	commit   string
}

func (p *pull) run(ctx context.Context) error {
	config, err := p.remote.stat(ctx, p.repo.revision, configFile)
	if errors.Is(err, errNotFound) {
		return fmt.Errorf("%s has no such model or revision, or it has no %s: check the name", p.remote.endpoint.Host, configFile)
	} else if err != nil {
		return err
	}
	p.commit = config.commit

	if err := p.store(ctx, config); err != nil {
		return err
	}
	if p.check != nil {
		if err := p.check(p.repo.snapshot(p.commit)); err != nil {
			return err
		}
	}
	if err := p.fetchTokenizer(ctx); err != nil {
		return err
	}
	if err := p.fetchWeights(ctx); err != nil {
		return err
	}
	return p.repo.setCommit(p.commit)
}

// fetchWeights fetches the best format that the model has, and only that.
func (p *pull) fetchWeights(ctx context.Context) error {
	for _, format := range checkpoint.Formats() {
		if err := p.fetch(ctx, format); errors.Is(err, errNotFound) {
			continue
		} else if err != nil {
			return err
		}
		parts, err := checkpoint.Parts(p.repo.snapshot(p.commit), format)
		if err != nil {
			return err
		}
		for _, part := range parts {
			if part == format {
				continue
			}
			if err := p.fetch(ctx, part); err != nil {
				return err
			}
		}
		return nil
	}
	return fmt.Errorf("it has no weights that Lory reads (%s)", strings.Join(checkpoint.Formats(), ", "))
}

// fetchTokenizer fetches those of a tokenizer's files that the model has.
func (p *pull) fetchTokenizer(ctx context.Context) error {
	for _, file := range tokenizer.Files() {
		if err := p.fetch(ctx, file); err != nil && !errors.Is(err, errNotFound) {
			return err
		}
	}
	if !tokenizer.HasVocabulary(p.repo.snapshot(p.commit)) {
		return errors.New("it has no tokenizer that Lory reads, such as a tokenizer.json")
	}
	return nil
}

func (p *pull) fetch(ctx context.Context, name string) error {
	f, err := p.remote.stat(ctx, p.commit, name)
	if errors.Is(err, errNoEntry) {
		err = errors.Join(err, p.repo.markAbsent(p.commit, name))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return p.store(ctx, f)
}
