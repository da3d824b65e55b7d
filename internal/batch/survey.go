package batch

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"

	"github.com/lory-qa/lory/internal/dataset"
)

// Survey reads ahead through input to count its entries and take its digest,
// and fails if it cannot be understood. It tells notify how it was. Input that can be read only once,
// such as a pipe, is left alone: its count is 0 and its digest empty.
func Survey(name string, input *os.File, layout dataset.Layout, notify func(string)) (count int, digest string, err error) {
	info, err := input.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return 0, "", err
	}
	start, err := input.Seek(0, io.SeekCurrent)
	if err != nil {
		return 0, "", err
	}
	hash := sha256.New()
	entries := dataset.NewReader(name, io.TeeReader(input, hash), layout)
	entries.Notify = notify
	for ; ; count++ {
		if _, err := entries.Read(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return 0, "", err
		}
	}
	_, err = input.Seek(start, io.SeekStart)
	return count, hex.EncodeToString(hash.Sum(nil)), err
}
