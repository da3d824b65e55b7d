package benchmark

import (
	"archive/tar"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/internal/table"
)

var errNotRACE = errors.New("of folders and archives only RACE's can be read, and this has no high/N.txt or middle/N.txt: name one file")

// A racePassage is one of RACE's files.
type racePassage struct {
	ID        cell
	Article   string
	Questions []string
	Options   [][]string
	Answers   []cell
}

func (p racePassage) items() ([]dataset.Item, error) {
	if p.Answers == nil {
		p.Answers = make([]cell, len(p.Questions))
	}
	if len(p.Options) != len(p.Questions) || len(p.Answers) != len(p.Questions) {
		return nil, fmt.Errorf("%d questions have %d lists of options and %d answers", len(p.Questions), len(p.Options), len(p.Answers))
	}
	items := make([]dataset.Item, len(p.Questions))
	for i, question := range p.Questions {
		items[i] = raceItem(p.ID, i+1, question, p.Article, p.Options[i])
		if err := setKey(&items[i], p.Answers[i], letters); err != nil {
			return nil, fmt.Errorf("question %d: %w", i+1, err)
		}
	}
	return items, nil
}

// raceItem takes the level from the passage's id, such as "high12.txt".
func raceItem(passage cell, number int, question, article string, options []string) dataset.Item {
	name := strings.TrimSuffix(string(passage), ".txt")
	item := newItem(cell(fmt.Sprintf("%s-%d", name, number)), question, article, options...)
	if level := strings.TrimRight(name, digits); isRACELevel(level) {
		item.Category = level
	}
	return item
}

func isRACELevel(word string) bool { return word == "middle" || word == "high" }

func raceSet(items []dataset.Item) *dataset.Set {
	if slices.ContainsFunc(items, func(item dataset.Item) bool { return item.Category == "" }) {
		return &dataset.Set{Items: items}
	}
	return &dataset.Set{Benchmark: RACE, Items: items}
}

func readRACEFile(r rows) (*dataset.Set, error) {
	var items []dataset.Item
	err := each(r, func(p racePassage) error {
		more, err := p.items()
		items = append(items, more...)
		return err
	})
	return raceSet(items), err
}

func readHubRACE(r rows) (*dataset.Set, error) {
	type row struct {
		Passage           cell `json:"example_id"`
		Answer            cell
		Article, Question string
		Options           []string
	}
	asked := map[cell]int{}
	items, err := collect(r, func(row row) (dataset.Item, error) {
		asked[row.Passage]++
		item := raceItem(row.Passage, asked[row.Passage], row.Question, row.Article, row.Options)
		if item.Category == "" {
			return item, errOtherFormat
		}
		return keyed(item, row.Answer, letters)
	})
	return raceSet(items), err
}

// isRACEPath reports whether a path ends in LEVEL/N.txt.
func isRACEPath(name string) bool {
	number, ok := strings.CutSuffix(path.Base(name), ".txt")
	return ok && madeOf(number, digits) && isRACELevel(path.Base(path.Dir(name)))
}

func readRACEFolder(s *source) (*dataset.Set, error) {
	root, err := filepath.Abs(s.path) // its own name may be the level or the split
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, pattern := range []string{"*.txt", "*/*.txt", "*/*/*.txt", "*/*/*/*.txt"} {
		names, _ := fs.Glob(os.DirFS(root), pattern) // the pattern is sound
		for _, name := range names {
			if name = path.Join(filepath.ToSlash(root), name); isRACEPath(name) {
				if files[name], err = os.ReadFile(name); err != nil {
					return nil, err
				}
			}
		}
	}
	return s.readRACE(files)
}

func isTar(s *source) bool {
	_, err := tar.NewReader(s.unzipped()).Next()
	return err == nil
}

func readRACEArchive(s *source) (*dataset.Set, error) {
	files := map[string][]byte{}
	archive := tar.NewReader(io.LimitReader(s.unzipped(), table.MaxBytes))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return s.readRACE(files)
		}
		if err == nil && isRACEPath(header.Name) {
			files[header.Name], err = readAll(archive)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: the archive is damaged, or holds over %d bytes: %w", s.path, table.MaxBytes, err)
		}
	}
}

// readRACE reads files whose paths end in SPLIT/LEVEL/N.txt. Its digest is of
// their contents, so that an archive and its unpacked folder have the same.
func (s *source) readRACE(files map[string][]byte) (*dataset.Set, error) {
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: %w", s.path, errNotRACE)
	}
	s.digest.Reset()
	splits := map[string][]dataset.Item{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		s.digest.Write(files[name])
		var passage racePassage
		var items []dataset.Item
		err := json.Unmarshal(files[name], &passage)
		if err == nil {
			items, err = passage.items()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", s.path, name, err)
		}
		split := splitNamed(path.Base(path.Dir(path.Dir(name))))
		splits[split] = append(splits[split], items...)
	}
	items, err := s.chooseSplit(splits)
	return raceSet(items), err
}
