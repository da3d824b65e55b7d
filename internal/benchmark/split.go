package benchmark

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/dataset"
)

// The splits of a set.
const (
	train = "train"
	dev   = "dev"
	test  = "test"
)

// splitNamed returns the split that a publisher's word means, or "".
func splitNamed(word string) string {
	switch word = strings.ToLower(word); word {
	case train, test:
		return word
	case dev, "valid", "validation":
		return dev
	}
	return ""
}

// cutSplit parts "name:split". Any other colon belongs to the name.
func cutSplit(text string) (name, split string) {
	if at := strings.LastIndexByte(text, ':'); at >= 0 && splitNamed(text[at+1:]) != "" {
		return text[:at], splitNamed(text[at+1:])
	}
	return text, ""
}

// chooseSplit returns the split that was asked for, or the only one, or dev.
func (s *source) chooseSplit(splits map[string][]dataset.Item) ([]dataset.Item, error) {
	names := slices.Sorted(maps.Keys(splits))
	if len(names) == 1 && (s.split == "" || names[0] == "") {
		return splits[names[0]], nil
	}
	chosen, all := cmp.Or(s.split, dev), strings.Join(names, ", ")
	if splits[chosen] == nil {
		return nil, fmt.Errorf("%s has no %s split: end the path with a colon and one of %s", s.path, chosen, all)
	}
	s.split = ""
	s.note("This is the %s split; for another, end the path with a colon and one of %s.", chosen, all)
	return splits[chosen], nil
}

// checkSplit refuses a split that no reader has acted on.
func (s *source) checkSplit() error {
	if s.split != "" {
		return fmt.Errorf("%s is not divided into splits: leave out :%s", s.path, s.split)
	}
	return nil
}
