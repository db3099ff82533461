package executor

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// An answer says whether sbatch accepted an array.
type answer struct {
	array
	slurm.Submission
	// refusal is sbatch's error, or nil. If untried is set, this array was never submitted, because an earlier one
	// for the same site was refused with that error.
	refusal error
	untried bool
}

// A backoff limits submissions to a site whose sbatch has refused some. The zero value is no limit.
//
// A limit on a user's jobs counts each member of an array, and those of other sweeps, so it cannot be looked up.
// It is found by trial: an array that is over it is halved, until one task is too many. Then each task that ends makes
// room for another, and from time to time one is tried in case the user's other jobs have ended.
type backoff struct {
	// limited says that the last refusal was for a limit on jobs. room is then how many tasks to submit next.
	limited bool
	room    int
	// Nothing is submitted to the site before until. The wait is 15 s at first, and twice as long with each refusal in a row.
	until    time.Time
	refusals int
}

func (a backoff) takes(tasks int, now time.Time) bool {
	return !now.Before(a.until) && (!a.limited || tasks <= max(1, a.room))
}

// refuses reports whether the site is refusing work for another reason than a limit on jobs, so that tasks should move elsewhere.
func (a backoff) refuses(now time.Time) bool { return now.Before(a.until) && !a.limited }

func (a backoff) afterAcceptance(tasks int) backoff {
	return backoff{limited: a.limited, room: 2 * tasks}
}

func (a backoff) afterRefusal(tasks int, limited bool, now time.Time) backoff {
	next := backoff{limited: limited, room: tasks / 2, refusals: a.refusals}
	doublings := 5
	if limited {
		doublings = 3
	}
	if !limited || tasks == 1 {
		next.until = now.Add(15 * time.Second << min(a.refusals, doublings))
		next.refusals++
	}
	return next
}

// afterEnd gives Slurm a moment to count the job as ended too.
func (a backoff) afterEnd(now time.Time) backoff {
	if !a.limited {
		return a
	}
	a.room++
	a.refusals = 0
	if soon := now.Add(2 * time.Second); a.until.After(soon) {
		a.until = soon
	}
	return a
}

// takeAnswers records the jobs of the arrays that sbatch accepted, and takes back the others.
func (d *decider) takeAnswers() {
	for _, a := range d.seen.answers {
		limit := d.notes.backoffs[a.site]
		switch {
		case a.refusal == nil:
			d.recordJobs(a)
			limit = limit.afterAcceptance(len(a.tasks))
		case a.untried:
		case slurm.OverSubmitLimit(a.refusal):
			d.tell(fmt.Sprintf("%s limits the jobs that may be queued, so the tasks are submitted as there is room", a.site))
			limit = limit.afterRefusal(len(a.tasks), true, d.now)
		default:
			d.warnings = append(d.warnings, a.refusal.Error())
			limit = limit.afterRefusal(len(a.tasks), false, d.now)
		}
		d.notes.backoffs[a.site] = limit
		if a.refusal != nil {
			d.withdraw(a)
		}
	}
}

func (d *decider) recordJobs(a answer) {
	d.state.Cluster = cmp.Or(d.state.Cluster, a.Cluster)
	for index, id := range a.tasks {
		if t := &d.state.Tasks[id-1]; t.Agent == a.agent(index) {
			t.Job = a.ID + "_" + strconv.Itoa(index)
		}
	}
	d.tell(fmt.Sprintf("%s submitted to %s as job %s", plural.Count(len(a.tasks), "task"), a.site, a.ID))
	d.notes.hurry(d.now)
}

// withdraw takes back the tries of a refused array. Its tasks wait their turn if the cause is a limit, if the site has
// accepted others, or if another site may take them. Otherwise the refusal counts as a loss, or before any task has run
// as the end: the request itself is then wrong.
func (d *decider) withdraw(a answer) {
	s := d.state
	waitTurn := slurm.OverSubmitLimit(a.refusal) || len(arraysAt(s, a.site)) > 0
	elsewhere := slices.ContainsFunc(s.Sites, func(site sweep.Site) bool { return d.notes.backoffs[site.Name].refusals == 0 })
	everRan := slices.ContainsFunc(s.Tasks, func(t sweep.Task) bool { return !t.Started.IsZero() })
	for index, id := range a.tasks {
		t := &s.Tasks[id-1]
		if t.Agent != a.agent(index) {
			continue
		}
		t.Agent = ""
		t.Recalled = false
		t.Tries--
		t.Agents = slices.Clip(t.Agents[:len(t.Agents)-1])
		t.Note = strings.ReplaceAll(a.refusal.Error(), "\n", "; ")
		if waitTurn || elsewhere {
			continue
		}
		t.Losses++
		if !everRan || t.Losses > s.Settings.Retries {
			t.Phase = sweep.Failed
			t.Ended = d.now
			s.Note = "sbatch refused the work"
		}
	}
}

// arraysAt returns the ids of the sweep's arrays at a site that still have a task.
func arraysAt(s *sweep.State, site string) (ids []string) {
	for i := range s.Tasks {
		t := &s.Tasks[i]
		id, _, _ := strings.Cut(t.Job, "_")
		if t.Agent != "" && t.At == site && id != "" && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}
