package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const (
	defaultSentinels = 100
	maxSentinels     = 100_000
)

// config is what the small files beside the vocabulary say.
type config struct {
	Class     string               `json:"tokenizer_class"`
	Sentinels int                  `json:"extra_ids"`
	Added     map[int32]addedToken `json:"added_tokens_decoder"`
	Specials  []any                `json:"additional_special_tokens"` // strings, or objects that Added repeats

	legacyAdded map[string]int32 // added_tokens.json, which Added replaced
}

func readConfig(dir string) (config, error) {
	c := config{Sentinels: defaultSentinels}
	path := filepath.Join(dir, "tokenizer_config.json")
	if err := readOptionalJSON(path, &c); err != nil {
		return config{}, err
	}
	if !slices.Contains([]string{"", "T5Tokenizer", "T5TokenizerFast"}, c.Class) {
		return config{}, fmt.Errorf("%s: tokenizer_class %q is not supported", path, c.Class)
	}
	if c.Sentinels < 0 || c.Sentinels > maxSentinels {
		return config{}, fmt.Errorf("%s: extra_ids is %d, outside 0 to %d", path, c.Sentinels, maxSentinels)
	}
	err := readOptionalJSON(filepath.Join(dir, "added_tokens.json"), &c.legacyAdded)
	return c, err
}

// addedTokens lists the added tokens in no particular order.
func (c config) addedTokens() []addedToken {
	var tokens []addedToken
	for id, token := range c.Added {
		token.ID = id
		tokens = append(tokens, token)
	}
	for content, id := range c.legacyAdded {
		if _, ok := c.Added[id]; !ok {
			special := slices.Contains(c.Specials, any(content))
			tokens = append(tokens, addedToken{ID: id, Content: content, Special: special, Normalized: !special})
		}
	}
	return tokens
}

// readOptionalJSON leaves v alone if there is no file at path.
func readOptionalJSON(path string, v any) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
