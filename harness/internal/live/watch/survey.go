// Package watch is the GAE paper's monitoring service and optimiser: it asks the sites
// about a sweep's tasks, forecasts when they will end, and says where they should run.
package watch

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/live/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/live/sweep"
)

// A Cluster is Slurm at one moment.
type Cluster struct {
	Jobs       []slurm.Job
	Partitions []slurm.Partition
	// Err is set if the jobs could not be listed, which has then been so for Outage.
	Err    error
	Outage time.Duration
}

// Partition returns the partition of that name, or nil.
func (c *Cluster) Partition(name string) *slurm.Partition {
	for i := range c.Partitions {
		if c.Partitions[i].Name == name {
			return &c.Partitions[i]
		}
	}
	return nil
}

// A Poller shares answers from Slurm, whose controller serves a whole cluster. It is safe for concurrent use.
type Poller struct {
	mu       sync.Mutex
	last     *Cluster
	asked    time.Time
	took     time.Duration
	answered time.Time
}

// Cluster returns an answer no older than maxAge, unless Slurm is so slow that asking that often would burden it.
func (p *Poller) Cluster(ctx context.Context, maxAge time.Duration) *Cluster {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.last != nil && maxAge > 0 && time.Since(p.asked) < max(maxAge, min(10*p.took, time.Minute)) {
		return p.last
	}
	start := time.Now()
	p.last = &Cluster{}
	if p.last.Jobs, p.last.Err = slurm.Jobs(ctx); p.last.Err == nil {
		p.last.Partitions, _ = slurm.Partitions(ctx) // Without them there is no forecast of queues.
	}
	if p.asked, p.took = time.Now(), time.Since(start); p.last.Err == nil || p.answered.IsZero() {
		p.answered = start
	}
	p.last.Outage = time.Since(p.answered)
	return p.last
}

// A Sight is what a task's site says of its present try.
type Sight struct {
	// Job is nil for a local task, and for one that Slurm does not list.
	Job *slurm.Job
	// Report is nil until the runner has started.
	Report *sweep.Report
	// Position counts from 1 in the site's queue, and is 0 for a task that is not waiting in it.
	Position int
}

// Progress is the runner's word on the task's present try.
func (s Sight) Progress(t *sweep.Task) (sweep.Progress, bool) {
	if s.Report == nil || s.Report.Tasks[t.ID].Number != t.Tries {
		return sweep.Progress{}, false
	}
	return s.Report.Tasks[t.ID], true
}

// A Survey has a sight for each runner on Slurm.
type Survey struct {
	Cluster *Cluster
	Sights  map[string]Sight
}

// JobName is the name in Slurm of one of a sweep's arrays. Its members' runners are named array_index.
func JobName(f sweep.Folder, array string) string { return "gridsweep-" + f.Name() + "-" + array }

// Look reads the reports of the tasks on Slurm. Since the cluster was asked first,
// a job that it shows as ended has its last report here.
func Look(f sweep.Folder, state *sweep.State, cluster *Cluster) Survey {
	listed, waiting, prefix := map[string]Sight{}, map[string]int{}, JobName(f, "")
	for i := range cluster.Jobs {
		job := &cluster.Jobs[i]
		sight := Sight{Job: job}
		if job.Pending() && job.Priority > 0 {
			for partition := range strings.SplitSeq(job.Partition, ",") {
				waiting[partition]++
				sight.Position = waiting[partition]
			}
		}
		if array, ours := strings.CutPrefix(job.Name, prefix); ours {
			_, index, _ := strings.Cut(job.ID, "_")
			listed[array+"_"+index] = sight
		}
	}
	survey := Survey{Cluster: cluster, Sights: map[string]Sight{}}
	for i := range state.Tasks {
		if t := &state.Tasks[i]; t.Runner != "" && t.At != sweep.Local {
			sight := listed[t.Runner]
			sight.Report = f.Report(t.Runner)
			survey.Sights[t.Runner] = sight
		}
	}
	return survey
}

// Update brings a task's progress and phase up to a sight. Only a conductor ends a try.
func (s Sight) Update(t *sweep.Task) {
	progress, reported := s.Progress(t)
	if reported {
		if t.Try, t.Host = progress, s.Report.Host; t.Started.IsZero() {
			t.Started = progress.Started
		}
	}
	if s.Job != nil {
		t.Job = s.Job.ID
	}
	switch {
	case progress.Held, s.Job != nil && (s.Job.Held() || s.Job.State == "STOPPED" || s.Job.State == "SUSPENDED"):
		t.Phase = sweep.Paused
	case s.Job != nil && s.Job.Pending():
		t.Phase = sweep.Queued
	case s.Job != nil && !s.Job.Ended(), !progress.Started.IsZero():
		t.Phase = sweep.Running
	case reported:
		t.Phase = sweep.Queued
	}
}

// Complete reports whether the present try has stored all of the task's runs.
func (s Sight) Complete(t *sweep.Task) bool {
	progress, _ := s.Progress(t)
	return progress.Over && progress.Skipped+progress.Stored == t.Runs
}

// EndTry books a try that is over, and ends the task if that leaves it no run to do.
func EndTry(state *sweep.State, t *sweep.Task) {
	if site := state.Site(t.At); site != nil {
		site.Spent += state.CoreSeconds(t)
	}
	t.Stored, t.Elapsed, t.Used = max(t.Stored, t.Try.Skipped+t.Try.Stored), t.Elapsed+t.Try.Elapsed, t.Used.Plus(t.Try.Used)
	t.Runner, t.Recalled, t.Phase = "", false, sweep.Queued
	if t.Try.Skipped+t.Try.Stored < t.Runs {
		return
	}
	if t.Phase, t.Ended = sweep.Done, time.Now(); t.Try.Failed > 0 {
		t.Phase = sweep.Failed
	}
	if !t.Try.Started.IsZero() {
		t.Ended = t.Try.Started.Add(time.Duration(t.Try.Elapsed * float64(time.Second)))
	}
}
