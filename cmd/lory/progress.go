package main

import (
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// A log hears of a task once it has taken logDelay, and then every logInterval.
const (
	logDelay    = time.Second
	logInterval = 10 * time.Second
)

// A meter shows the progress of tasks on standard error: as bars on a terminal,
// and elsewhere as a line now and then. It costs nothing until first updated,
// and is safe for concurrent use.
type meter struct {
	unit func(int64) string

	mu     sync.Mutex
	screen *mpb.Progress
	bars   map[string]*mpb.Bar
	due    map[string]time.Time // when the log next hears of each task
}

func newMeter(unit func(int64) string) *meter {
	return &meter{unit: unit, bars: map[string]*mpb.Bar{}, due: map[string]time.Time{}}
}

func inBytes(n int64) string { return fmt.Sprintf("% .1f", decor.SizeB1000(n)) }

func inRecords(n int64) string { return strconv.FormatInt(n, 10) }

// update reports on a task. Its total is 0 or less if unknown.
func (m *meter) update(task string, done, total int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if isTerminal(os.Stderr) {
		m.bar(task, done, total).SetCurrent(done)
	} else if due, ok := m.due[task]; !ok {
		m.due[task] = time.Now().Add(logDelay)
	} else if time.Now().After(due) {
		m.due[task] = time.Now().Add(logInterval)
		notify("%s: %s", task, m.count(done, total))
	}
}

func (m *meter) count(done, total int64) string {
	if total <= 0 {
		return m.unit(done)
	}
	return m.unit(done) + " of " + m.unit(total)
}

// bar returns the task's bar, which starts at done if it is new.
func (m *meter) bar(task string, done, total int64) *mpb.Bar {
	if bar, ok := m.bars[task]; ok {
		return bar
	}
	if m.screen == nil {
		m.screen = mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(30))
	}
	var style mpb.BarFillerBuilder = mpb.BarStyle()
	if total <= 0 {
		style = mpb.NopStyle()
	}
	start := time.Now()
	m.bars[task] = m.screen.New(total, style,
		mpb.BarRemoveOnComplete(),
		mpb.PrependDecorators(decor.Name(printable(task))),
		mpb.AppendDecorators(decor.Any(func(s decor.Statistics) string {
			return m.count(s.Current, total) + timeLeft(time.Since(start), s.Current-done, total-s.Current)
		})),
	)
	return m.bars[task]
}

// timeLeft counts only this run's work, which mpb's estimates do not: they take
// a resumed task to have raced through its first part.
func timeLeft(elapsed time.Duration, did, left int64) string {
	if did <= 0 || left <= 0 {
		return ""
	}
	estimate := time.Duration(float64(elapsed) * float64(left) / float64(did))
	return fmt.Sprintf(", %v left", estimate.Round(time.Second))
}

// close clears the bars from the screen.
func (m *meter) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, bar := range m.bars {
		bar.Abort(true)
	}
	if m.screen != nil {
		m.screen.Wait()
	}
}
