package batch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lory-qa/lory/internal/dataset"
	"github.com/lory-qa/lory/qa"
)

// echo answers with the question in capitals. Like a real model, it reads ahead
// on a goroutine of its own.
type echo struct{}

func (echo) AskAll(ctx context.Context, records iter.Seq[qa.Record]) iter.Seq2[qa.Record, error] {
	return func(yield func(qa.Record, error) bool) {
		ahead := make(chan qa.Record, 8)
		go func() {
			defer close(ahead)
			for record := range records {
				ahead <- record
			}
		}()
		for record := range ahead {
			record, err := record.Prepare()
			if err == nil {
				record.Answer = strings.ToUpper(record.Question)
				err = ctx.Err()
			}
			if !yield(record, err) {
				return
			}
		}
	}
}

func newJob(input io.Reader, output io.Writer) *Job {
	return &Job{Model: echo{}, Input: dataset.NewReader("in", input, dataset.Layout{}), Output: Stream{output}}
}

const sample = `{"id":1,"question":"a","tag":[1]}

{"id":2,"question":
{"id":3,"question":"","error":"stale"}
{"id":4,"question":7,"answer":"key","confidence":0.5}
{"question":"é"}
`

func TestBadRecordsKeepTheirPlace(t *testing.T) {
	var output strings.Builder
	job := newJob(strings.NewReader(sample), &output)
	if err := job.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	want := `{"id":1,"question":"a","answer":"A","tag":[1]}
{"id":2,"error":"line 3: invalid JSON: unexpected end of JSON input"}
{"id":3,"error":"line 4: question: is empty"}
{"id":4,"expected":{"answer":"key"},"error":"line 5: question: needs a string, found number","question":7}
{"question":"é","answer":"É"}
`
	if diff := cmp.Diff(want, output.String()); diff != "" {
		t.Error(diff)
	}
	if want := (Tally{5, 3, "line 3: invalid JSON: unexpected end of JSON input"}); job.Tally != want {
		t.Errorf("tally is %+v, want %+v", job.Tally, want)
	}
}

func TestEachLineIsAnsweredBeforeTheNextArrives(t *testing.T) {
	input, requests := io.Pipe()
	replies, output := io.Pipe()
	done := make(chan error)
	go func() { done <- newJob(input, output).Run(t.Context()) }()
	lines := bufio.NewScanner(replies)
	for _, step := range [][2]string{{`{"question":"a"}`, `"A"`}, {`{"broken`, "line 2"}, {`{"question":"b"}`, `"B"`}} {
		fmt.Fprintln(requests, step[0])
		if !lines.Scan() || !strings.Contains(lines.Text(), step[1]) {
			t.Fatalf("the reply to %s is %s", step[0], lines.Text())
		}
	}
	broken := errors.New("broken pipe")
	requests.CloseWithError(broken)
	if err := <-done; !errors.Is(err, broken) {
		t.Errorf("error is %v, want the input's", err)
	}
}

func TestSeedGoesToSamplingRecordsWithoutOne(t *testing.T) {
	var output strings.Builder
	job := newJob(strings.NewReader(`{"question":"a"}
{"question":"a","generation":{"do_sample":true}}
{"question":"a","generation":{"do_sample":true,"seed":1}}`), &output)
	job.Seed = 9
	if err := job.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	want := `{"question":"a","answer":"A"}
{"question":"a","answer":"A","generation":{"do_sample":true,"seed":9}}
{"question":"a","answer":"A","generation":{"do_sample":true,"seed":1}}
`
	if diff := cmp.Diff(want, output.String()); diff != "" {
		t.Error(diff)
	}
}

func TestAdjustChangesGoodRecords(t *testing.T) {
	var output strings.Builder
	job := newJob(strings.NewReader("question,x\na,1\nb,2,3\n"), &output)
	job.Adjust = func(r qa.Record) qa.Record {
		r.Question += "?"
		return r
	}
	const want = `{"question":"a?","answer":"A?","x":"1"}` + "\n" + `{"id":"line-3","error":"line 3: has 3 cells`
	if err := job.Run(t.Context()); err != nil || !strings.HasPrefix(output.String(), want) {
		t.Errorf("got %s, %v", &output, err)
	}
}

func TestCancelledRecordsAreNotWritten(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var output strings.Builder
	job := newJob(strings.NewReader(sample), &output)
	job.Progress = func(Tally) { cancel() }
	if err := job.Run(ctx); !errors.Is(err, context.Canceled) || strings.Count(output.String(), "\n") != 1 {
		t.Errorf("error is %v after writing:\n%s", err, &output)
	}
}
