package executor

import (
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
)

const (
	shortestPause = time.Second
	// One controller serves a whole cluster, while the reports are only files.
	longestAskingPause  = time.Minute
	longestReadingPause = 30 * time.Second
)

// A cadence says when to ask Slurm about the tasks, and when to read their reports.
//
// Slurm is asked a second after the executor has done something, and the pause doubles with each answer that is
// the same as the last. The reports alone show that a task has started or finished, so they are read more often.
type cadence struct {
	pause             time.Duration
	nextAsk, nextRead time.Time
	// lastEvent is when the executor last acted or saw a change. Reports are read less often as it recedes.
	lastEvent time.Time
	// listing is a hash of the tasks' jobs in the last answer. changed says that it differs from the one before,
	// or that an order has come since.
	listing uint64
	changed bool
}

// due says whether to ask Slurm, and whether to read the reports, before the next decision.
func (c *cadence) due(s *sweep.State, now time.Time) (ask, read bool) {
	if !s.UsesSlurm() {
		return false, false
	}
	ask = concernsSlurm(s) && (s.Obeyed < s.Orders || !now.Before(c.nextAsk))
	return ask, ask || !now.Before(c.nextRead)
}

// concernsSlurm reports whether Slurm has anything to tell. With one site and nothing submitted, it has not.
func concernsSlurm(s *sweep.State) bool {
	submitted := slices.ContainsFunc(s.Tasks, func(t sweep.Task) bool { return t.Agent != "" })
	return s.UsesSlurm() && (submitted || len(s.Sites) > 1)
}

// scheduleNext sets when Slurm is next asked, and when the reports are next read.
func (c *cadence) scheduleNext(s *sweep.State, seen observation, now time.Time) {
	ordered := s.Obeyed < s.Orders
	if seen.asked {
		listing := hashListing(s, seen)
		c.changed = listing != c.listing || ordered
		c.listing = listing
		if !c.changed {
			c.pause *= 2
		}
		// A controller that is slow to answer is asked less.
		c.pause = min(max(c.pause, shortestPause, 10*seen.survey.Cluster.Took), longestAskingPause)
		c.nextAsk = now.Add(c.pause)
	}
	if seen.read {
		c.nextRead = now.Add(min(max(now.Sub(c.lastEvent)/20, shortestPause), longestReadingPause))
	}
	if ordered || c.lastEvent.IsZero() {
		c.hurry(now)
	}
}

// hurry makes sure that Slurm is asked, and the reports are read, within a second.
func (c *cadence) hurry(now time.Time) {
	soon := now.Add(shortestPause)
	c.pause, c.lastEvent = shortestPause, now
	if c.nextAsk.After(soon) {
		c.nextAsk = soon
	}
	if c.nextRead.After(soon) {
		c.nextRead = soon
	}
}

// hashListing covers the states of the jobs that an executor may have to act on. Those that run or wait their turn
// are all alike to it, so a sweep that goes well does not keep Slurm busy.
func hashListing(s *sweep.State, seen observation) uint64 {
	hash := fnv.New64a()
	for i := range s.Tasks {
		t := &s.Tasks[i]
		job := seen.survey.Statuses[t.Agent].Job
		if job == nil || job.State == "COMPLETED" || job.State == "COMPLETING" {
			continue
		}
		ordinary := (job.State == "RUNNING" || job.Pending() && !job.Held()) && !t.Paused
		if !ordinary {
			fmt.Fprintln(hash, job.ID, job.State, job.Held())
		}
	}
	return hash.Sum64()
}
