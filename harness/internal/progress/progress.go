// Package progress shows how far a sweep has come: a bar on a terminal, and plain lines elsewhere.
package progress

import (
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// barWidth leaves room on the line for a terminal's echo of ^C, which would otherwise wrap it.
const barWidth = 24

// A Meter counts finished runs. It is safe for concurrent use.
type Meter struct {
	name                string
	start               time.Time
	total, done, failed atomic.Int64
	left                atomic.Pointer[float64]

	mu       sync.Mutex
	out      io.Writer
	stopping chan struct{}
	shown    sync.WaitGroup
}

// Start shows a meter on w until Stop.
func Start(w io.Writer, name string, total int) *Meter {
	m := &Meter{name: name, start: time.Now(), out: w, stopping: make(chan struct{})}
	m.Resize(total)
	if canShowBar(w) {
		bars := mpb.New(mpb.WithOutput(w), mpb.WithWidth(barWidth))
		m.out = bars
		m.shown.Go(func() { m.showBar(bars) })
	} else {
		m.shown.Go(m.showLines)
	}
	return m
}

func canShowBar(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// Resize changes the number of runs in all, for a sweep whose plan grows.
func (m *Meter) Resize(total int) { m.total.Store(int64(total)) }

// Add counts one run.
func (m *Meter) Add(failed bool) {
	m.done.Add(1)
	if failed {
		m.failed.Add(1)
	}
}

// Set counts runs that are followed from afar, and says how many seconds are left, or NaN.
func (m *Meter) Set(ended, failed int, left float64) {
	m.done.Store(int64(ended))
	m.failed.Store(int64(failed))
	m.left.Store(&left)
}

// Println writes a line without tearing the bar. It must not follow Stop.
func (m *Meter) Println(line string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	fmt.Fprintln(m.out, line)
}

// Stop removes the meter and returns how long it ran.
func (m *Meter) Stop() time.Duration {
	close(m.stopping)
	m.shown.Wait()
	return time.Since(m.start)
}

func (m *Meter) status() string {
	total, done, failed := int(m.total.Load()), int(m.done.Load()), int(m.failed.Load())
	left := m.left.Load()
	if left == nil {
		return countsWithRate(done, failed, total, time.Since(m.start))
	}
	// Time in a queue, and work done before this process looked, make a rate meaningless.
	if math.IsNaN(*left) {
		return counts(done, failed, total)
	}
	return fmt.Sprintf("%s, %s left", counts(done, failed, total), time.Duration(*left)*time.Second)
}

func counts(done, failed, total int) string {
	text := fmt.Sprintf("%d/%d runs", done, total)
	if failed > 0 {
		text += fmt.Sprintf(", %d failed", failed)
	}
	return text
}

// countsWithRate adds the rate so far, and the time left at that rate.
func countsWithRate(done, failed, total int, elapsed time.Duration) string {
	text := counts(done, failed, total)
	if done == 0 {
		return text
	}
	rate := float64(done) / elapsed.Seconds()
	left := time.Duration(float64(total-done) / rate * float64(time.Second)).Round(time.Second)
	if rate < 1 {
		return fmt.Sprintf("%s, %.1f s a run, %s left", text, 1/rate, left)
	}
	return fmt.Sprintf("%s, %.1f runs/s, %s left", text, rate, left)
}

func (m *Meter) showBar(bars *mpb.Progress) {
	// A bar that starts with no total never completes by itself, so it and Println last until Stop.
	bar := bars.AddBar(0,
		mpb.PrependDecorators(decor.Name(m.name+" ")),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return m.status() })))
	for m.wait(100 * time.Millisecond) {
		bar.SetTotal(m.total.Load(), false)
		bar.SetCurrent(m.done.Load())
	}
	bar.Abort(true)
	bars.Wait()
}

// showLines slows from a line in five seconds to one a minute, so that an overnight log stays short.
func (m *Meter) showLines() {
	for pause := 5 * time.Second; m.wait(pause); pause = min(time.Minute, pause*3/2) {
		m.Println(m.name + ": " + m.status())
	}
}

// wait reports false if the meter was stopped first.
func (m *Meter) wait(pause time.Duration) bool {
	select {
	case <-m.stopping:
		return false
	case <-time.After(pause):
		return true
	}
}
