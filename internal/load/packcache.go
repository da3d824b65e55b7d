package load

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/edsrzf/mmap-go"
	"github.com/gofrs/flock"
)

// The cache has a folder for each model folder, which holds:
const (
	sourceFile = "source" // the model folder's path
	lockFile   = "lock"   // held while writing
	packSuffix = ".pack"  // after the key of the one current pack
)

func packRoot() (string, error) {
	if dir := os.Getenv("LORY_CACHE"); dir != "" {
		return filepath.Abs(filepath.Join(dir, "packed"))
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "lory", "packed"), err
}

// cachedPack maps a model's pack, first calling write if the cache lacks it.
func cachedPack(ctx context.Context, modelDir, key string, size int, write func(io.Writer) error) (mmap.MMap, error) {
	root, err := packRoot()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(root, digest(modelDir))
	path := filepath.Join(dir, key+packSuffix)
	if data, err := mapPack(path, size); err == nil {
		return data, nil
	}

	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, err
	}
	defer lock.Close()
	if data, err := mapPack(path, size); err == nil {
		return data, nil // another process made it meanwhile
	}

	if err := os.WriteFile(filepath.Join(dir, sourceFile), []byte(modelDir), 0o600); err != nil {
		return nil, err
	}
	// Tidying is best effort: another process may have an old pack open.
	_ = removeOrphanedPacks()
	stale, _ := fs.Glob(os.DirFS(dir), "*"+packSuffix+"*")
	for _, name := range stale {
		_ = os.Remove(filepath.Join(dir, name))
	}
	if err := writePack(path, write); err != nil {
		return nil, err
	}
	return mapPack(path, size)
}

// removeOrphanedPacks deletes the packs of model folders that no longer exist.
func removeOrphanedPacks() error {
	root, err := packRoot()
	if err != nil {
		return nil //nolint:nilerr // with no cache there is nothing to delete
	}
	sources, _ := fs.Glob(os.DirFS(root), "*/"+sourceFile)
	var errs []error
	for _, source := range sources {
		source = filepath.Join(root, source)
		modelDir, _ := os.ReadFile(source)
		if _, err := os.Stat(string(modelDir)); len(modelDir) > 0 && errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, os.RemoveAll(filepath.Dir(source)))
		}
	}
	return errors.Join(errs...)
}
