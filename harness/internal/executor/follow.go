package executor

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/executor/watch"
)

const (
	// stopGrace is how long an agent that was told to stop has to store its runs, before they may run elsewhere.
	stopGrace = 10 * time.Second
	// slowEnd takes the place of stopGrace while Slurm is still ending the job, which can take its KillWait and more.
	slowEnd = 2 * time.Minute
	// inFlight is how long another executor's sbatch may take.
	inFlight = 30 * time.Second
	// lateReport is how long a file system may take to show the last report of a job that has succeeded.
	lateReport = 90 * time.Second
)

// follow brings a task up to date with its site, and ends its try if that is over.
func (d *decider) follow(t *sweep.Task) {
	status, surveyed := d.seen.survey.Statuses[t.Agent]
	switch {
	case t.Agent == "":
	case t.Agent == d.who.name:
		d.followOwn(t)
	case t.At == sweep.Local:
		d.followOtherPool(t)
	case surveyed && d.seen.read:
		d.followJob(t, status)
	case surveyed:
		// Progress is not in the journal, so it must be put back at every step.
		if progress, reported := status.Progress(t); reported {
			t.Try = progress
		}
	}
	switch {
	case t.Agent != "" || t.Phase.Final():
	case t.Killed:
		t.Phase, t.Ended = sweep.Killed, d.now
	case t.Paused:
		t.Phase = sweep.Paused
	default:
		t.Phase = sweep.Queued
	}
}

func (d *decider) followOwn(t *sweep.Task) {
	status := watch.TryStatus{Report: d.seen.pools[t.Agent]}
	status.Update(t)
	progress, _ := status.Progress(t)
	if progress.Over || d.who.leaving {
		d.endTry(t)
	}
}

// followOtherPool leaves a task to another executor's pool for as long as that executor keeps publishing reports.
func (d *decider) followOtherPool(t *sweep.Task) {
	status := watch.TryStatus{Report: d.seen.pools[t.Agent]}
	if progress, reported := status.Progress(t); reported {
		t.Try = progress
	}
	// The other host's clock may be wrong, so its time serves only to tell a new report from the last one.
	beat := "beat"
	if status.Report != nil {
		beat += status.Report.Beat.String()
	}
	if _, heard := d.notes.since[wait{t.Agent, beat}]; !heard {
		maps.DeleteFunc(d.notes.since, func(key wait, _ time.Time) bool { return key.agent == t.Agent })
	}
	if d.waited(t, beat, sweep.Patience) {
		d.lose(t, "its process is silent")
	}
}

// followJob takes in a new report of a task on Slurm. Slurm is not asked at every step, so the job's state in status
// can be out of date. It is used only if this step has just asked; otherwise only the progress is taken.
func (d *decider) followJob(t *sweep.Task, status watch.TryStatus) {
	if d.seen.asked {
		status.Update(t)
	} else {
		status.UpdateProgress(t)
	}
	progress, _ := status.Progress(t)
	cause, revoked := d.notes.revoked[t.Agent]
	switch {
	case status.Complete(t):
		d.endTry(t)
	case revoked:
		d.awaitStop(t, status, cause)
	case d.seen.asked:
		d.judge(t, status)
	case progress.Over:
		// The agent has stopped with runs left to do. Starting a wait makes the executor ask Slurm for the cause soon.
		d.waited(t, "over", stopGrace)
	}
}

// judge applies the user's orders to a try that should go on. It revokes a try that is lost, killed or to be moved.
func (d *decider) judge(t *sweep.Task, status watch.TryStatus) {
	job := status.Job
	if job != nil {
		job = job.Refined(d.seen.survey.Cluster.Partition(t.At))
	}
	switch {
	case job != nil && job.NeverStarts():
		d.notes.barred[t.At] = fmt.Sprintf("Slurm will never start its jobs (%s)%s", job.Reason, adviceOn(job.Reason))
	case job != nil && job.Stuck():
		d.warnings = append(d.warnings, fmt.Sprintf("warning: the tasks at %s wait for %s, which may need an operator", t.At, job.Reason))
	}
	cause := d.lossOf(t, status)
	if cause == "" && !t.Killed && !t.Recalled {
		d.steer(t, status)
		return
	}
	d.revoke = append(d.revoke, t.Agent)
	d.notes.revoked[t.Agent] = cause
	d.cancel(job)
	d.notes.hurry(d.now)
	d.notes.nextRead = d.now
}

func adviceOn(reason string) string {
	switch {
	case strings.Contains(reason, "Time") || strings.Contains(reason, "Wall"):
		return "; give a shorter --time"
	case strings.Contains(reason, "Mem"):
		return "; give another --memory"
	case strings.Contains(strings.ToLower(reason), "cpu"):
		return "; give another number of --workers"
	}
	return ""
}

func (d *decider) cancel(job *slurm.Job) {
	if job != nil && !job.Ended() && job.State != "COMPLETING" {
		d.act(slurm.Cancel, job)
	}
}

