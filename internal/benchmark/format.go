package benchmark

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/dataset"
)

// errOtherFormat is a reader's finding that the file is not what its fields suggest.
var errOtherFormat = errors.New("not in this benchmark's format")

// A format is a table's fields, in lower case, and how to read its rows. A table
// with any other field is someone's own, and that field may well matter.
type format struct {
	required, optional string
	read               func(rows) (*dataset.Set, error)
}

const (
	anyOther       = "*"
	openBookFields = " fact1 humanscore clarity turkidanonymized"
)

// formats has each set's published layout, then Hugging Face's where it differs.
var formats = []format{
	{"question", "id answerkey" + openBookFields, readExam},
	{"question choices", "id answerkey question_concept", readHubExam},
	{"question_stem choices", "id answerkey" + openBookFields, readHubExam},
	{"goal sol1 sol2", "id label", readPIQA},
	{"obs1 obs2 hyp1 hyp2", "story_id label", readANLI},
	{"observation_1 observation_2 hypothesis_1 hypothesis_2", "label", readANLI},
	{"context question answera answerb answerc", "label correct", readSocialIQA},
	{"sentence option1 option2", "qid answer", readWinoGrande},
	{"question passage", "title answer", readBoolQ},
	{"data", "version", readSQuAD},
	{"context question answers", "id title", readHubSQuAD},
	{"id article questions options", "answers", readRACEFile},
	{"example_id article question options", "answer", readHubRACE},
	{"idx story question answer_options", "answer properties question_is_multiple", readHubMCTest},
	{"document_id set question answer1 answer2", "question_tokenized answer1_tokenized answer2_tokenized", readNarrativeQA},
	{"document question answers", "", readHubNarrativeQA},
	{"context qas", "", readPassages},
	{"id question category", anyOther, readChallenge300},
}

// recognise reads the source in whichever format it has.
func (s *source) recognise() (*dataset.Set, error) {
	switch {
	case isTar(s):
		return readRACEArchive(s)
	case isMCTest(s):
		return readMCTest(s)
	}
	r := s.rows(format{})
	if len(r.list) == 0 {
		return nil, errOtherFormat // dataset.ReadSet says why
	}
	first := fieldsOf(r.list[0])
	for _, r.format = range formats {
		if r.format.lacks(first) == "" && r.format.stranger(first) == "" {
			if set, err := r.format.read(r); !errors.Is(err, errOtherFormat) {
				return set, err
			}
		}
	}
	s.nearMiss = r.findNearMiss(first)
	return nil, errOtherFormat
}

// findNearMiss says which field keeps the rows from being read as a published
// set, if one does. first is the fields of their first row.
func (r rows) findNearMiss(first []string) string {
	for _, f := range formats {
		if f.lacks(first) != "" {
			continue
		}
		trial := r
		trial.source = &source{path: r.path, digest: sha256.New()}
		trial.format = format{required: f.required, optional: anyOther}
		set, err := f.read(trial)
		if err != nil || set.Benchmark == "" {
			continue
		}
		for _, row := range r.list {
			if name := f.stranger(fieldsOf(row)); name != "" {
				return fmt.Sprintf("This looks like %s, but line %d has the field %.60q, which that set lacks. "+
					"So it is read as your own table, without the set's wording, scoring rules or keys from other files.", set.Benchmark, row.Line, name)
			}
		}
	}
	return ""
}

// lacks returns a required field that is missing, or "".
func (f format) lacks(fields []string) string {
	for name := range strings.FieldsSeq(f.required) {
		if !slices.Contains(fields, name) {
			return name
		}
	}
	return ""
}

// stranger returns a field that the format does not have, or "".
func (f format) stranger(fields []string) string {
	known := strings.Fields(f.required + " " + f.optional)
	for _, name := range fields {
		if f.optional != anyOther && !slices.Contains(known, name) {
			return cmp.Or(name, " ")
		}
	}
	return ""
}
