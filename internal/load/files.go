package load

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lory-qa/lory/internal/checkpoint"
	"github.com/lory-qa/lory/internal/hub"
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
	dir, err := hub.FromEnv().Pull(ctx, name, progress)
	if err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}

// Remove deletes a downloaded model and the weights packed from it.
func Remove(name string) error {
	if err := hub.FromEnv().Remove(name); err != nil {
		return err
	}
	return removeOrphanedPacks()
}

// modelFiles lists the files in dir that decide a model's results.
func modelFiles(dir string) []string {
	files, _ := checkpoint.Locate(dir) // they have just been opened
	for _, name := range []string{"config.json", "tokenizer.json", "spiece.model"} {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) {
			files = append(files, path)
		}
	}
	return files
}

// fingerprint identifies files, by name, size and time of change, together with
// some settings.
func fingerprint(files []string, settings ...any) (string, error) {
	for _, path := range files {
		info, err := os.Stat(path)
		if err != nil {
			return "", err
		}
		settings = append(settings, path, info.Size(), info.ModTime().UnixNano())
	}
	return digest(fmt.Sprintln(settings...)), nil
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:12])
}
