package dataset

import (
	"errors"
	"fmt"
	"io"

	"github.com/lory-qa/lory/internal/table"
)

// holdRest reads every row from first on, and settles how to read their keys.
func (r *Reader) holdRest(first table.Row) error {
	var keys keySurvey
	var budget table.Budget
	var classes []string
	if r.mapping.has(roleAnswer) {
		classes = r.table.Classes[r.mapping.columns[roleAnswer][0]]
	}
	for row, err := first, error(nil); !errors.Is(err, io.EOF); row, err = r.table.Next() {
		if err != nil {
			return err
		}
		if err := budget.Spend(row); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		r.held = append(r.held, row)
		switch d, err := r.draft(row); {
		case err != nil:
			return err
		case d.Err != nil && r.forSet: // before any doubt about keys that this row's would settle
			return fmt.Errorf("%s: line %d: %w", r.name, d.Line, d.Err)
		case !d.awaitsColumn():
		case d.keyIs == keyLabel:
			r.labels.add(d)
		default:
			keys.add(d)
		}
	}
	if err := r.settle(&keys, classes); err != nil {
		return fmt.Errorf("%s: %w", r.name, err)
	}
	return nil
}

func (r *Reader) settle(keys *keySurvey, classes []string) (err error) {
	if keys.rows > 0 {
		if r.key = r.layout.Key; r.key == "" {
			if r.key, err = keys.onlyStyle(); err != nil {
				return err
			}
		}
		r.note("each answer is read as " + r.key.meaning())
	}
	if r.labels.rows > 0 {
		if err := r.labels.settle(classes); err != nil {
			return err
		}
		r.note("there is no question, so each text is classified as one of " + quoted(r.labels.labels))
	}
	return nil
}
