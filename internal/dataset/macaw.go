package dataset

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/lory-qa/lory/internal/table"
	"github.com/lory-qa/lory/qa"
)

// adoptMacawFields replaces the fields of MACAW's batch records, which
// unmarshalling left in Extra, by their equivalents. object is the record's JSON.
func adoptMacawFields(r *qa.Record, object []byte) error {
	for _, field := range []struct {
		name  string
		adopt func(json.RawMessage) error
	}{
		{"angle", func(raw json.RawMessage) error { return adoptAngle(r, raw, object) }},
		{"mcoptions", func(raw json.RawMessage) error { return adoptOptions(r, raw) }},
		{"explicit_outputs", func(raw json.RawMessage) error { return adoptCandidates(r, raw) }},
	} {
		if raw, ok := r.Extra[field.name]; ok && string(raw) != "null" {
			if err := field.adopt(raw); err != nil {
				return fmt.Errorf("%s: %w", field.name, err)
			}
		}
		delete(r.Extra, field.name)
	}
	return nil
}

func adoptAngle(r *qa.Record, raw json.RawMessage, object []byte) error {
	if len(r.Want)+len(r.Given) > 0 {
		return errors.New("cannot be combined with want or given")
	}
	angle, err := parseAngle(raw)
	if err != nil {
		return err
	}
	// MACAW shows given slots in the order of the record's keys, not the angle's.
	var keyOrder []qa.Slot
	for member := range table.Members(object) {
		if slot, err := qa.ParseSlot(member.Name); err == nil {
			keyOrder = append(keyOrder, slot)
		}
	}
	slices.SortStableFunc(angle.Given, func(a, b qa.Slot) int {
		return slices.Index(keyOrder, a) - slices.Index(keyOrder, b)
	})
	r.Given, r.Want = angle.Given, angle.Want
	return nil
}

func parseAngle(raw json.RawMessage) (qa.Angle, error) {
	var letters string
	if json.Unmarshal(raw, &letters) == nil {
		return qa.ParseAngle(letters)
	}
	var sides [][]qa.Slot
	if json.Unmarshal(raw, &sides) != nil || len(sides) != 2 || len(sides[0]) == 0 || len(sides[1]) == 0 {
		return qa.Angle{}, errors.New(`needs "QM->A" or [["question","mcoptions"],["answer"]]`)
	}
	for _, side := range sides {
		for i, name := range side {
			var err error
			if side[i], err = qa.ParseSlot(string(name)); err != nil {
				return qa.Angle{}, err
			}
		}
	}
	return qa.Angle{Given: sides[0], Want: sides[1]}, nil
}

func adoptOptions(r *qa.Record, raw json.RawMessage) error {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		return errNotOptions
	}
	if text == "" {
		return nil
	}
	if len(r.Options) > 0 {
		return errors.New("cannot be combined with options")
	}
	if r.Options = qa.SplitOptions(text); r.Options == nil {
		return errNotOptions
	}
	return nil
}

var errNotOptions = errors.New(`needs two or more labelled options, such as "(A) day (B) night"`)

func adoptCandidates(r *qa.Record, raw json.RawMessage) error {
	if len(r.Candidates) > 0 {
		return errors.New("cannot be combined with candidates")
	}
	if json.Unmarshal(raw, &r.Candidates) != nil {
		r.Candidates = nil
		return errors.New("needs a list of strings")
	}
	return nil
}
