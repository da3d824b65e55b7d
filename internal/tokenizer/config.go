package tokenizer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	defaultSentinels = 100
	maxSentinels     = 100_000
)

// config is what the small files beside the vocabulary say. The defaults of the
// fields that are pointers depend on the family.
type config struct {
	Class string               `json:"tokenizer_class"`
	Added map[int32]addedToken `json:"added_tokens_decoder"`
	specials

	MaxLength float64 `json:"model_max_length"` // 1e30 stands for none

	Sentinels    int   `json:"extra_ids"`
	Lower        *bool `json:"do_lower_case"`
	StripAccents *bool `json:"strip_accents"`
	KeepAccents  bool  `json:"keep_accents"`
	IsolateHan   *bool `json:"tokenize_chinese_chars"`
	PrefixSpace  *bool `json:"add_prefix_space"`

	legacyAdded map[string]int32 // added_tokens.json, which Added replaced
}

func valueOr(setting *bool, fallback bool) bool {
	if setting == nil {
		return fallback
	}
	return *setting
}

func readConfig(dir string) (*config, error) {
	c := &config{Sentinels: defaultSentinels}
	path := filepath.Join(dir, configFile)
	if err := readOptionalJSON(path, c); err != nil {
		return nil, err
	}
	if c.Sentinels < 0 || c.Sentinels > maxSentinels {
		return nil, fmt.Errorf("%s: extra_ids is %d, outside 0 to %d", path, c.Sentinels, maxSentinels)
	}
	if c.Added == nil {
		if err := readOptionalJSON(filepath.Join(dir, specialsFile), &c.specials); err != nil {
			return nil, err
		}
	}
	return c, readOptionalJSON(filepath.Join(dir, addedFile), &c.legacyAdded)
}

// family returns the family that c names, or else the one that the model's
// configuration in dir names or implies.
func (c *config) family(dir string) (*family, error) {
	model := struct {
		Class string `json:"tokenizer_class"`
		Type  string `json:"model_type"`
	}{Class: c.Class}
	path := filepath.Join(dir, configFile)
	if c.Class == "" {
		path = filepath.Join(dir, modelConfigFile)
		if err := readOptionalJSON(path, &model); err != nil {
			return nil, err
		}
	}
	for _, f := range families() {
		if slices.Contains(f.classes, strings.TrimSuffix(model.Class, "Fast")) ||
			model.Class == "" && slices.Contains(f.modelTypes, model.Type) {
			return &f, nil
		}
	}
	switch {
	case model.Class != "":
		return nil, fmt.Errorf("%s: tokenizer_class %q is not supported", path, model.Class)
	case model.Type != "":
		return nil, fmt.Errorf("%s: the tokenizer of model_type %q is not supported", path, model.Type)
	}
	return nil, fmt.Errorf("%s has neither a tokenizer_class in %s nor a model_type in %s", dir, configFile, modelConfigFile)
}

func (c *config) needPrefixSpace() error {
	if !valueOr(c.PrefixSpace, true) {
		return fmt.Errorf("%s turns add_prefix_space off, which is not supported for this vocabulary", configFile)
	}
	return nil
}

// addedTokens lists the added tokens in no particular order.
func (c *config) addedTokens() []addedToken {
	var tokens []addedToken
	for id, token := range c.Added {
		token.ID = id
		tokens = append(tokens, token)
	}
	for content, id := range c.legacyAdded {
		if _, ok := c.Added[id]; !ok {
			special := slices.ContainsFunc(c.list(), func(t specialToken) bool { return t.Content == content })
			tokens = append(tokens, addedToken{ID: id, Content: content, Special: special, Normalized: !special})
		}
	}
	return tokens
}

// specials are the special tokens by role. A role may be vacant.
type specials struct {
	Bos   specialToken   `json:"bos_token"`
	Eos   specialToken   `json:"eos_token"`
	Unk   specialToken   `json:"unk_token"`
	Sep   specialToken   `json:"sep_token"`
	Pad   specialToken   `json:"pad_token"`
	Cls   specialToken   `json:"cls_token"`
	Mask  specialToken   `json:"mask_token"`
	Extra []specialToken `json:"additional_special_tokens"`
}

// or fills the vacant roles of s from defaults.
func (s specials) or(defaults specials) specials {
	if s.Extra == nil {
		s.Extra = defaults.Extra
	}
	return specials{
		cmp.Or(s.Bos, defaults.Bos), cmp.Or(s.Eos, defaults.Eos), cmp.Or(s.Unk, defaults.Unk), cmp.Or(s.Sep, defaults.Sep),
		cmp.Or(s.Pad, defaults.Pad), cmp.Or(s.Cls, defaults.Cls), cmp.Or(s.Mask, defaults.Mask), s.Extra,
	}
}

// list returns the tokens in the order in which Transformers numbers new ones.
func (s specials) list() []specialToken {
	all := append([]specialToken{s.Bos, s.Eos, s.Unk, s.Sep, s.Pad, s.Cls, s.Mask}, s.Extra...)
	return slices.DeleteFunc(all, func(t specialToken) bool { return t.Content == "" })
}

// A specialToken is an added token without its id. In JSON it is an object, or
// just its content.
type specialToken addedToken

func named(content string) specialToken { return specialToken{Content: content} }

func (t *specialToken) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.Content)
	}
	return json.Unmarshal(data, (*addedToken)(t))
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
