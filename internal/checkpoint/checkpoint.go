// Package checkpoint reads the weights in a model folder, as Transformers saves
// them: safetensors or PyTorch files, whole or in shards.
//
// Files are memory-mapped, so opening one costs only its table of contents, and
// nothing in them is ever executed.
package checkpoint

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/edsrzf/mmap-go"
)

// Checkpoint is a model's named tensors. All its methods but Close are safe for
// concurrent use.
type Checkpoint struct {
	dir      string
	mappings []mmap.MMap
	tensors  map[string]tensor
}

// Open maps the weight files that [Locate] finds in dir.
func Open(dir string) (*Checkpoint, error) {
	files, err := Locate(dir)
	if err != nil {
		return nil, err
	}
	c := &Checkpoint{dir: dir, tensors: map[string]tensor{}}
	for _, path := range files {
		if err := c.add(path); err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", path, err), c.Close())
		}
	}
	return c, nil
}

// add maps one file and takes in its tensors.
func (c *Checkpoint) add(path string) error {
	data, err := mapFile(path)
	if err != nil {
		return err
	}
	c.mappings = append(c.mappings, data)
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return errors.New("this is a Git LFS pointer, not the weights: run `git lfs pull` in its folder")
	}
	parse := parseTorch
	if filepath.Ext(path) == ".safetensors" {
		parse = parseSafetensors
	}
	tensors, err := parse(data)
	maps.Copy(c.tensors, tensors)
	return err
}

func mapFile(path string) (mmap.MMap, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("this is a folder, not a weight file")
	case info.Size() == 0:
		return nil, errors.New("the file is empty")
	}
	return mmap.Map(f, mmap.RDONLY, 0)
}

// Has reports whether there is a tensor of that name.
func (c *Checkpoint) Has(name string) bool {
	_, ok := c.tensors[name]
	return ok
}

// Names lists the tensors, sorted.
func (c *Checkpoint) Names() []string {
	return slices.Sorted(maps.Keys(c.tensors))
}

// Read returns the named tensor, which must have the given shape, in row-major
// order. Where the file holds it as contiguous float32, the result is
// a view of the file: never write to it, nor use it after Close.
func (c *Checkpoint) Read(name string, shape ...int) ([]float32, error) {
	if err := c.Check(name, shape...); err != nil {
		return nil, err
	}
	values, err := c.tensors[name].floats()
	if err != nil {
		return nil, fmt.Errorf("%s: tensor %q: %w", c.dir, name, err)
	}
	return values, nil
}

// Check returns an error unless there is a tensor of that name and shape.
func (c *Checkpoint) Check(name string, shape ...int) error {
	t, ok := c.tensors[name]
	if !ok {
		return fmt.Errorf("%s: tensor %q is missing", c.dir, name)
	}
	if !slices.Equal(t.shape, shape) {
		return fmt.Errorf("%s: tensor %q has shape %v, but the model needs %v", c.dir, name, t.shape, shape)
	}
	return nil
}

// Close unmaps the files, and with them every view that Read has returned.
func (c *Checkpoint) Close() error {
	var err error
	for _, mapping := range c.mappings {
		err = errors.Join(err, mapping.Unmap())
	}
	c.mappings, c.tensors = nil, nil
	return err
}

// errCut reports a file that ends too soon. The tensor is the first one lost,
// or empty if that cannot be told.
func errCut(tensor string) error {
	if tensor == "" {
		return errors.New("the file is cut short or damaged: fetch it again")
	}
	return fmt.Errorf("the file is cut short at tensor %q: fetch it again", tensor)
}
