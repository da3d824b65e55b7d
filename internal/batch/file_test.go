package batch

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// runInto answers input into path, and says how many results it found there.
func runInto(t *testing.T, path, input string, settings Settings) (resumed int, total Tally, err error) {
	t.Helper()
	file, err := Lock(path)
	if err != nil {
		return 0, Tally{}, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	job := newJob(strings.NewReader(input), nil)
	job.Output = file
	if job.Tally, err = file.Resume(job.Input, settings); err != nil {
		return 0, Tally{}, err
	}
	resumed = job.Tally.Done
	err = job.Run(t.Context())
	return resumed, job.Tally, err
}

// finishedRun returns the path of sample's results.
func finishedRun(t *testing.T) (string, Tally) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.jsonl")
	_, tally, err := runInto(t, path, sample, Settings{})
	if err != nil {
		t.Fatal(err)
	}
	return path, tally
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestResumeAfterDeathAtAnyByte(t *testing.T) {
	path, wantTally := finishedRun(t)
	results, journal := read(t, path), read(t, path+journalSuffix)
	journalLines := strings.SplitAfter(journal, "\n")
	for cut := range len(results) + 1 {
		whole := strings.Count(results[:cut], "\n")
		// Within a result, its checksum is complete. Between two, the next may be torn.
		next := journalLines[1+whole]
		if cut == 0 || results[cut-1] == '\n' {
			next = next[:len(next)/2]
		}
		write(t, path, results[:cut])
		write(t, path+journalSuffix, strings.Join(journalLines[:1+whole], "")+next)

		resumed, tally, err := runInto(t, path, sample, Settings{})
		if err != nil || resumed != whole || tally != wantTally {
			t.Fatalf("cut at %d: resumed %d of %d to give %+v, %v", cut, resumed, whole, tally, err)
		}
		if read(t, path) != results || read(t, path+journalSuffix) != journal {
			t.Fatalf("cut at %d: the files differ from an uninterrupted run's:\n%s", cut, read(t, path))
		}
	}
}

func TestRefusalsLeaveTheFileAlone(t *testing.T) {
	for _, c := range []struct {
		want     string
		input    string
		settings Settings
		replace  map[string]string // by suffix of the output's name
	}{
		{want: "different model", input: sample, settings: Settings{Model: "other"}},
		{want: "different seed", input: sample, settings: Settings{Seed: 1}},
		{want: "different version", input: sample, settings: Settings{Version: "v2"}},
		{want: "different input", input: sample, settings: Settings{Input: "digest"}},
		{want: "different input", input: strings.Replace(sample, "é", "e", 1)},
		{want: "different input", input: "\n" + sample},
		{want: "different input", input: ""},
		{want: "changed at line 1", input: sample, replace: map[string]string{"": "{\"id\":1}\n"}},
		{want: "changed at line 1", input: sample, replace: map[string]string{"": `{"my":"notes"}`}},
		{want: "changed at line 1", input: sample, replace: map[string]string{"": "my notes"}},
		{want: "is damaged", input: sample, replace: map[string]string{journalSuffix: "{"}},
	} {
		path, _ := finishedRun(t)
		for suffix, text := range c.replace {
			write(t, path+suffix, text)
		}
		before := read(t, path) + read(t, path+journalSuffix)
		if _, _, err := runInto(t, path, c.input, c.settings); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("error is %v, want %s", err, c.want)
		}
		if read(t, path)+read(t, path+journalSuffix) != before {
			t.Errorf("%s: the files changed", c.want)
		}
	}
}

func TestAnEditWithoutANewlineIsKept(t *testing.T) {
	path, _ := finishedRun(t)
	results := read(t, path)
	for _, edited := range []string{results + "{a note", strings.TrimSuffix(results, "}\n") + `,"checked":true}`} {
		write(t, path, edited)
		if _, _, err := runInto(t, path, sample, Settings{}); err == nil || read(t, path) != edited {
			t.Errorf("error is %v, and the file is %s", err, read(t, path))
		}
	}
}

func TestUnrelatedFileIsNotOverwritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes")
	write(t, path, "mine\n")
	_, _, err := runInto(t, path, sample, Settings{})
	beside, _ := filepath.Glob(path + "*")
	if err == nil || read(t, path) != "mine\n" || len(beside) != 1 {
		t.Errorf("error is %v, and the folder holds %q", err, beside)
	}
}

func TestRemovedOutputStartsAgain(t *testing.T) {
	path, _ := finishedRun(t)
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	for want := range 2 {
		if resumed, _, err := runInto(t, path, `{"question":"b"}`, Settings{Seed: 2}); err != nil || resumed != want {
			t.Errorf("resumed %d, %v; want %d", resumed, err, want)
		}
	}
}

func TestOneRunAtATime(t *testing.T) {
	path, _ := finishedRun(t)
	first, err := Lock(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Lock(path); err == nil || !strings.Contains(err.Error(), "another run") {
		t.Errorf("a second lock gives %v", err)
	}
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	if _, _, err := runInto(t, path, sample, Settings{}); err != nil {
		t.Errorf("after the first run: %v", err)
	}
}
