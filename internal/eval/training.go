package eval

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// An Exposure says that a model was trained on the set that it is scored on.
type Exposure struct {
	// TheseItems tells training on the very items scored, or some of them, from
	// training on others of the set.
	TheseItems bool   `json:"these_items"`
	Detail     string `json:"detail"`
}

// setNames gives the published name of each set in the table below, by what a
// benchmark or a file calls it. The SQuADs share their training questions, and
// XQuAD is a part of their dev split.
var setNames = map[string]string{
	"arc": "ARC", "openbookqa": "OpenBookQA", "commonsenseqa": "CommonsenseQA", "piqa": "PIQA", "anli": "aNLI",
	"socialiqa": "SocialIQA", "winogrande": "WinoGrande", "boolq": "BoolQ", "race": "RACE", "mctest": "MCTest",
	"narrativeqa": "NarrativeQA", "squad": "SQuAD", "squad2": "SQuAD", "xquad": "SQuAD",
	"sst": "SST-2", "mnli": "MultiNLI", "multinli": "MultiNLI", "snli": "SNLI",
}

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
}

// Exposure returns what is known of the named model's training on the task's set,
// or nil. The split, and a set that is not a benchmark, are told from data, the
// name that the set was loaded by.
func (t *Task) Exposure(model, data string) *Exposure {
	model = strings.ToLower(filepath.Base(model))
	file, folder := nameWords(filepath.Base(data)), nameWords(filepath.Base(filepath.Dir(data)))
	set := setNames[t.set.Benchmark]
	if t.set.Benchmark == "" && t.labels != nil {
		for _, word := range slices.Concat(folder, file) {
			if name, ok := setNames[word]; ok {
				set = name
			}
		}
	}
	switch {
	case !trainedOn(model, set):
		return nil
	case slices.Contains(file, "train"):
		return &Exposure{true, fmt.Sprintf("The model was trained on these very items, if they are the training split of %s as their name says.", set)}
	case set == "CommonsenseQA" && strings.Contains(model, "flan-t5") && !slices.Contains(file, "test"):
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

func nameWords(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}
