package qa

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Classification says how to label a text. The zero value picks one label.
type Classification struct {
	// Template makes a sentence of a label, which replaces its {}.
	Template string `json:"template,omitempty"`

	// MultiLabel judges each label on its own, so that several may apply, or none.
	// A lone label is always judged so.
	MultiLabel bool `json:"multi_label,omitempty"`

	// MinConfidence is the least probability at which a label is given. If none
	// reaches it, the result is [Result.NoAnswer]. Nil means 0, or 0.5 for
	// labels that are judged on their own.
	MinConfidence *float64 `json:"min_confidence,omitempty"`
}

// checkClassify makes sure that the record is a text to label, and no more.
func (r Record) checkClassify() error {
	c, angle := r.Classify, r.Angle()
	switch {
	case r.Input != "" || len(r.Candidates) > 0:
		return errors.New("classify: cannot be combined with input or candidates; the text is the context, and the labels are the options")
	case !slices.Equal(angle.Want, []Slot{Answer}):
		return errors.New("want: classifying fills only the answer")
	case !slices.Contains(angle.Given, Context):
		return errors.New("context: is empty, so there is no text to classify")
	case c.Template != "" && !strings.Contains(c.Template, "{}"):
		return fmt.Errorf("classify.template: %.60q has no {} for the label", c.Template)
	case len(c.Template) > MaxTemplateBytes:
		return fmt.Errorf("classify.template: %d bytes is over the limit of %d", len(c.Template), MaxTemplateBytes)
	case strings.Count(c.Template, "{}") > 1:
		return fmt.Errorf("classify.template: %.60q has more than one {}", c.Template)
	}
	return cmp.Or(checkText("classify.template", c.Template), within("classify.min_confidence", *cmp.Or(c.MinConfidence, new(0.0)), 0, 1))
}
