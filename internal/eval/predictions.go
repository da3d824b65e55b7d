package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/table"
	"github.com/lory-qa/lory/qa"
)

// A prediction is an answered record in a file.
type prediction struct {
	qa.Record
	fields
	line int
}

// fields holds a row's values by their names, in lower case. It has no nulls.
type fields map[string]json.RawMessage

// own reports whether Lory wrote the row, which then shows all that was asked.
func (f fields) own() bool {
	return slices.ContainsFunc([]string{"expected", "given", "scoring", "stop"}, func(name string) bool { return f[name] != nil })
}

// classifies reports whether the row's options and choice are those of its own
// list of labels, which need not be the data's nor in their order.
func (f fields) classifies() bool { return f["classify"] != nil }

// readPredictions reads a row for each prediction, or one JSON object that maps
// ids to answers.
func readPredictions(name string, r io.Reader) ([]prediction, error) {
	var rows []table.Row
	for row, err := range table.Read(name, r) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	var predictions []prediction
	for line, fields := range predictionFields(rows) {
		record, err := fields.record()
		if err != nil && record.ID != "" { // a map of ids is all on one line
			err = fmt.Errorf("id %.60q: %w", record.ID, err)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", name, line, err)
		}
		predictions = append(predictions, prediction{record, fields, line})
	}
	return predictions, nil
}

// predictionFields yields each prediction's line and fields.
func predictionFields(rows []table.Row) iter.Seq2[int, fields] {
	return func(yield func(int, fields) bool) {
		for _, row := range rows {
			if fields := fieldsOf(row); len(rows) > 1 || fields["id"] != nil || fields["answer"] != nil || fields.own() {
				if !yield(row.Line, fields) {
					return
				}
				continue
			}
			for member := range table.Members(row.Object) {
				if !yield(row.Line, fields{"id": quote(member.Name), "answer": member.Value}) {
					return
				}
			}
		}
	}
}

func fieldsOf(row table.Row) fields {
	f := fields{}
	for member := range table.Members(row.Object) {
		if string(member.Value) != "null" {
			f[fieldName(member.Name)] = member.Value
		}
	}
	if f.own() {
		return f
	}
	// Beside such a column, one named "answer" is the key.
	for member := range table.Members(row.Object) {
		switch name := fieldName(member.Name); name {
		case "prediction", "prediction_text", "predicted", "predicted_answer", "predicted_label", "pred":
			f["answer"] = f[name]
		}
	}
	return f
}

func fieldName(header string) string {
	return strings.Join(strings.Fields(strings.ToLower(header)), "_")
}

// record reads the fields that scoring needs. Numbers may come as text and texts
// as numbers, since a spreadsheet does not tell them apart.
func (f fields) record() (qa.Record, error) {
	var r qa.Record
	if err := errors.Join(f.text("id", &r.ID), f.text("error", &r.Error)); err != nil {
		return r, err
	}
	if r.Error != "" {
		return r, nil
	}
	for _, err := range []error{
		f.text("question", &r.Question), f.text("answer", &r.Answer),
		f.text("context", &r.Context), f.text("explanation", &r.Explanation),
		f.value("options", "a list of texts", &r.Options),
		f.value("candidates", "a list of texts", &r.Candidates),
		f.value("want", "a list of slots", &r.Want), f.value("given", "a list of slots", &r.Given),
		f.value("choice", "a whole number", &r.Choice),
		f.value("confidence", "a number", &r.Confidence),
		f.value("no_answer", "true or false", &r.NoAnswer),
	} {
		if err != nil {
			return r, err
		}
	}
	if r.Confidence < 0 || r.Confidence > 1 {
		return r, fmt.Errorf("confidence: %v is not between 0 and 1", r.Confidence)
	}
	if f.classifies() {
		r.Options = nil
	}
	if f.classifies() || len(r.Candidates) > 0 {
		r.Choice = nil
	}
	if r.NoAnswer {
		r.Answer = ""
	}
	return r, nil
}

// text reads a string, or a number or truth value as it is written.
func (f fields) text(name string, target *string) error {
	switch raw := f[name]; {
	case raw == nil:
		return nil
	case raw[0] == '[' || raw[0] == '{':
		return fmt.Errorf("%s: needs a text, found %.40s", name, raw)
	case raw[0] == '"' || raw[0] == 'n':
		return json.Unmarshal(raw, target)
	default:
		*target = string(raw)
		return nil
	}
}

// value reads a field that is not a text, though it may be written in one.
func (f fields) value(name, kind string, target any) error {
	raw := f[name]
	if inner := ""; json.Unmarshal(raw, &inner) == nil {
		raw = json.RawMessage(inner)
	}
	if len(raw) > 0 && json.Unmarshal(raw, target) != nil {
		return fmt.Errorf("%s: needs %s, found %.40s", name, kind, f[name])
	}
	return nil
}

func quote(text string) json.RawMessage {
	quoted, _ := json.Marshal(text) // a string always can be
	return quoted
}
