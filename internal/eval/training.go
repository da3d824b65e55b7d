package eval

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/lory-qa/lory/internal/benchmark"
)

// An Exposure says that a model was trained on the set that it is scored on.
type Exposure struct {
	// TheseItems tells training on the very items scored, or some of them, from
	// training on others of the set.
	TheseItems bool   `json:"these_items"`
	Detail     string `json:"detail"`
}

// setNames gives the published name of each benchmark in the table below. The
// SQuADs share their training questions, and XQuAD is a part of their dev split.
var setNames = map[string]string{
	benchmark.ARC: "ARC", benchmark.OpenBookQA: "OpenBookQA", benchmark.CommonsenseQA: "CommonsenseQA",
	benchmark.PIQA: "PIQA", benchmark.ANLI: "aNLI", benchmark.SocialIQA: "SocialIQA", benchmark.WinoGrande: "WinoGrande",
	benchmark.BoolQ: "BoolQ", benchmark.RACE: "RACE", benchmark.MCTest: "MCTest", benchmark.NarrativeQA: "NarrativeQA",
	benchmark.SQuAD: "SQuAD", benchmark.SQuAD2: "SQuAD", benchmark.XQuAD: "SQuAD",
}

// labelSets are plain tables of labelled texts, known only by a word in their path.
var labelSets = map[string]string{"sst": "SST-2", "mnli": "MultiNLI", "multinli": "MultiNLI", "snli": "SNLI"}

// splits gives the split that a word in a path names.
var splits = map[string]string{"train": "train", "dev": "dev", "val": "dev", "valid": "dev", "validation": "dev", "test": "test"}

const (
	t5Sets        = "SQuAD BoolQ SST-2 MultiNLI"
	unifiedQASets = t5Sets + " ARC OpenBookQA RACE MCTest NarrativeQA"
)

// trainingSets lists the sets behind the models whose names match a pattern. Its
// sources are the FLAN repository's flan_collection_info.csv, the mixtures in the
// T5 and UnifiedQA repositories, and MACAW's README. A model that is named for a
// set is taken at its word.
var trainingSets = []struct{ pattern, sets string }{
	{"*flan-t5*", t5Sets + " SNLI ARC OpenBookQA CommonsenseQA PIQA aNLI SocialIQA WinoGrande RACE NarrativeQA"},
	{"*macaw*", unifiedQASets},
	{"*unifiedqa*", unifiedQASets},
	{"*unifiedqa-v2*", "CommonsenseQA PIQA SocialIQA WinoGrande"},
	{"t5-small", t5Sets},
	{"t5-base", t5Sets},
	{"t5-large", t5Sets},
	{"t5-3b", t5Sets},
	{"t5-11b", t5Sets},
	{"*squad*", "SQuAD"},
	{"*sst-2*", "SST-2"},
	{"*sst2*", "SST-2"},
	{"*mnli*", "MultiNLI"},
	{"*snli*", "SNLI"},
	{"*boolq*", "BoolQ"},
	{"*-race", "RACE"},
	{"*piqa*", "PIQA"},
	{"*winogrande*", "WinoGrande"},
	{"*commonsense*qa*", "CommonsenseQA"},
	{"*openbookqa*", "OpenBookQA"},
}

// Exposure returns what is known of the named model's training on the task's set,
// or nil. The split, and a set that is not a benchmark, are told from data, the
// name that the set was loaded by.
func (t *Task) Exposure(model, data string) *Exposure {
	model = modelName(model)
	set, split := setNames[t.set.Benchmark], namedIn(data, splits)
	if t.set.Benchmark == "" && t.labels != nil {
		set = namedIn(data, labelSets)
	}
	switch {
	case !trainedOn(model, set):
		return nil
	case split == "train":
		return &Exposure{true, fmt.Sprintf("The model was trained on these very items, if they are the training split of %s as their name says.", set)}
	case set == "CommonsenseQA" && strings.Contains(model, "flan-t5") && split != "test":
		return &Exposure{true, "The model was trained on CommonsenseQA, and on many of these very items: " +
			"794 of the 1,221 dev questions are in its training data, with their answers, by way of ECQA."}
	}
	return &Exposure{false, fmt.Sprintf("The model was trained on %s (as far as is known, on its training split only), so this score is not zero-shot.", set)}
}

func trainedOn(model, set string) bool {
	for _, row := range trainingSets {
		if matches, _ := path.Match(row.pattern, model); matches && slices.Contains(strings.Fields(row.sets), set) {
			return true
		}
	}
	return false
}

// modelName returns a model's name without its owner or folder. In Hugging Face's
// cache, the folder is models--OWNER--NAME/snapshots/COMMIT.
func modelName(model string) string {
	model, _, _ = strings.Cut(filepath.ToSlash(model), "/snapshots/")
	parts := strings.Split(path.Base(model), "--")
	return strings.ToLower(parts[len(parts)-1])
}

// namedIn returns the value of the last word in a path that is one of names. It
// looks at the file and its folder, and past a level of RACE, as in train/high.
func namedIn(data string, names map[string]string) string {
	parts := slices.DeleteFunc(strings.Split(filepath.ToSlash(filepath.Clean(data)), "/"), func(part string) bool {
		return part == "high" || part == "middle"
	})
	tail := strings.ToLower(strings.Join(parts[max(len(parts)-2, 0):], " "))
	for _, word := range slices.Backward(strings.FieldsFunc(tail, func(r rune) bool { return !unicode.IsLetter(r) })) {
		if value, ok := names[word]; ok {
			return value
		}
	}
	return ""
}
