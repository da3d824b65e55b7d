package batch

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/lory-qa/lory/internal/dataset"
)

// The files beside an output: its journal, which stays, and its lock.
const (
	journalSuffix = ".lory-resume"
	lockSuffix    = ".lory-lock"
)

// A File is a [Sink] that a later run can resume.
//
// Its journal holds the run's [Settings], then a checksum for each result that
// covers the input line too. A checksum is written before its result, so
// whenever the process dies, every result in the file can be proved to be this
// run's.
type File struct {
	path             string
	lock             *flock.Flock
	results, journal *os.File
}

// Lock claims path for this process, without touching the file.
// Call [File.Resume] next.
func Lock(path string) (*File, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // every name of the file must find the same lock and journal
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	lock := flock.New(path + lockSuffix)
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	if !locked || !stillNamed(lock) {
		return nil, errors.Join(fmt.Errorf("another run is writing %s", path), lock.Unlock())
	}
	return &File{path: path, lock: lock}, nil
}

// stillNamed reports whether the locked file is the one at its path: its last
// holder may have removed it after we opened it.
func stillNamed(lock *flock.Flock) bool {
	held, heldErr := lock.Stat()
	named, namedErr := os.Stat(lock.Path())
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

// Resume reads from input the entries that the file already answers, counts
// them, and readies the file for the rest. If the file holds anything else,
// Resume fails and leaves it as it was.
func (f *File) Resume(input *dataset.Reader, settings Settings) (Tally, error) {
	kept, err := verify(f.path, input, settings)
	if err != nil {
		return Tally{}, err
	}
	if f.results, err = openAt(f.path, kept.resultBytes); err != nil {
		return Tally{}, err
	}
	if f.journal, err = openAt(f.path+journalSuffix, kept.journalBytes); err != nil {
		return Tally{}, err
	}
	if kept.journalBytes == 0 {
		err = json.NewEncoder(f.journal).Encode(settings)
	}
	return kept.Tally, err
}

// openAt opens a file to write from offset on, dropping what follows it.
func openAt(path string, offset int64) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	_, err = file.Seek(offset, io.SeekStart)
	if err = cmp.Or(err, file.Truncate(offset)); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Put appends a result.
func (f *File) Put(entry dataset.Entry, line []byte) error {
	if _, err := f.journal.WriteString(checksums(entry, line)); err != nil {
		return err
	}
	_, err := f.results.Write(line)
	return err
}

// checksums is the journal's line for an entry and its result.
func checksums(entry dataset.Entry, result []byte) string {
	return inputChecksum(entry) + checksum(result) + "\n"
}

// inputChecksum covers the line's number, which ids and errors may quote.
func inputChecksum(entry dataset.Entry) string {
	return checksum(fmt.Appendf(nil, "%d %s", entry.Line, entry.Text))
}

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// Close flushes the file to disk and releases it.
func (f *File) Close() error {
	var errs []error
	for _, file := range []*os.File{f.journal, f.results} {
		if file != nil {
			errs = append(errs, file.Sync(), file.Close())
		}
	}
	// Unix must remove the lock while it is held, and Windows can only afterwards.
	// One left behind does no harm.
	removed := os.Remove(f.lock.Path()) == nil
	errs = append(errs, f.lock.Unlock())
	if !removed {
		_ = os.Remove(f.lock.Path())
	}
	return errors.Join(errs...)
}
