package eval

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lory-qa/lory/qa"
)

// Read matches the predictions in r, which messages call name, to the task's items.
// They are answered records or a table of ids and answers, in any format that
// Lory reads, or one JSON object that maps ids to answers. What a reader of the
// scores should know about the file goes into the notes of later reports.
func (t *Task) Read(name string, r io.Reader) (Predictions, error) {
	all, err := readPredictions(name, r)
	if err != nil {
		return nil, err
	}
	matched, err := t.match(all)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	t.noteFile(name, all, matched)
	predictions := make(Predictions, len(matched))
	for i, p := range matched {
		if p != nil && p.attempts(t.items[i]) {
			predictions[i] = &p.Record
		}
	}
	t.readLetters(predictions)
	return predictions, nil
}

// match returns each item's prediction, or nil. It fails unless some can be scored.
func (t *Task) match(all []prediction) ([]*prediction, error) {
	byID, err := t.index(all)
	if err != nil {
		return nil, err
	}
	matched := make([]*prediction, len(t.items))
	var first error // why the first prediction is of no use
	usable := false
	for i, it := range t.items {
		p := byID[it.Record.ID]
		if p == nil {
			continue
		}
		if err := p.madeFor(it); err != nil {
			return nil, p.blame(err)
		}
		matched[i] = p
		if err := p.fault(it); err == nil {
			usable = true
		} else if first == nil {
			first = fmt.Errorf("no prediction can be scored: %w", p.blame(err))
		}
	}
	if usable {
		return matched, nil
	}
	return nil, cmp.Or(first, fmt.Errorf("no id is an item's: the predictions have such as %.60q, and the data such as %.60q",
		all[0].ID, t.items[0].Record.ID))
}

// index returns the predictions by id. One without an id, as batch writes for a
// row without one, takes that of the item in its place, if its text can confirm it.
func (t *Task) index(all []prediction) (map[string]*prediction, error) {
	if len(all) == 0 {
		return nil, errors.New("there are no predictions")
	}
	byID := make(map[string]*prediction, len(all))
	for i := range all {
		p := &all[i]
		switch {
		case p.ID != "":
		case p.Error == "" && !p.Has(qa.Question) && !p.Has(qa.Context) && !p.own():
			return nil, fmt.Errorf(`line %d: a prediction needs an "id" or its "question", such as {"id":"7","answer":"at night"}`, p.line)
		case len(all) != len(t.set.Items):
			return nil, fmt.Errorf(`line %d: predictions without an "id" go by their order, but there are %d for the data's %d items`,
				p.line, len(all), len(t.set.Items))
		default:
			p.ID = t.set.Items[i].Record.ID
		}
		if earlier := byID[p.ID]; earlier != nil {
			return nil, p.blame(fmt.Errorf("already has a prediction, on line %d", earlier.line))
		}
		byID[p.ID] = p
	}
	return byID, nil
}

func (p *prediction) blame(err error) error {
	return fmt.Errorf("line %d: id %.60q %w", p.line, p.ID, err)
}

// madeFor fails if p shows that it answers something else than the item does.
// Ids alone cannot tell, as many sets only number their items.
func (p *prediction) madeFor(it item) error {
	if p.Error != "" {
		return nil
	}
	if angle := p.angle(it); !slices.Equal(angle.Want, it.angle.Want) || slices.Contains(angle.Given, qa.Options) != it.gives(qa.Options) {
		return fmt.Errorf("was asked as %s, not %s; give the same angle", angle, it.angle)
	}
	bare := func(text string) string { return strings.TrimRight(fold(text), "?. ") }
	for _, slot := range qa.Slots() {
		if !it.gives(slot) || !p.Has(slot) {
			continue
		}
		if theirs, ours := p.Text(slot), it.request.Text(slot); theirs != ours && bare(theirs) != bare(ours) {
			return fmt.Errorf("was made for other data: it has the %s %.80q, and the item %.80q", slot, theirs, ours)
		}
	}
	if !it.chooses() || p.Choice == nil {
		return nil
	}
	switch options, choice := it.request.Options, *p.Choice; {
	case choice < 0 || choice >= len(options):
		return fmt.Errorf("has choice %d, but its %d options count from 0", choice, len(options))
	case p.Has(qa.Answer) && fold(options[choice]) != fold(p.Answer) && it.byLetter(p.Answer) != choice:
		return fmt.Errorf("has the answer %.60q, but its choice %d, counted from 0, is %.60q", p.Answer, choice, options[choice])
	}
	return nil
}

// angle returns what p shows it was asked, or else the item's angle.
func (p *prediction) angle(it item) qa.Angle {
	if !p.own() || p.Error != "" {
		return it.angle
	}
	asked := p.Record
	if p.classifies() && it.gives(qa.Options) {
		asked.Options = it.request.Options
	}
	return asked.Angle()
}

// attempts tells an answer, even an empty one, from a row that has no place for one.
func (p *prediction) attempts(it item) bool {
	return p.own() || p.Error != "" || p.NoAnswer || it.chooses() && p.Choice != nil ||
		slices.ContainsFunc(it.angle.Want, func(slot qa.Slot) bool { return p.fields[string(slot)] != nil })
}

// fault says why p cannot be scored, if so.
func (p *prediction) fault(it item) error {
	switch {
	case p.Error != "":
		return fmt.Errorf("failed: %s", p.Error)
	case !p.attempts(it):
		return fmt.Errorf("has no %q", it.angle.Want[0])
	case it.strays(&p.Record):
		return fmt.Errorf(`has the answer %.60q, which is not one of its options, %.60q; give an option's text or letter, or a "choice" from 0`,
			p.Answer, it.request.Options)
	}
	return nil
}
