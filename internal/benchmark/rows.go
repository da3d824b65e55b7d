package benchmark

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/internal/table"
)

// rows is a source as a table, to be read in a format.
type rows struct {
	*source
	format format
	list   []table.Row
	err    error // what ended the list early
}

func (s *source) rows(f format) rows {
	r := rows{source: s, format: f}
	var size table.Budget
	for row, err := range table.Read(s.path, s.reader()) {
		if r.err = cmp.Or(err, size.Spend(row)); r.err != nil {
			break
		}
		r.list = append(r.list, row)
	}
	return r
}

// indexNames are those of the row numbers that pandas and R add to a table.
var indexNames = []string{"column 1", "unnamed: 0", "__index_level_0__"}

// fieldsOf lists a row's fields in lower case, but for such an index.
func fieldsOf(row table.Row) (names []string) {
	for member := range table.Members(row.Object) {
		if name := strings.ToLower(member.Name); !slices.Contains(indexNames, name) {
			names = append(names, name)
		}
	}
	return names
}

// each decodes the rows in turn. Values of other types mean another format if
// they are in the first row, and a damaged file after it.
func each[Row any](r rows, visit func(Row) error) error {
	for i, row := range r.list {
		var value Row
		fields := fieldsOf(row)
		err := json.Unmarshal(row.Object, &value)
		if err != nil && i == 0 || r.format.stranger(fields) != "" {
			return errOtherFormat
		}
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%s: unexpected %s", strings.ToLower(mismatch.Field), mismatch.Value)
		} else if name := r.format.lacks(fields); name != "" {
			err = fmt.Errorf("%s: is missing", name)
		} else if err == nil {
			err = visit(value)
		}
		if err != nil {
			return r.at(row.Line, err)
		}
	}
	return r.err
}

// collect converts each row to one item.
func collect[Row any](r rows, convert func(Row) (dataset.Item, error)) (items []dataset.Item, err error) {
	err = each(r, func(row Row) error {
		item, err := convert(row)
		items = append(items, item)
		return err
	})
	return items, err
}

// A cell is a value that one file has as a string, and another as a number or boolean.
type cell string

func (c *cell) UnmarshalJSON(data []byte) error {
	text := string(data)
	switch data[0] {
	case '"', '[', '{', 'n':
		text = ""
		if err := json.Unmarshal(data, &text); err != nil {
			return err
		}
	}
	*c = cell(strings.TrimSpace(text))
	return nil
}
