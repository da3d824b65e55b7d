package checkpoint

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
)

// maxHeader is the safetensors format's own limit on its header, in bytes.
const maxHeader = 100_000_000

// parseSafetensors reads an 8-byte length, a JSON header of that length, and the
// tensors' bytes. Unlike the safetensors libraries it names the tensor at which
// a file is cut, and passes over element types that it does not know.
func parseSafetensors(data []byte) (map[string]tensor, error) {
	if len(data) <= 8 {
		return nil, errCut("")
	}
	size, data := binary.LittleEndian.Uint64(data), data[8:]
	if size > maxHeader || data[0] != '{' {
		return nil, errors.New("this is not a safetensors file")
	}
	if size > uint64(len(data)) {
		return nil, errCut("")
	}
	entries, err := parseHeader(data[:size])
	if err != nil {
		return nil, fmt.Errorf("damaged header: %w", err)
	}

	body := data[size:]
	tensors := make(map[string]tensor, len(entries))
	firstCut, firstCutAt := "", math.MaxInt
	for _, e := range entries {
		switch begin, end := e.Offsets[0], e.Offsets[1]; {
		case begin < 0 || end < begin:
			return nil, fmt.Errorf("damaged header: tensor %q has data_offsets %v", e.name, e.Offsets)
		case end <= len(body):
			tensors[e.name] = tensor{dtype: e.DType, shape: e.Shape, data: body[begin:end]}
		case begin < firstCutAt:
			firstCut, firstCutAt = e.name, begin
		}
	}
	if len(tensors) < len(entries) {
		return nil, errCut(firstCut)
	}
	return tensors, nil
}

type headerEntry struct {
	name    string
	DType   string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// parseHeader decodes one key at a time, as "__metadata__" is not a tensor.
func parseHeader(header []byte) ([]headerEntry, error) {
	dec := json.NewDecoder(bytes.NewReader(header))
	if _, err := dec.Token(); err != nil {
		return nil, err
	}
	var entries []headerEntry
	for dec.More() {
		key, err := dec.Token()
		if err != nil {
			return nil, err
		}
		if name, _ := key.(string); name == "__metadata__" {
			err = dec.Decode(new(json.RawMessage))
		} else {
			entries = append(entries, headerEntry{name: name})
			err = dec.Decode(&entries[len(entries)-1])
		}
		if err != nil {
			return nil, fmt.Errorf("%q: %w", key, err)
		}
	}
	_, err := dec.Token()
	return entries, err
}