// awaitStop ends a try that has been revoked, once it can store nothing more.
// The report was read after the revocation, so if there is none the agent will never run anything.
func (d *decider) awaitStop(t *sweep.Task, status watch.TryStatus, cause string) {
	job := status.Job
	if d.seen.asked {
		d.cancel(job)
	}
	patience := stopGrace
	if job != nil && !job.Ended() && !job.Pending() {
		patience = slowEnd
	}
	progress, started := status.Progress(t)
	switch {
	case started && !progress.Over && !d.waited(t, "revoked", patience):
	case t.Killed || t.Recalled:
		d.endTry(t)
	default:
		d.lose(t, cmp.Or(progress.Error, cause, "it was called off"))
	}
}

// lossOf says why a try will not finish its runs, or is empty.
func (d *decider) lossOf(t *sweep.Task, status watch.TryStatus) string {
	progress, started := status.Progress(t)
	switch job := status.Job; {
	case job != nil && job.State == "COMPLETED" && !d.waited(t, "completed", lateReport):
	case job != nil && job.Ended():
		return "Slurm ended it as " + strings.ToLower(job.State)
	case job != nil && job.LaunchFailed():
		return "Slurm could not launch it"
	case job != nil && job.Pending() && started && d.waited(t, "pending", 0):
		// It must be seen twice, since the job may have started between squeue and the reading of its report.
		return "Slurm requeued it"
	case progress.Over && (job == nil || d.waited(t, "over", stopGrace)):
		// The wait is for Slurm to name the cause.
		return "it was told to stop"
	case job == nil && d.seen.survey.Cluster.Err == nil && d.unlisted(t):
		return "Slurm no longer lists it"
	}
	return ""
}

// unlisted reports whether a job's absence is certain. Another executor may be submitting it just now.
func (d *decider) unlisted(t *sweep.Task) bool {
	return t.Job != "" || d.waited(t, "unlisted", inFlight)
}

func (d *decider) endTry(t *sweep.Task) {
	if limit, limited := d.notes.backoffs[t.At]; limited {
		d.notes.backoffs[t.At] = limit.afterEnd(d.now)
	}
	watch.EndTry(d.state, t, d.now)
}

// lose ends a try that did not finish. A try that stored some runs starts the count of losses anew.
func (d *decider) lose(t *sweep.Task, cause string) {
	stored := t.Stored
	d.endTry(t)
	if t.Phase.Final() {
		return
	}
	if t.Stored > stored {
		t.Losses = 0
	}
	t.Losses++
	t.Note, _, _ = strings.Cut(fmt.Sprintf("try %d was lost: %s", t.Tries, cause), "\n")
	then := "it will be tried again"
	if t.Losses > d.state.Settings.Retries {
		t.Phase = sweep.Failed
		t.Ended = d.now
		then = "it is given up"
	}
	d.news = append(d.news, fmt.Sprintf("task %d: %s; %s", t.ID, t.Note, then))
}

// steer holds, releases, stops, continues or renices a Slurm job, so that it matches its task's pause and priority.
func (d *decider) steer(t *sweep.Task, status watch.TryStatus) {
	job := status.Job
	progress, started := status.Progress(t)
	switch {
	case job == nil:
		return
	case t.Paused && job.Pending() && !job.Held():
		d.act(slurm.Hold, job)
	case t.Paused && job.State == "RUNNING":
		d.pause(t, job, progress, started)
	case !t.Paused && job.Held():
		d.act(slurm.Release, job)
	case !t.Paused && (job.State == "STOPPED" || job.State == "RUNNING" && progress.Held):
		d.act(slurm.Continue, job)
	}
	nice := d.nice(t)
	reordered := nice > 0 || t.Priority != 0 || d.state.Obeyed < d.state.Orders
	if job.Pending() && job.Nice != nice && reordered {
		d.act(slurm.Renice(nice), job)
	}
}

// pause takes two steps. Slurm's STOP does not reach the programs that a task has started, which have process
// groups of their own. So the task is first told to stop those, and is stopped once it reports that it has.
func (d *decider) pause(t *sweep.Task, job *slurm.Job, progress sweep.Progress, started bool) {
	switch {
	case !started && !d.waited(t, "first report", stopGrace):
	case progress.Pausable && !progress.Held:
		d.act(slurm.Quieten, job)
	default:
		d.act(slurm.Stop, job)
	}
}

// nice is how far a task's priority is below the highest in the sweep. Ordinary users can only lower a job's priority.
func (d *decider) nice(t *sweep.Task) int {
	if d.top == nil {
		d.top = new(int)
		for i := range d.state.Tasks {
			if other := &d.state.Tasks[i]; !other.Phase.Final() {
				*d.top = max(*d.top, other.Priority)
			}
		}
	}
	return *d.top - t.Priority
}
