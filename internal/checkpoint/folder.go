package checkpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Formats lists, best first, the files that hold a model's weights or index
// their shards. A folder needs one of them.
func Formats() []string {
	return []string{
		"model.safetensors",
		"model.safetensors.index.json",
		"pytorch_model.bin",
		"pytorch_model.bin.index.json",
	}
}

// Locate returns the paths of the weight files in dir, in the first of
// [Formats] that is there. It checks that they exist but does not open them.
func Locate(dir string) ([]string, error) {
	for _, format := range Formats() {
		if _, err := os.Stat(filepath.Join(dir, format)); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		names, err := Parts(dir, format)
		if err != nil {
			return nil, err
		}
		paths := make([]string, len(names))
		for i, name := range names {
			paths[i] = filepath.Join(dir, name)
			if _, err := os.Stat(paths[i]); errors.Is(err, fs.ErrNotExist) {
				return nil, fmt.Errorf("%s: shard %s, which %s lists, is missing", dir, name, format)
			} else if err != nil {
				return nil, err
			}
		}
		return paths, nil
	}
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%s holds no weights: it needs one of %s", dir, strings.Join(Formats(), ", "))
}

// Parts names the files in dir that hold the tensors of one of [Formats]: the
// shards if it is an index, else the file itself.
func Parts(dir, format string) ([]string, error) {
	if !strings.HasSuffix(format, ".index.json") {
		return []string{format}, nil
	}
	path := filepath.Join(dir, format)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var index struct {
		WeightMap map[string]string `json:"weight_map"`
	}
	if err := json.Unmarshal(data, &index); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	shards := slices.Compact(slices.Sorted(maps.Values(index.WeightMap)))
	if len(shards) == 0 {
		return nil, fmt.Errorf("%s: weight_map lists no shards", path)
	}
	for _, shard := range shards {
		if shard == "." || !filepath.IsLocal(shard) || strings.ContainsAny(shard, `/\`) {
			return nil, fmt.Errorf("%s: shard %q is not a file in the model's own folder", path, shard)
		}
	}
	return shards, nil
}
