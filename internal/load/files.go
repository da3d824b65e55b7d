package load

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lory-qa/lory/internal/checkpoint"
	"github.com/lory-qa/lory/internal/hub"
	"github.com/lory-qa/lory/internal/tokenizer"
)

// locate returns the absolute path of the model's folder, downloading it if need be.
func locate(ctx context.Context, name string, progress hub.Progress) (string, error) {
	info, err := os.Stat(name)
	switch {
	case err == nil && info.IsDir():
		return filepath.Abs(name)
	case err == nil:
		return "", fmt.Errorf("%s is a file: give the folder that holds the model's config.json", name)
	case filepath.IsAbs(name) || strings.HasPrefix(name, "."):
		return "", fmt.Errorf("model folder: %w", err)
	}
	dir, err := newHub().Pull(ctx, name, progress)
	if err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}

func newHub() *hub.Client {
	client := hub.FromEnv()
	client.Check = func(dir string) error {
		_, err := readConfig(dir)
		return err
	}
	return client
}

// Update downloads a model, or whatever has changed in it.
func Update(ctx context.Context, name string, progress hub.Progress) error {
	_, err := newHub().Update(ctx, name, progress)
	return err
}

// Remove deletes a downloaded model and the weights packed from it.
func Remove(name string) error {
	if err := hub.FromEnv().Remove(name); err != nil {
		return err
	}
	return removeOrphanedPacks()
}

// identity changes whenever a file that decides a model's results does.
type identity struct {
	dir, files string
}

func identify(dir string) (identity, error) {
	paths, err := checkpoint.Locate(dir)
	for _, name := range append(tokenizer.Files(), "config.json") {
		paths = append(paths, filepath.Join(dir, name))
	}
	return identity{dir, fingerprint(paths)}, err
}

// revision returns the hub's commit for a folder in its cache, and otherwise
// stands for the files as they are on this machine.
func (id identity) revision() string {
	if filepath.Base(filepath.Dir(id.dir)) == "snapshots" {
		return filepath.Base(id.dir)
	}
	return "local-" + digest(id)
}

// fingerprint identifies those of the files that exist by name, size and time of change.
func fingerprint(paths []string) string {
	var facts []any
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			facts = append(facts, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return digest(facts...)
}

func digest(facts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, facts...))
	return hex.EncodeToString(sum[:12])
}
