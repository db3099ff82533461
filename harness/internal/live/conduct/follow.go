package conduct

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/live/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/live/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/live/watch"
)

const (
	// lastWords is how long a runner that was told to stop has to store its runs, before they may run elsewhere.
	lastWords = 10 * time.Second
	// inFlight is how long another conductor's sbatch may take.
	inFlight = 30 * time.Second
)

// follow brings a task up to date with its site, and ends its try if that is over.
func (c *Conductor) follow(s *sweep.State, t *sweep.Task, fresh bool, next *moves) error {
	switch sight, surveyed := c.survey.Sights[t.Runner]; {
	case t.Runner == "":
	case t.At == sweep.Local:
		c.followLocal(s, t)
	case surveyed && fresh:
		if err := c.followJob(s, t, sight, next); err != nil {
			return err
		}
	case surveyed:
		// Progress is not in the journal. The phase is, and another conductor may know it better than an old sight.
		if progress, reported := sight.Progress(t); reported {
			t.Try = progress
		}
	}
	switch {
	case t.Runner != "" || t.Phase.Final():
	case t.Killed:
		t.Phase, t.Ended = sweep.Killed, time.Now()
	case t.Paused:
		t.Phase = sweep.Paused
	default:
		t.Phase = sweep.Queued
	}
	return nil
}

func (c *Conductor) followLocal(s *sweep.State, t *sweep.Task) {
	if t.Runner == c.name {
		sight := watch.Sight{Report: c.local.tries.report(t.ID)}
		sight.Update(t)
		if progress, _ := sight.Progress(t); progress.Over || c.leaving {
			watch.EndTry(s, t)
		}
		return
	}
	// Another conductor books its own pool's tasks, for as long as it lives.
	sight, beat := watch.Sight{Report: c.Folder().Report(t.Runner)}, t.Runner
	if progress, reported := sight.Progress(t); reported {
		t.Try = progress
	}
	if sight.Report != nil {
		beat += sight.Report.Beat.String()
	}
	if c.waited(beat, sweep.Patience) {
		c.lose(s, t, "its process is silent")
	}
}

func (c *Conductor) followJob(s *sweep.State, t *sweep.Task, sight watch.Sight, next *moves) error {
	sight.Update(t)
	job, wanted := sight.Job, !t.Killed && !t.Recalled
	if sight.Complete(t) {
		watch.EndTry(s, t)
		return nil
	}
	cause := c.lossOf(t, sight)
	if cause == "" && wanted {
		next.steer(s, t, job)
		return nil
	}
	if !c.Folder().Revoked(t.Runner) {
		if err := c.Folder().Revoke(t.Runner); err != nil {
			return err
		}
	}
	if job != nil && !job.Ended() && job.State != "COMPLETING" {
		next.add(slurm.Cancel, job)
	}
	// Only a report that is read after the revocation proves that the runner never started.
	sight.Report = c.Folder().Report(t.Runner)
	sight.Update(t)
	progress, started := sight.Progress(t)
	patience := lastWords
	if job != nil && !job.Ended() && !job.Pending() {
		// Slurm is still ending it, which on a real cluster can take its KillWait and more.
		patience = 2 * time.Minute
	}
	switch {
	case started && !progress.Over && !c.waited("revoked "+t.Runner, patience):
		c.stirred = time.Now()
	case !wanted || sight.Complete(t):
		watch.EndTry(s, t)
	default:
		c.lose(s, t, cmp.Or(progress.Error, cause))
	}
	return nil
}

// lossOf says why a try will not finish its runs, or is empty.
func (c *Conductor) lossOf(t *sweep.Task, sight watch.Sight) string {
	progress, started := sight.Progress(t)
	switch job := sight.Job; {
	case job != nil && job.State == "COMPLETED" && !c.waited("completed "+t.Runner, 90*time.Second):
		// It has succeeded, and the file system has yet to show its last report here.
	case job != nil && job.Ended():
		return "Slurm ended it as " + strings.ToLower(job.State)
	case job != nil && job.Pending() && started && c.waited("pending "+t.Runner, time.Millisecond):
		// One look is not enough: the job may have started between squeue and the reading of its report.
		return "Slurm requeued it"
	case job != nil && job.Pending() && strings.Contains(job.Reason, "launch failed"):
		return "Slurm could not launch it"
	case progress.Over && (job == nil || c.waited("over "+t.Runner, lastWords)):
		// The wait is for Slurm to name the cause.
		return "it was told to stop"
	case job == nil && c.survey.Cluster.Err == nil && c.unlisted(t):
		return "Slurm no longer lists it"
	}
	return ""
}

// unlisted reports whether a job's absence is certain. Another conductor may be submitting it just now.
func (c *Conductor) unlisted(t *sweep.Task) bool {
	return t.Job != "" || c.waited("unlisted "+t.Runner, inFlight)
}

// lose ends a try that did not finish. A try that stored some runs starts the count of losses anew.
func (c *Conductor) lose(s *sweep.State, t *sweep.Task, cause string) {
	stored := t.Stored
	if watch.EndTry(s, t); t.Phase.Final() {
		return
	}
	if t.Stored > stored {
		t.Losses = 0
	}
	t.Losses++
	t.Note, _, _ = strings.Cut(fmt.Sprintf("try %d was lost: %s", t.Tries, cause), "\n")
	then := "it will be tried again"
	if t.Losses > s.Settings.Retries {
		t.Phase, t.Ended, then = sweep.Failed, time.Now(), "it is given up"
	}
	c.say("task %d: %s; %s", t.ID, t.Note, then)
}
