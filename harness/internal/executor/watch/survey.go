// Package watch is the GAE paper's monitoring service and optimiser: it asks the sites
// about a sweep's tasks, forecasts when they will end, and says where they should run.
//
// A Poller asks Slurm, and TakeSurvey pairs its answer with the agents' reports in a Survey. A Forecast is a pure function of
// a sweep's state and a survey: it learns run times from the tries so far, replays each site's queue, and can then
// Optimise, which changes only the state that it was given. An executor writes that to the journal.
// A Monitor does the same reading for status and the server, and writes nothing.
package watch

import (
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
)

// A TryStatus is what a task's site says of its present try.
type TryStatus struct {
	// Job is nil for a local task, and for one that Slurm does not list.
	Job *slurm.Job
	// Report is nil until the agent has started.
	Report *sweep.Report
	// Position counts from 1 in the site's queue, and is 0 for a task that is not waiting in it.
	Position int
}

// Progress returns what the agent has reported of the task's present try, and whether it has reported yet.
func (s TryStatus) Progress(t *sweep.Task) (sweep.Progress, bool) {
	if s.Report == nil || s.Report.Tasks[t.ID].Number != t.Tries {
		return sweep.Progress{}, false
	}
	return s.Report.Tasks[t.ID], true
}

// A Survey has a status for each agent on Slurm.
type Survey struct {
	Cluster  *Cluster
	Statuses map[string]TryStatus
}

// JobName is the name in Slurm of one of a sweep's arrays. Its members' agents are named array_index.
func JobName(f sweep.Folder, array string) string { return "gridsweep-" + f.Name() + "-" + array }

// TakeSurvey reads the reports of the tasks on Slurm. Since the cluster was asked first,
// a job that it shows as ended has its last report here.
func TakeSurvey(f sweep.Folder, state *sweep.State, cluster *Cluster) Survey {
	return NewSurvey(state, cluster, JobName(f, ""), f.Report)
}

// NewSurvey is TakeSurvey for the jobs whose names have a prefix, and for any source of reports.
func NewSurvey(state *sweep.State, cluster *Cluster, prefix string, report func(agent string) *sweep.Report) Survey {
	listed, waiting := map[string]TryStatus{}, map[string]int{}
	for i := range cluster.Jobs {
		job := &cluster.Jobs[i]
		status := TryStatus{Job: job}
		if job.Pending() && job.Priority > 0 {
			for partition := range strings.SplitSeq(job.Partition, ",") {
				waiting[partition]++
				status.Position = waiting[partition]
			}
		}
		if array, ours := strings.CutPrefix(job.Name, prefix); ours {
			_, index, _ := strings.Cut(job.ID, "_")
			listed[array+"_"+index] = status
		}
	}
	survey := Survey{Cluster: cluster, Statuses: map[string]TryStatus{}}
	for i := range state.Tasks {
		if t := &state.Tasks[i]; t.Agent != "" && t.At != sweep.Local {
			status := listed[t.Agent]
			status.Report = report(t.Agent)
			survey.Statuses[t.Agent] = status
		}
	}
	return survey
}

// UpdateProgress brings a task up to its agent's report, and takes no notice of its job.
func (s TryStatus) UpdateProgress(t *sweep.Task) {
	progress, reported := s.Progress(t)
	if !reported {
		return
	}
	t.Try = progress
	t.Host = s.Report.Host
	if t.Started.IsZero() {
		t.Started = progress.Started
	}
	if t.Phase == sweep.Queued && !progress.Started.IsZero() {
		t.Phase = sweep.Running
	}
}

// Update brings a task's progress and phase up to a status. Only an executor ends a try.
func (s TryStatus) Update(t *sweep.Task) {
	s.UpdateProgress(t)
	progress, reported := s.Progress(t)
	job := s.Job
	if job != nil {
		t.Job = job.ID
	}
	switch {
	case job == nil && progress.Held, job != nil && (job.Held() || job.State == "STOPPED" || job.State == "SUSPENDED"):
		t.Phase = sweep.Paused
	case job != nil && job.Pending():
		t.Phase = sweep.Queued
	case job != nil && !job.Ended(), !progress.Started.IsZero():
		t.Phase = sweep.Running
	case reported:
		t.Phase = sweep.Queued
	}
}

// Complete reports whether the present try has stored all of the task's runs.
func (s TryStatus) Complete(t *sweep.Task) bool {
	progress, _ := s.Progress(t)
	return progress.Over && progress.Skipped+progress.Stored == t.Runs
}

// EndTry adds up what a finished try has stored and used, and ends the task if that leaves it no run to do.
func EndTry(state *sweep.State, t *sweep.Task, now time.Time) {
	if site := state.Site(t.At); site != nil {
		site.Spent += state.CoreSeconds(t)
	}
	t.Stored = t.Committed()
	t.Elapsed += t.Try.Elapsed
	t.Used = t.Used.Plus(t.Try.Used)
	t.Agent = ""
	t.Recalled = false
	t.Phase = sweep.Queued
	if t.Try.Skipped+t.Try.Stored < t.Runs {
		return
	}
	t.Phase, t.Ended = sweep.Done, now
	if t.Try.Failed > 0 {
		t.Phase = sweep.Failed
	}
	if !t.Try.Started.IsZero() {
		t.Ended = t.Try.Started.Add(time.Duration(t.Try.Elapsed * float64(time.Second)))
	}
}
