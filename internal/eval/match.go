package eval

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/lory-qa/lory/internal/metric"
	"github.com/lory-qa/lory/qa"
)

// Read matches the predictions in r, which errors call name, to the task's items.
// They are answered records or a table of ids and answers, in any format that
// Lory reads, or one JSON object that maps ids to answers. Those for other ids
// are passed over.
func (t *Task) Read(name string, r io.Reader) (Predictions, error) {
	all, err := readPredictions(name, r)
	if err != nil {
		return nil, err
	}
	predictions, err := t.match(all)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return predictions, nil
}

func (t *Task) match(all []prediction) (Predictions, error) {
	if len(all) == 0 {
		return nil, errors.New("there are no predictions")
	}
	byID := make(map[string]*prediction, len(all))
	for i, p := range all {
		if earlier := byID[p.ID]; earlier != nil {
			return nil, fmt.Errorf("line %d: id %.60q already has a prediction, on line %d", p.line, p.ID, earlier.line)
		}
		byID[p.ID] = &all[i]
	}
	predictions := make(Predictions, len(t.items))
	var first error // why the first prediction is of no use
	usable := false
	for i, it := range t.items {
		p := byID[it.Record.ID]
		if p == nil {
			continue
		}
		if err := p.madeFor(it); err != nil {
			return nil, fmt.Errorf("line %d: id %.60q %w", p.line, p.ID, err)
		}
		predictions[i] = &p.Record
		if err := p.fault(it); err == nil {
			usable = true
		} else if first == nil {
			first = fmt.Errorf("no prediction can be scored: line %d: id %.60q %w", p.line, p.ID, err)
		}
	}
	switch {
	case usable:
		return predictions, nil
	case first != nil:
		return nil, first
	}
	return nil, fmt.Errorf("no id is an item's: the predictions have such as %.60q, and the data such as %.60q",
		all[0].ID, t.items[0].Record.ID)
}

// madeFor fails if p shows that it answers something else than the item does.
// Ids alone cannot tell, as many sets only number their items.
func (p *prediction) madeFor(it item) error {
	if p.Error != "" {
		return nil
	}
	// Only Lory's own records are sure to show all that was asked.
	if p.fields["expected"] != nil || p.fields["given"] != nil {
		angle := p.Angle()
		if !slices.Equal(angle.Want, it.angle.Want) || slices.Contains(angle.Given, qa.Options) != it.gives(qa.Options) {
			return fmt.Errorf("was asked as %s, not %s; give the same angle", angle, it.angle)
		}
	}
	for _, slot := range []qa.Slot{qa.Question, qa.Context, qa.Options} {
		if !it.gives(slot) || !p.Has(slot) {
			continue
		}
		if theirs, ours := p.Text(slot), it.request.Text(slot); theirs != ours && metric.ExactMatch(fold(theirs), []string{fold(ours)}) == 0 {
			return fmt.Errorf("was made for other data: it has the %s %.80q, and the item %.80q", slot, theirs, ours)
		}
	}
	switch options := it.request.Options; {
	case !it.chooses() || p.Choice == nil:
	case *p.Choice < 0 || *p.Choice >= len(options):
		return fmt.Errorf("has choice %d, but its %d options count from 0", *p.Choice, len(options))
	case slices.Contains(options, p.Answer) && options[*p.Choice] != p.Answer:
		return fmt.Errorf("has the answer %.60q, but its choice %d, counted from 0, is %.60q", p.Answer, *p.Choice, options[*p.Choice])
	}
	return nil
}

// fault says why p cannot be scored, if so.
func (p *prediction) fault(it item) error {
	slot := it.angle.Want[0]
	switch {
	case p.Error != "":
		return fmt.Errorf("failed: %s", p.Error)
	case p.NoAnswer || it.chooses() && p.Choice != nil:
		return nil
	case p.fields[string(slot)] == nil:
		return fmt.Errorf("has no %q", slot)
	case it.chooses() && it.choice(&p.Record) < 0:
		return fmt.Errorf(`has the answer %.60q, which is not one of its options; give an option's text or letter, or a "choice" from 0`, p.Answer)
	}
	return nil
}

// choice returns the index of the option that p chose, or -1 if there is none.
// Without an index of its own, p names the option by its text or else its letter.
func (it item) choice(p *qa.Record) int {
	if !answered(p) || p.NoAnswer {
		return -1
	}
	if p.Choice != nil {
		return *p.Choice
	}
	options, answer := it.request.Options, strings.TrimSpace(p.Answer)
	if i := slices.Index(options, answer); i >= 0 {
		return i
	}
	if i := slices.IndexFunc(options, func(option string) bool { return fold(option) == fold(answer) }); i >= 0 {
		return i
	}
	if len(answer) == 1 && 'A' <= answer[0] && int(answer[0]-'A') < min(len(options), 26) {
		return int(answer[0] - 'A')
	}
	return -1
}

// fold removes what saving or typing a text again may change: case, spacing and
// the form of its characters.
func fold(text string) string {
	return strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(text))), " ")
}

func answered(p *qa.Record) bool { return p != nil && p.Error == "" }
