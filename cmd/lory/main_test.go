package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"lory": main})
}

// TestScripts runs the commands on tiny random checkpoints. Their text is
// gibberish, so the scripts check its form and that it repeats.
func TestScripts(t *testing.T) {
	models, err := filepath.Abs("../../testdata/models")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("MODELS", models)
			env.Setenv("FLAN", filepath.Join(models, "flan"))
			env.Setenv("MACAW", filepath.Join(models, "macaw"))
			env.Setenv("LORY_CACHE", filepath.Join(env.WorkDir, "packed"))
			env.Setenv("HF_HOME", filepath.Join(env.WorkDir, "hf"))
			env.Setenv("HF_HUB_OFFLINE", "1")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":  status,
			"shorten": shorten,
			"cache":   cache,
		},
	})
}

// status N ARGS... runs lory, which must exit with status N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec("lory", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// shorten FILE cuts a file off in its middle, as a killed run would.
func shorten(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.Truncate(ts.MkAbs(args[0]), int64(len(ts.ReadFile(args[0]))/2)))
}

// cache DIR makes the checkpoint in DIR the downloaded model acme/tiny.
func cache(ts *testscript.TestScript, _ bool, args []string) {
	commit := strings.Repeat("c0ffee12", 5)
	repo := filepath.Join(ts.Getenv("HF_HOME"), "hub", "models--acme--tiny")
	ts.Check(os.CopyFS(filepath.Join(repo, "snapshots", commit), os.DirFS(args[0])))
	ts.Check(os.CopyFS(repo, fstest.MapFS{"refs/main": {Data: []byte(commit)}}))
}
