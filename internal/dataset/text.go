package dataset

import (
	"fmt"
	"io"

	"github.com/lory-qa/lory/internal/table"
	"github.com/lory-qa/lory/qa"
)

// ReadText reads all of r as one valid text of at most [qa.MaxTextBytes].
func ReadText(r io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(table.Decode(r), qa.MaxTextBytes+1))
	switch {
	case err != nil:
		return "", err
	case len(text) > qa.MaxTextBytes:
		return "", fmt.Errorf("the text is over the limit of %d bytes", qa.MaxTextBytes)
	}
	if err := table.CheckText(text); err != nil {
		return "", err
	}
	return string(text), nil
}
