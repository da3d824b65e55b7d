package checkpoint

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/nlpodyssey/gopickle/types"
)

const (
	zipMagic = "PK\x03\x04" // starts each record of a zip file

	// legacyMagic is a pickled number in the first few bytes of a legacy file.
	legacyMagic = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"
)

// parseTorch reads what torch.save writes: a zip file since PyTorch 1.6, and the
// legacy format before it.
func parseTorch(data []byte) (map[string]tensor, error) {
	switch {
	case bytes.HasPrefix(data, []byte(zipMagic)):
		return parseZip(data)
	case bytes.Contains(data[:min(len(data), 32)], []byte(legacyMagic)):
		return parseLegacy(data)
	}
	return nil, errors.New("this is not a PyTorch weight file")
}

// parseZip reads the state dict in the record data.pkl, and each storage in
// data/KEY.
func parseZip(data []byte) (map[string]tensor, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errCut(firstCutInZip(data))
	}
	records := make(map[string][]byte, len(archive.File))
	for _, f := range archive.File {
		if f.Method != zip.Store {
			return nil, fmt.Errorf("record %q is compressed, which torch.save never does: save the model again", f.Name)
		}
		offset, err := f.DataOffset()
		c := cursor{rest: data}
		c.take(uint64(offset))
		records[recordName(f.Name)] = c.take(f.UncompressedSize64)
		if err != nil || c.overrun {
			return nil, fmt.Errorf("the file is damaged at record %q", f.Name)
		}
	}
	if records["data.pkl"] == nil {
		return nil, errors.New("this zip file has no data.pkl, so it is not a PyTorch weight file")
	}
	if string(records["byteorder"]) == "big" {
		return nil, errors.New("big-endian weights cannot be read: save the model as safetensors")
	}
	dict, _, err := readStateDict(records["data.pkl"])
	if err != nil {
		return nil, err
	}
	for key, s := range dict.storages {
		s.data = records["data/"+key]
	}
	return dict.tensors()
}

// recordName drops the one folder that holds all records, whose name varies.
func recordName(path string) string {
	_, name, _ := strings.Cut(path, "/")
	return name
}

// firstCutInZip names the first tensor lost from a zip file that has lost its
// directory, which comes last. It walks the records from the front instead:
// data.pkl comes first and gives the sizes of the storages.
func firstCutInZip(data []byte) string {
	c := cursor{rest: data}
	nextRecord := func() string {
		c.skipPast(zipMagic)
		c.take(22) // up to the two lengths that end a record's header
		nameSize, extraSize := c.uint(2), c.uint(2)
		name := c.take(nameSize)
		c.take(extraSize)
		return recordName(string(name))
	}
	nextRecord()
	dict, rest, err := readStateDict(c.rest)
	if err != nil {
		return ""
	}
	for c.rest = rest; !c.overrun; {
		if s := dict.storages[strings.TrimPrefix(nextRecord(), "data/")]; s != nil {
			if s.data = c.take(s.size); c.overrun {
				return dict.firstUser(s)
			}
		}
	}
	for _, v := range dict.views {
		if v.storage.data == nil {
			return v.name
		}
	}
	return ""
}

// parseLegacy reads five pickles (the magic number, a version, the saving
// machine's word sizes, the state dict and a list of storage keys) and then each
// storage in that list's order: an 8-byte length, and its elements.
func parseLegacy(data []byte) (map[string]tensor, error) {
	for range 3 {
		size, err := measurePickle(data)
		if err != nil {
			return nil, err
		}
		data = data[size:]
	}
	dict, data, err := readStateDict(data)
	if err != nil {
		return nil, err
	}
	value, data, err := unpickle(data, nil)
	if err != nil {
		return nil, err
	}
	keys, ok := value.(*types.List)
	if !ok {
		return nil, errors.New("the file is damaged: it has no list of storages")
	}
	c := cursor{rest: data}
	for _, item := range *keys {
		key, _ := item.(string)
		s := dict.storages[key]
		if s == nil {
			return nil, fmt.Errorf("the file is damaged: it lists an unknown storage %q", key)
		}
		length := c.uint(8)
		if s.data = c.take(length * uint64(s.width)); c.overrun {
			return nil, errCut(dict.firstUser(s))
		}
	}
	return dict.tensors()
}
