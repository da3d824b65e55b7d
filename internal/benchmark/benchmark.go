// Package benchmark reads published question-answering sets, from files in
// their makers' layouts or Hugging Face's, or by name from the hub.
//
// A file's fields say how to read it. They seldom say whose it is, since people
// write their own data in these layouts too, so a set is named only if it bears
// a further mark of the published one, such as its form of id.
package benchmark

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/internal/hub"
)

// The values of [dataset.Set.Benchmark].
const (
	CommonsenseQA = "commonsenseqa"
	ARC           = "arc"
	OpenBookQA    = "openbookqa"
	PIQA          = "piqa"
	ANLI          = "anli"
	SocialIQA     = "socialiqa"
	WinoGrande    = "winogrande"
	BoolQ         = "boolq"
	SQuAD         = "squad"
	SQuAD2        = "squad2"
	XQuAD         = "xquad"
	RACE          = "race"
	MCTest        = "mctest"
	NarrativeQA   = "narrativeqa"
	Challenge300  = "challenge300"
)

// Load reads the set at a path, or else the one with a well-known name. Either
// may end in ":train", ":dev" or ":test"; where there is a choice, dev is the
// default. A file that is in no benchmark's format, or that comes with a layout,
// is read by [dataset.ReadSet]. The progress function may be nil.
func Load(ctx context.Context, nameOrPath string, layout dataset.Layout, progress hub.Progress) (*dataset.Set, error) {
	src := &source{path: nameOrPath, digest: sha256.New()}
	info, err := os.Stat(src.path)
	if err != nil {
		src.path, src.split = cutSplit(nameOrPath)
		info, err = os.Stat(src.path)
	}
	entry, known := lookUp(src.path)
	switch {
	case err == nil && !info.IsDir():
		return src.loadFile(layout)
	case errors.Is(err, os.ErrPermission):
		return nil, err
	case err != nil && !known:
		return nil, fmt.Errorf("%s is neither a file nor a known set: the names are %s, with :train or :test for those splits",
			nameOrPath, strings.Join(Names(), ", "))
	case !layout.Equal(dataset.Layout{}):
		return nil, fmt.Errorf("%s is not a file, so it has no columns to assign", nameOrPath)
	case err == nil:
		// A folder called "squad" is more likely to hold scripts than to be meant.
		if set, err := src.finish(readRACEFolder(src)); !known || !errors.Is(err, errNotRACE) {
			return set, err
		}
	}
	return entry.load(ctx, src.split, progress)
}

func (s *source) loadFile(layout dataset.Layout) (*dataset.Set, error) {
	if err := s.open(s.path); err != nil {
		return nil, err
	}
	if layout.Equal(dataset.Layout{}) {
		if set, err := s.finish(s.recognise()); !errors.Is(err, errOtherFormat) {
			return set, err
		}
	}
	if err := s.checkSplit(); err != nil {
		return nil, err
	}
	set, err := dataset.ReadSet(s.path, s.reader(), layout)
	switch {
	case s.nearMiss == "":
	case err != nil:
		err = fmt.Errorf("%w\n%s", err, s.nearMiss)
	default:
		set.Notes = append(set.Notes, s.nearMiss)
	}
	return set, err
}

// finish gives a set what every format's has: unique ids and a digest.
func (s *source) finish(set *dataset.Set, err error) (*dataset.Set, error) {
	if err != nil {
		return nil, err
	}
	if err := s.checkSplit(); err != nil {
		return nil, err
	}
	if len(set.Items) == 0 {
		return nil, fmt.Errorf("%s has no questions", s.path)
	}
	taken := map[string]int{}
	for i := range set.Items {
		id := &set.Items[i].Record.ID
		if *id == "" {
			*id = strconv.Itoa(i + 1)
		}
		for taken[*id]++; taken[*id] > 1; taken[*id]++ {
			*id += "#" + strconv.Itoa(taken[*id])
		}
	}
	set.Digest = fmt.Sprintf("%x", s.digest.Sum(nil))
	set.Notes = s.notes
	return set, nil
}
