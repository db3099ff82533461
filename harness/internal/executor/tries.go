package executor

import (
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/executor/usage"
	"github.com/gridsweep/gridsweep/harness/internal/pool"
)

// A try is a task in this process's pool.
type try struct {
	group           *pool.Group
	number, skipped int
	used            usage.Sample
	// measured is the group's progress when used was last added to.
	measured pool.Progress
}

// tries is what an executor's pool has to report. It is safe for concurrent use.
type tries struct {
	folder      sweep.Folder
	agent, host string

	mu       sync.Mutex
	byTask   map[int]*try
	sample   usage.Sample
	measured time.Time
}

func newTries(folder sweep.Folder, agent string) *tries {
	host, _ := os.Hostname() // An unknown host is shown as none.
	return &tries{folder: folder, agent: agent, host: host, byTask: map[int]*try{}, sample: usage.Self(), measured: time.Now()}
}

func (ts *tries) add(task int, t *try) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.byTask[task] = t
}

func (ts *tries) get(task int) *try {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.byTask[task]
}

func (ts *tries) drop(task int) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.byTask[task].group.Stop()
	delete(ts.byTask, task)
}

func (ts *tries) ids() []int {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return slices.Collect(maps.Keys(ts.byTask))
}

// report has every try as it is now.
func (ts *tries) report() *sweep.Report {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	report := &sweep.Report{Host: ts.host, Tasks: map[int]sweep.Progress{}}
	for task, t := range ts.byTask {
		now := t.group.Progress()
		if now.Over && now.Ended > t.measured.Ended {
			ts.measure()
		}
		report.Tasks[task] = t.progress(now)
	}
	return report
}

func (ts *tries) publish(gone bool) error {
	report := sweep.Report{Environment: sweep.Redact(os.Environ()), Tasks: map[int]sweep.Progress{}, Gone: gone}
	ts.mu.Lock()
	if len(ts.byTask) > 0 {
		ts.measure()
	}
	for task, t := range ts.byTask {
		report.Tasks[task] = t.progress(t.measured)
	}
	ts.mu.Unlock()
	return ts.folder.Publish(ts.agent, report)
}

// measure divides what the process has used among its tries, by the time that their runs took meanwhile.
func (ts *tries) measure() {
	sample := usage.Self()
	interval := time.Since(ts.measured)
	shares := map[*try]float64{}
	total := 0.0
	for _, t := range ts.byTask {
		now := t.group.Progress()
		// A long run is counted while it is under way, so it must not count in full when it ends.
		share := min(now.Busy-t.measured.Busy, time.Duration(now.Ended-t.measured.Ended)*interval) + time.Duration(now.Active)*interval/2
		t.measured = now
		if share > 0 {
			shares[t] = share.Seconds()
			total += share.Seconds()
		}
	}
	for t, share := range shares {
		t.used = t.used.Plus(sample.Share(ts.sample, share/total))
	}
	ts.sample, ts.measured = sample, time.Now()
}

func (t *try) progress(now pool.Progress) sweep.Progress {
	p := sweep.Progress{
		Number: t.number, Started: now.Started, Skipped: t.skipped, Ran: now.Ended, Failed: now.Failed, Stored: now.Stored,
		FailedProbes: now.FailedProbes,
		Busy:         now.Busy.Seconds(), Used: t.used, Held: now.Held, Over: now.Over,
	}
	switch {
	case now.Started.IsZero():
	case now.Active == 0 && !now.LastEnded.IsZero():
		p.Elapsed = now.LastEnded.Sub(now.Started).Seconds()
	default:
		p.Elapsed = time.Since(now.Started).Seconds()
	}
	return p
}
