package batch

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/qa"
)

// Settings is everything but the records that decides a run's results.
type Settings struct {
	Version string `json:"version"`
	Model   string `json:"model"`
	Seed    uint64 `json:"seed"`
	// Layout is how the input is read, and Task what [Job.Adjust] does.
	Layout dataset.Layout `json:"layout,omitzero"`
	Task   string         `json:"task,omitempty"`
	// Input is the digest of the whole input. A pipe has none, so only the lines
	// already answered are compared.
	Input string `json:"input"`
}

// differs names the first setting that is not as in old.
func (s Settings) differs(old Settings) string {
	switch {
	case s.Input != old.Input:
		return "input"
	case !s.Layout.Equal(old.Layout):
		return "--column, --key, --sheet or --no-header"
	case s.Task != old.Task:
		return "command or flags"
	case s.Model != old.Model:
		return "model or precision"
	case s.Seed != old.Seed:
		return "seed"
	case s.Version != old.Version:
		return "version of lory"
	}
	return ""
}

// A prefix is the part of an output, and of its journal, that a run keeps.
type prefix struct {
	Tally
	resultBytes, journalBytes int64
}

// verify finds the results at path that this run would write too.
func verify(path string, input *dataset.Reader, settings Settings) (prefix, error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return prefix{}, nil
	}
	results, err := os.Open(path)
	if err != nil {
		return prefix{}, err
	}
	defer results.Close()
	journal, err := os.Open(path + journalSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return prefix{}, refusal(path, "already exists, and is not a run that can be resumed")
	}
	if err != nil {
		return prefix{}, err
	}
	defer journal.Close()
	v := verifier{path: path, input: input, results: bufio.NewReader(results), journal: bufio.NewReader(journal)}
	if err := v.checkSettings(settings); err != nil {
		return prefix{}, err
	}
	err = v.checkResults()
	return v.kept, err
}

func refusal(path, reason string) error {
	return fmt.Errorf("%s %s; remove it to start again, or write to another file", path, reason)
}

// A verifier walks an input, its results and their journal in step.
type verifier struct {
	path             string
	input            *dataset.Reader
	results, journal *bufio.Reader
	kept             prefix
}

func (v *verifier) checkSettings(settings Settings) error {
	header, err := v.journal.ReadBytes('\n')
	var old Settings
	if err != nil || json.Unmarshal(header, &old) != nil {
		return refusal(v.path, "cannot be resumed, as "+v.path+journalSuffix+" is damaged")
	}
	if name := settings.differs(old); name != "" {
		return refusal(v.path, "was written with a different "+name)
	}
	v.kept.journalBytes = int64(len(header))
	return nil
}

func (v *verifier) checkResults() error {
	for {
		line, err := v.results.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return v.checkTail(line)
		}
		if err != nil {
			return err
		}
		if err := v.checkResult(line); err != nil {
			return err
		}
	}
}

func (v *verifier) checkResult(line []byte) error {
	entry, err := v.input.Read()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	// A journal that ends early gives a short line, which matches nothing.
	written, _ := v.journal.ReadString('\n')
	if !strings.HasSuffix(written, checksum(line)+"\n") {
		return v.edited()
	}
	if written != checksums(entry, line) {
		return refusal(v.path, "was written with a different input")
	}
	var result qa.Record
	_ = result.UnmarshalJSON(line) // a failed record may hold the field that failed it
	v.kept.add(result)
	v.kept.resultBytes += int64(len(line))
	v.kept.journalBytes += int64(len(written))
	return nil
}

// checkTail decides whether what follows the last newline may be dropped: the
// journal must have announced a result, and it must be part or all of one.
func (v *verifier) checkTail(tail []byte) error {
	announced, _ := v.journal.ReadString('\n')
	torn := announced != "" && bytes.HasPrefix(tail, []byte("{")) && !json.Valid(tail)
	if len(tail) == 0 || torn || strings.HasSuffix(announced, checksum(append(tail, '\n'))+"\n") {
		return nil
	}
	return v.edited()
}

func (v *verifier) edited() error {
	return refusal(v.path, fmt.Sprintf("has changed at line %d since it was written", v.kept.Done+1))
}
