package benchmark

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/internal/hub"
)

// An entry says where the Hugging Face hub keeps a set's Parquet files.
type entry struct {
	name, benchmark  string
	repo, folder     string
	train, dev, test int // how many files each split has
}

// converted is the branch where the hub puts Parquet files for a repository that
// has only a loading script.
const converted = "@refs/convert/parquet"

var catalogue = []entry{
	{"anli", ANLI, "allenai/art", "anli", 1, 1, 0},
	{"arc-challenge", ARC, "allenai/ai2_arc", "ARC-Challenge", 1, 1, 1},
	{"arc-easy", ARC, "allenai/ai2_arc", "ARC-Easy", 1, 1, 1},
	{"boolq", BoolQ, "google/boolq", "data", 1, 1, 0},
	{"commonsenseqa", CommonsenseQA, "tau/commonsense_qa", "data", 1, 1, 1},
	{"narrativeqa", NarrativeQA, "deepmind/narrativeqa", "data", 24, 3, 8},
	{"openbookqa", OpenBookQA, "allenai/openbookqa", "additional", 1, 1, 1},
	{"piqa", PIQA, "ybisk/piqa" + converted, "plain_text", 1, 1, 1},
	{"race", RACE, "ehovy/race", "all", 1, 1, 1},
	{"socialiqa", SocialIQA, "allenai/social_i_qa" + converted, "default", 1, 1, 0},
	{"squad", SQuAD, "rajpurkar/squad", "plain_text", 1, 1, 0},
	{"squad2", SQuAD2, "rajpurkar/squad_v2", "squad_v2", 1, 1, 0},
	{"winogrande", WinoGrande, "allenai/winogrande", "winogrande_xl", 1, 1, 1},
	{"xquad", XQuAD, "google/xquad", "xquad.en", 0, 1, 0},
}

// Names lists the sets that [Load] can fetch by name.
func Names() []string {
	names := make([]string, len(catalogue))
	for i, e := range catalogue {
		names[i] = e.name
	}
	return names
}

func lookUp(name string) (entry, bool) {
	if i := slices.Index(Names(), strings.ToLower(name)); i >= 0 {
		return catalogue[i], true
	}
	return entry{}, false
}

// files returns the paths of a split's files in the repository.
func (e entry) files(split string) []string {
	files := make([]string, map[string]int{train: e.train, dev: e.dev, test: e.test}[split])
	if split == dev {
		split = "validation"
	}
	for i := range files {
		if strings.HasSuffix(e.repo, converted) {
			files[i] = fmt.Sprintf("%s/%s/%04d.parquet", e.folder, split, i)
		} else {
			files[i] = fmt.Sprintf("%s/%s-%05d-of-%05d.parquet", e.folder, split, i, len(files))
		}
	}
	return files
}

func (e entry) load(ctx context.Context, split string, progress hub.Progress) (*dataset.Set, error) {
	split = cmp.Or(split, dev)
	files := e.files(split)
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has no %s split on the hub", e.name, split)
	}
	dir, err := hub.FromEnv().PullDataset(ctx, e.repo, files, progress)
	if err != nil {
		return nil, err
	}
	src := &source{published: true, digest: sha256.New()}
	src.note("This is the %s split of %s on the Hugging Face hub, at commit %s.", split, e.repo, filepath.Base(dir))
	set := &dataset.Set{Benchmark: e.benchmark}
	for _, file := range files {
		if err := cmp.Or(ctx.Err(), src.open(filepath.Join(dir, file))); err != nil {
			return nil, err
		}
		part, err := src.recognise()
		if errors.Is(err, errOtherFormat) {
			return nil, fmt.Errorf("%s does not have the fields expected of %s: give it as a path, and assign its columns", src.path, e.name)
		} else if err != nil {
			return nil, err
		}
		set.Items = append(set.Items, part.Items...)
	}
	return src.finish(set, nil)
}
