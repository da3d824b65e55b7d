package qa

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"
)

// The limits of one record. [Record.Prepare] refuses a record beyond them.
const (
	MaxOptions       = 1000    // options, and likewise candidates
	MaxTextBytes     = 8 << 20 // one field's text; a list counts as one field
	MaxTop           = 100     // Record.Top
	MaxTemplateBytes = 4096    // Classification.Template
	MaxBeams         = 64      // Generation.NumBeams
	MaxSequences     = 64      // Generation.NumReturnSequences
	MaxOutputTokens  = 2048    // Generation.MaxLength
	MaxSearchTokens  = 8192    // MaxLength times the beams or sequences
)

// Prepare returns the record as a model should get it, or an error that names
// the field at fault.
//
// It clears the [Result] and moves the value of each wanted slot to Expected. A
// value already in Expected wins, so an answered record can be asked again
// without losing its key. The returned record shares no memory with r,
// and is returned with an error too, ready to carry it.
func (r Record) Prepare() (Record, error) {
	r = r.request()
	slotErr := cmp.Or(normalise("want", r.Want), normalise("given", r.Given))
	for _, slot := range r.Angle().Want {
		if r.Has(slot) && !r.Expected.Has(slot) {
			r.Expected.copySlot(slot, r.Values)
		}
		r.copySlot(slot, Values{})
	}
	return r, cmp.Or(slotErr, r.checkTexts(), r.checkAngle(), r.checkReading(), r.Generation.check())
}

// request returns a copy of r without its result.
func (r Record) request() Record {
	r.Result = Result{}
	r.Options = slices.Clone(r.Options)
	r.Expected.Options = slices.Clone(r.Expected.Options)
	r.Want = slices.Clone(r.Want)
	r.Given = slices.Clone(r.Given)
	r.Candidates = slices.Clone(r.Candidates)
	r.Extra = maps.Clone(r.Extra)
	if r.Classify = clonePointer(r.Classify); r.Classify != nil {
		r.Classify.MinConfidence = clonePointer(r.Classify.MinConfidence)
	}
	r.Generation.TopK = clonePointer(r.Generation.TopK)
	r.Generation.LengthPenalty = clonePointer(r.Generation.LengthPenalty)
	return r
}

func clonePointer[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

// normalise rewrites each slot in place to its proper name.
func normalise(field string, slots []Slot) error {
	for i, name := range slots {
		slot, err := ParseSlot(string(name))
		if err != nil {
			return fmt.Errorf("%s: %w", field, err)
		}
		if slices.Contains(slots[:i], slot) {
			return fmt.Errorf("%s: %s is listed twice", field, slot)
		}
		slots[i] = slot
	}
	return nil
}

func (r Record) checkTexts() error {
	return cmp.Or(
		checkText("question", r.Question),
		checkList("options", r.Options),
		checkText("answer", r.Answer),
		checkText("context", r.Context),
		checkText("explanation", r.Explanation),
		checkText("input", r.Input),
		checkList("candidates", r.Candidates),
	)
}

func checkText(field, text string) error {
	if len(text) > MaxTextBytes {
		return fmt.Errorf("%s: %d bytes is over the limit of %d", field, len(text), MaxTextBytes)
	}
	if utf8.ValidString(text) {
		return nil
	}
	at := 0
	for {
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && size == 1 {
			return fmt.Errorf("%s: invalid UTF-8 at byte %d", field, at)
		}
		at += size
	}
}

func checkList(field string, texts []string) error {
	if len(texts) > MaxOptions {
		return fmt.Errorf("%s: %d is over the limit of %d", field, len(texts), MaxOptions)
	}
	total := 0
	for i, text := range texts {
		item := fmt.Sprintf("%s[%d]", field, i)
		if err := checkText(item, text); err != nil {
			return err
		}
		if total += len(text); total > MaxTextBytes {
			return fmt.Errorf("%s: together over the limit of %d bytes", field, MaxTextBytes)
		}
		if blank(text) {
			return fmt.Errorf("%s: is blank", item)
		}
	}
	return nil
}

// checkAngle makes sure that the record asks for something a model can do.
func (r Record) checkAngle() error {
	if r.Input != "" && r.Classify == nil {
		return r.checkInput()
	}
	angle := r.Angle()
	for _, slot := range angle.Given {
		if slices.Contains(angle.Want, slot) {
			return fmt.Errorf("given: %s is also wanted", slot)
		}
		if !r.Has(slot) {
			return fmt.Errorf("%s: is listed as given, but is empty", slot)
		}
	}
	given := func(slot Slot) bool { return slices.Contains(angle.Given, slot) }
	wanted := func(slot Slot) bool { return slices.Contains(angle.Want, slot) }
	switch {
	case r.Classify != nil:
		return r.checkClassify()
	case wanted(Question) && len(angle.Given) == 0:
		return errors.New("context: is empty, and nothing else is given to write a question from")
	case len(angle.Given) == 0:
		return errors.New("question: is empty")
	case wanted(Answer) && given(Options) && len(r.Options) == 1:
		return errors.New("options: one leaves no choice; give each option as an item of the list")
	case wanted(Answer) && !given(Question) && !wanted(Question) && (given(Options) || given(Context)):
		return errors.New("question: is not given, but an answer is wanted; give a question, or want one too")
	}
	return nil
}

// checkReading refuses a Top or MustAnswer that no model could honour.
func (r Record) checkReading() error {
	angle := r.Angle()
	choosing := slices.Contains(angle.Given, Options) || len(r.Candidates) > 0 || r.Classify != nil
	switch {
	case r.Top > 1 && choosing:
		return errors.New("top: has no effect on a choice, whose scores cover every option")
	case r.MustAnswer && !slices.Contains(angle.Want, Answer):
		return errors.New("must_answer: has no effect unless the answer is wanted")
	case r.MustAnswer && r.Classify != nil && r.Classify.MinConfidence != nil:
		return errors.New("must_answer: contradicts classify.min_confidence")
	}
	return within("top", cmp.Or(r.Top, 1), 1, MaxTop)
}

func (r Record) checkInput() error {
	if blank(r.Input) {
		return errors.New("input: is blank")
	}
	for _, slot := range Slots() {
		if r.Has(slot) {
			return fmt.Errorf("input: goes to the model as it stands, so it cannot be combined with %s", slot)
		}
	}
	if len(r.Want)+len(r.Given) > 0 {
		return errors.New("input: goes to the model as it stands, so it cannot be combined with want or given")
	}
	return nil
}
