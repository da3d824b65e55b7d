package load

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/lory-qa/lory/internal/model"
	"github.com/lory-qa/lory/internal/nn"
)

// head is what config.json says of an encoder's last layers.
type head struct {
	model.Task

	// Of a [nn.LabelHead].
	labels     []string
	multiLabel bool
	regression bool
}

// tasks goes by the end of the name of a Transformers class.
var tasks = map[string]model.Task{
	"ForQuestionAnswering":       {Head: nn.SpanHead, Outputs: 2},
	"ForQuestionAnsweringSimple": {Head: nn.SpanHead, Outputs: 2},
	"ForMultipleChoice":          {Head: nn.ChoiceHead, Outputs: 1},
	"ForSequenceClassification":  {Head: nn.LabelHead},
	"ForMaskedLM":                {Head: nn.MaskHead},
	"ForPreTraining":             {Head: nn.MaskHead},
}

// parseHead reads a head that must be one of the given tasks.
func parseHead(data []byte, supported ...string) (head, error) {
	about := struct {
		Classes []string    `json:"architectures"`
		Labels  map[int]any `json:"id2label"` // data sets' labels are often numbers
		Count   int         `json:"num_labels"`
		Problem string      `json:"problem_type"`
	}{Count: 2}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // so that a label keeps its spelling
	if err := decoder.Decode(&about); err != nil {
		return head{}, err
	}
	class := cmp.Or(about.Classes...)
	choices := "…" + strings.Join(supported, ", …")
	if class == "" {
		return head{}, fmt.Errorf("architectures is missing, so the model's head is unknown; add a list with the class that it was saved as, one of %s", choices)
	}
	at := slices.IndexFunc(supported, func(task string) bool { return strings.HasSuffix(class, task) })
	if at < 0 {
		return head{}, fmt.Errorf("architectures is %q, so the model has no head that Lory can answer with; use a checkpoint saved as one of %s",
			class, choices)
	}
	h := head{Task: tasks[supported[at]]}
	if h.Head != nn.LabelHead {
		return h, nil
	}

	h.Outputs = cmp.Or(len(about.Labels), about.Count)
	h.multiLabel, h.regression = about.Problem == "multi_label_classification", about.Problem == "regression"
	if h.regression && h.Outputs > 1 {
		return head{}, fmt.Errorf("problem_type is regression, so the head's %d numbers are not labels", h.Outputs)
	}
	if err := model.Within("num_labels", h.Outputs, 1, model.MaxSize); err != nil {
		return head{}, err
	}
	var err error
	h.labels, err = nameLabels(h.Outputs, about.Labels)
	return h, err
}

// nameLabels gives each of n logits a name of its own, since a result is told by it.
func nameLabels(n int, given map[int]any) ([]string, error) {
	labels, taken := make([]string, n), make(map[string]bool, n)
	for i := range labels {
		name, ok := given[i]
		if !ok && len(given) > 0 {
			return nil, fmt.Errorf("id2label has %d labels, but none for %d", n, i)
		}
		switch labels[i] = fmt.Sprint(name); {
		case name == nil || strings.TrimSpace(labels[i]) == "":
			labels[i] = fmt.Sprint("LABEL_", i) // as Transformers calls it
		case taken[labels[i]]:
			labels[i] += fmt.Sprintf(" (%d)", i)
		}
		taken[labels[i]] = true
	}
	return labels, nil
}
