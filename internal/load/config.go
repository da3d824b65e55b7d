package load

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/lory-qa/lory/internal/decode"
	"github.com/lory-qa/lory/internal/model"
	"github.com/lory-qa/lory/internal/model/bart"
	"github.com/lory-qa/lory/internal/model/bert"
	"github.com/lory-qa/lory/internal/model/t5"
	"github.com/lory-qa/lory/internal/model/xlnet"
	"github.com/lory-qa/lory/internal/nn"
	"github.com/lory-qa/lory/internal/prompt"
	"github.com/lory-qa/lory/internal/tokenizer"
)

// config is what a folder's config.json says.
type config struct {
	model.Shape
	build    func() nn.Model
	rounding rounding // in fast precision

	head // of an encoder

	// Of a text-to-text model.
	dialect prompt.Dialect
	markers decode.Markers
}

// rounding is how few bits a model may compute in, and pass the accuracy gate.
type rounding int

const (
	coarse    rounding = iota // 8-bit weights and activations
	fine                      // 8-bit weights, 16-bit activations
	unrounded                 // float32
)

// coarseWidth is the least width at which 8-bit activations pass.
const coarseWidth = 768

func readConfig(dir string) (config, error) {
	data, err := os.ReadFile(filepath.Join(dir, "config.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return config{}, errors.New("the folder has no config.json, so it is not a model saved by Transformers")
	} else if err != nil {
		return config{}, err
	}
	c, err := parseConfig(dir, data)
	if err != nil {
		return config{}, fmt.Errorf("config.json: %w", err)
	}
	if c.Width < coarseWidth {
		c.rounding = max(c.rounding, fine)
	}
	return c, nil
}

// loadTokenizer reads a tokenizer, which must give only ids that the model has.
func (c config) loadTokenizer(dir string) (*tokenizer.Tokenizer, error) {
	t, err := tokenizer.Load(dir)
	if err != nil {
		return nil, err
	}
	if t.Size() > c.Vocabulary {
		return nil, fmt.Errorf("the tokenizer has %d tokens, but the model only %d", t.Size(), c.Vocabulary)
	}
	if n := int(slices.Max(t.Frame([]int32{0}, []int32{0}).Segments)) + 1; c.Segments > 0 && n > c.Segments {
		return nil, fmt.Errorf("the tokenizer marks %d segments, but the model's type_vocab_size is %d", n, c.Segments)
	}
	return t, nil
}

func parseConfig(dir string, data []byte) (config, error) {
	var about struct {
		Type      string `json:"model_type"`
		HeadWidth int    `json:"d_kv"` // only T5 has it
	}
	if err := json.Unmarshal(data, &about); err != nil {
		return config{}, err
	}
	if about.Type == "" && about.HeadWidth > 0 {
		about.Type = "t5" // the first ones were saved without
	}
	switch about.Type {
	case "":
		return config{}, errors.New(`model_type is missing; add the model's family, as in "model_type": "bert"`)
	case "t5":
		return parseT5(dir, data)
	case bert.BERT, bert.RoBERTa, bert.XLMRoBERTa, bert.DistilBERT, bert.ALBERT:
		return parseBERT(about.Type, data)
	case "xlnet":
		return parseXLNet(data)
	case "bart":
		return parseBART(data)
	}
	return config{}, fmt.Errorf("model_type is %q, and Lory runs t5, bert, roberta, xlm-roberta, distilbert, albert, xlnet and bart", about.Type)
}

func parseT5(dir string, data []byte) (config, error) {
	var about struct {
		SavedAs string `json:"_name_or_path"`
		Dialect string `json:"lory_dialect"`
	}
	if err := json.Unmarshal(data, &about); err != nil {
		return config{}, err
	}
	c, err := t5.ParseConfig(data)
	if err != nil {
		return config{}, err
	}
	original, rounding := c.FeedForward == "relu", coarse // T5 1.0
	if original {
		rounding = fine
	}
	dialect := prompt.Detect(dir, about.SavedAs, original)
	if about.Dialect != "" {
		dialect, err = prompt.ByName(about.Dialect)
	}
	return config{
		Shape: c.Shape(), build: func() nn.Model { return t5.New(c) }, rounding: rounding,
		dialect: dialect, markers: decode.Markers{Start: c.Start, End: c.End},
	}, err
}

func parseBERT(modelType string, data []byte) (config, error) {
	c, err := bert.ParseConfig(modelType, data)
	if err != nil {
		return config{}, err
	}
	h, err := parseHead(data, "ForQuestionAnswering", "ForMultipleChoice", "ForSequenceClassification", "ForMaskedLM", "ForPreTraining")
	rounding := coarse
	if modelType == bert.ALBERT {
		rounding = unrounded // it fails by far, and over half of its error is the weights'
	}
	return config{Shape: c.Shape(), head: h, build: func() nn.Model { return bert.New(c, h.Task) }, rounding: rounding}, err
}

func parseXLNet(data []byte) (config, error) {
	c, err := xlnet.ParseConfig(data)
	if err != nil {
		return config{}, err
	}
	h, err := parseHead(data, "ForQuestionAnsweringSimple", "ForMultipleChoice", "ForSequenceClassification")
	// No published XLNet has been through the gate.
	return config{Shape: c.Shape(), head: h, build: func() nn.Model { return xlnet.New(c, h.Task) }, rounding: unrounded}, err
}

func parseBART(data []byte) (config, error) {
	c, err := bart.ParseConfig(data)
	if err != nil {
		return config{}, err
	}
	h, err := parseHead(data, "ForSequenceClassification")
	return config{Shape: c.Shape(), head: h, build: func() nn.Model { return bart.New(c, h.Outputs) }}, err
}
