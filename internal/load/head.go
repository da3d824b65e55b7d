package load

import (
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
		Classes []string       `json:"architectures"`
		Labels  map[int]string `json:"id2label"`
		Count   int            `json:"num_labels"`
		Problem string         `json:"problem_type"`
	}{Count: 2}
	if err := json.Unmarshal(data, &about); err != nil {
		return head{}, err
	}
	class := cmp.Or(about.Classes...)
	at := slices.IndexFunc(supported, func(task string) bool { return strings.HasSuffix(class, task) })
	if at < 0 {
		return head{}, fmt.Errorf("architectures is %q, so the model has no head that Lory can answer with; use a checkpoint saved as one of …%s",
			class, strings.Join(supported, ", …"))
	}
	h := head{Task: tasks[supported[at]]}
	if h.Head != nn.LabelHead {
		return h, nil
	}

	h.Outputs, h.multiLabel = cmp.Or(len(about.Labels), about.Count), about.Problem == "multi_label_classification"
	if about.Problem == "regression" && h.Outputs > 1 {
		return head{}, fmt.Errorf("problem_type is regression, so the head's %d numbers are not labels", h.Outputs)
	}
	if err := model.Within("num_labels", h.Outputs, 1, model.MaxSize); err != nil {
		return head{}, err
	}
	for i := range h.Outputs {
		label, ok := about.Labels[i]
		if len(about.Labels) == 0 {
			label = fmt.Sprint("LABEL_", i) // as Transformers calls it
		} else if !ok {
			return head{}, fmt.Errorf("id2label has %d labels, but none for %d", h.Outputs, i)
		}
		h.labels = append(h.labels, label)
	}
	return h, nil
}
