package load

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lory-qa/lory/internal/model/t5"
	"github.com/lory-qa/lory/internal/prompt"
)

// config is what a folder's config.json says.
type config struct {
	t5.Config
	dialect prompt.Dialect
}

// needsFineInputs reports whether 8-bit activations are too coarse for the model.
// Flan-T5 passes the accuracy gate with them from base size up; its small size and
// T5 1.0 do not.
func (c config) needsFineInputs() bool {
	return c.original() || c.Width < 768
}

// original reports whether the model is a T5 1.0.
func (c config) original() bool {
	return c.FeedForward == "relu"
}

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
	return c, nil
}

func parseConfig(dir string, data []byte) (c config, err error) {
	about := struct {
		Type    string `json:"model_type"`
		SavedAs string `json:"_name_or_path"`
		Dialect string `json:"lory_dialect"`
	}{Type: "t5"}
	if err := json.Unmarshal(data, &about); err != nil {
		return c, err
	}
	if about.Type != "t5" {
		return c, fmt.Errorf("model_type is %q, and Lory runs only t5 models, such as Flan-T5, MACAW and UnifiedQA", about.Type)
	}
	if c.Config, err = t5.ParseConfig(data); err != nil {
		return c, err
	}
	if about.Dialect != "" {
		c.dialect, err = prompt.ByName(about.Dialect)
		return c, err
	}
	c.dialect = prompt.Detect(dir, about.SavedAs, c.original())
	return c, nil
}
