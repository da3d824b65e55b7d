package benchmark

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/internal/table"
)

// A source is the file being read, and what has been learnt on the way.
type source struct {
	path string
	data []byte // held whole, since a pipe cannot be read again in another format

	split     string // asked for, and not yet chosen from the data
	published bool   // it came from the catalogue, and needs no other mark
	digest    hash.Hash
	notes     []string
	nearMiss  string // why it was not read as the published set that it resembles
}

// open makes the file at path the one being read.
func (s *source) open(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	s.path = path
	if s.data, err = readAll(file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	s.digest.Write(s.data)
	return nil
}

func readAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, table.MaxBytes+1))
	if len(data) > table.MaxBytes {
		return nil, fmt.Errorf("it is over the limit of %d bytes", table.MaxBytes)
	}
	return data, err
}

// beside opens the first of these files, compressed or not, that lies in the
// source's folder. If none does, the error is [fs.ErrNotExist].
func (s *source) beside(names ...string) (*source, error) {
	other := &source{digest: s.digest}
	for _, name := range names {
		for _, suffix := range []string{"", ".gz"} {
			if err := other.open(filepath.Join(filepath.Dir(s.path), name+suffix)); !errors.Is(err, fs.ErrNotExist) {
				return other, err
			}
		}
	}
	return nil, fs.ErrNotExist
}

// name returns the file's name without its folder or ".gz".
func (s *source) name() string { return strings.TrimSuffix(filepath.Base(s.path), ".gz") }

// stem returns the file's name without its extensions of format and compression.
func (s *source) stem() string { return strings.TrimSuffix(s.name(), filepath.Ext(s.name())) }

// calledLike reports whether the name of the file or its folder holds a word.
func (s *source) calledLike(word string) bool {
	folder, _ := filepath.Abs(filepath.Dir(s.path)) // failing that, the file's name must do
	return strings.Contains(strings.ToLower(filepath.Base(folder)+"/"+s.name()), word)
}

func (s *source) reader() io.Reader { return bytes.NewReader(s.data) }

// unzipped is for the files that are not tables.
func (s *source) unzipped() io.Reader {
	if r, err := gzip.NewReader(s.reader()); err == nil {
		return r
	}
	return s.reader()
}

// A line is a line of text that is not blank.
type line struct {
	number int
	text   string
}

func (s *source) lines() ([]line, error) {
	text, err := dataset.ReadText(s.unzipped())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.path, err)
	}
	var lines []line
	for i, text := range strings.Split(text, "\n") {
		if text = strings.TrimSpace(text); text != "" {
			lines = append(lines, line{i + 1, text})
		}
	}
	return lines, nil
}

// at places an error in the file.
func (s *source) at(line int, err error) error {
	return fmt.Errorf("%s: line %d: %w", s.path, line, err)
}

func (s *source) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.notes, note) {
		s.notes = append(s.notes, note)
	}
}
