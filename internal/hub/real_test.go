//go:build realmodels

package hub

import (
	"testing"

	"github.com/lory-qa/lory/internal/checkpoint"
)

func TestPullRealModel(t *testing.T) {
	dir, err := FromEnv().Pull(t.Context(), "google-t5/t5-small", nil)
	if err != nil {
		t.Fatal(err)
	}
	weights, err := checkpoint.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer weights.Close()
	if _, err := weights.Read("shared.weight", 32128, 512); err != nil {
		t.Error(err)
	}
}
