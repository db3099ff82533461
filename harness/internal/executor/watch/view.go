package watch

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/simcore/estimate"
)

// A Status is a row of the monitoring service, for a task or a whole sweep. A nil field is not known, or has yet to happen.
type Status struct {
	Sweep         string      `json:"sweep"`
	Task          int         `json:"task,omitempty"`
	State         sweep.Phase `json:"state"`
	Owner         string      `json:"owner"`
	Site          string      `json:"site"`
	Priority      int         `json:"priority"`
	QueuePosition *int        `json:"queue_position"`
	Runs          int         `json:"runs"`
	Finished      int         `json:"finished"`
	Failed        int         `json:"failed"`
	Submitted     *time.Time  `json:"submitted"`
	Started       *time.Time  `json:"started"`
	Ended         *time.Time  `json:"ended"`
	Elapsed       float64     `json:"elapsed_seconds"`
	CPU           float64     `json:"cpu_seconds"`
	Read          int64       `json:"read_bytes"`
	Written       int64       `json:"written_bytes"`
	Memory        int64       `json:"memory_bytes"`
	Left          *float64    `json:"left_seconds"`
	Tries         int         `json:"tries,omitempty"`
	Job           string      `json:"job,omitempty"`
	Host          string      `json:"host,omitempty"`
	Note          string      `json:"note"`
}

// A SiteStatus is a site as one sweep uses it.
type SiteStatus struct {
	Site    string   `json:"site"`
	Tasks   int      `json:"tasks"` // that have not ended
	Price   float64  `json:"price"`
	Quota   *float64 `json:"quota_core_hours"`
	Used    float64  `json:"used_core_hours"`
	Cost    float64  `json:"cost"`
	Trouble string   `json:"trouble"`
}

// A View is a sweep at one moment. It never changes.
type View struct {
	Folder sweep.Folder
	Sweep  Status
	Tasks  []Status
	Sites  []SiteStatus

	state    *sweep.State
	survey   Survey
	informed bool
	outlook  map[int][]estimate.Offer
}

func newView(f sweep.Folder, state *sweep.State, survey Survey, positions map[int]int) *View {
	forecast := NewForecast(state, survey, time.Now())
	v := &View{Folder: f, state: state, survey: survey, informed: forecast.Informed, outlook: forecast.Outlook()}
	left, allLeft := forecast.Left()
	silent := state.Outcome == "" && f.Silence(state) >= sweep.Patience
	for i := range state.Tasks {
		row := v.taskStatus(&state.Tasks[i], positions[i+1])
		if seconds, known := left[i+1]; known {
			row.Left = &seconds
		}
		if silent && !state.Frozen && !row.State.Final() {
			row.State = sweep.Lost
			// What the process had finished and not yet committed went with it.
			row.Finished = max(0, state.Tasks[i].Committed()-row.Failed)
			row.Left = nil
			row.QueuePosition = nil
			allLeft = math.NaN()
		}
		v.Tasks = append(v.Tasks, row)
	}
	v.Sweep = v.sweepStatus(silent && !state.Frozen)
	if state.Rounds.Open {
		allLeft = leftInRounds(v.Sweep, state.Rounds, allLeft)
	}
	if !math.IsNaN(allLeft) && !v.Sweep.State.Final() {
		v.Sweep.Left = &allLeft
	}
	switch {
	case v.Sweep.State.Final():
	case silent && !state.Frozen:
		v.Sweep.Note = "its process is gone; run the spec again to go on"
	case silent && time.Since(state.Submitted) > sweep.Patience:
		v.Sweep.Note = "nothing watches it, so lost tasks are not submitted again; run the spec again to attach"
	case survey.Cluster.Err != nil:
		v.Sweep.Note = "Slurm cannot be asked: " + survey.Cluster.Err.Error()
	}
	for i := range state.Sites {
		v.Sites = append(v.Sites, v.siteStatus(&state.Sites[i]))
	}
	return v
}

// leftInRounds is the seconds that a search still needs, or NaN. The forecast knows only the present round, and nothing of the
// time between rounds, so the runs that are left are taken to go at the sweep's pace so far. [precision] has no budget to go by.
func leftInRounds(row Status, rounds sweep.Rounds, inRound float64) float64 {
	ended := row.Finished + row.Failed
	if rounds.RunsToCome == 0 || ended == 0 || row.State != sweep.Running && row.State != sweep.Queued {
		return math.NaN()
	}
	return max(inRound, row.Elapsed*float64(row.Runs-ended)/float64(ended))
}

func (v *View) taskStatus(t *sweep.Task, position int) Status {
	used, elapsed := t.Used, t.Elapsed
	if t.Agent != "" {
		used = used.Plus(t.Try.Used)
		elapsed += t.Try.Elapsed
	}
	row := Status{
		Sweep: v.Folder.Name(), Task: t.ID, State: t.Phase, Owner: v.state.Owner, Site: t.Site, Priority: t.Priority,
		Runs: t.Runs, Finished: t.Finished() - t.Failures(), Failed: t.Failures(),
		Submitted: moment(v.state.Submitted), Started: moment(t.Started), Ended: moment(t.Ended),
		Elapsed: elapsed, CPU: used.CPU, Read: used.Read, Written: used.Written, Memory: used.Memory,
		Tries: t.Tries, Job: t.Job, Host: t.Host, Note: t.Note,
	}
	if t.Agent != "" || t.Phase.Final() {
		row.Site = cmp.Or(t.At, t.Site)
	}
	if position > 0 {
		row.QueuePosition = &position
	}
	if job := v.survey.Statuses[t.Agent].Job; job != nil && t.Phase == sweep.Queued && job.Reason != "None" {
		row.Note = strings.TrimPrefix(row.Note+"; waiting for "+job.Reason, "; ")
	}
	return row
}

func moment(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	t = t.UTC().Truncate(time.Millisecond)
	return &t
}

// sweepStatus adds up the tasks. Its priority, queue position and memory are the foremost's.
func (v *View) sweepStatus(lost bool) Status {
	s := v.state
	row := Status{Sweep: v.Folder.Name(), Owner: s.Owner, Priority: -sweep.MaxPriority,
		Submitted: moment(s.Submitted), Ended: moment(s.Ended), Note: s.Note}
	var sites []string
	present := map[sweep.Phase]bool{}
	for _, t := range v.Tasks {
		row.Runs += t.Runs
		row.Finished += t.Finished
		row.Failed += t.Failed
		row.CPU += t.CPU
		row.Read += t.Read
		row.Written += t.Written
		row.Memory = max(row.Memory, t.Memory)
		row.Priority = max(row.Priority, t.Priority)
		present[t.State] = true
		if t.QueuePosition != nil && (row.QueuePosition == nil || *t.QueuePosition < *row.QueuePosition) {
			row.QueuePosition = t.QueuePosition
		}
		if t.Started != nil && (row.Started == nil || t.Started.Before(*row.Started)) {
			row.Started = t.Started
		}
		if !slices.Contains(sites, t.Site) {
			sites = append(sites, t.Site)
		}
	}
	// Between two rounds no task is under way, and yet the sweep is.
	row.Runs += s.Rounds.RunsToCome
	if s.AwaitsRound() {
		present[sweep.Lost] = lost
		present[sweep.Paused] = !lost && s.Rounds.Next.Paused
		present[sweep.Running] = !lost && !s.Rounds.Next.Paused
	}
	// Until the sweep has an outcome, its state is the first of these that a task is in.
	foremost := []sweep.Phase{
		sweep.Running, sweep.Queued, sweep.Paused, sweep.Lost, sweep.Interrupted, sweep.Killed, sweep.Failed, sweep.Done,
	}
	first := slices.IndexFunc(foremost, func(p sweep.Phase) bool { return present[p] })
	row.State = cmp.Or(s.Outcome, foremost[max(0, first)])
	row.Site = strings.Join(sites, ",")
	if row.Started != nil {
		row.Elapsed = max(0, v.lastAlive(row.State).Sub(*row.Started).Seconds())
	}
	return row
}

func (v *View) lastAlive(state sweep.Phase) time.Time {
	switch {
	case v.state.Outcome != "":
		return v.state.Ended
	case state == sweep.Lost && !v.state.Frozen:
		return time.Now().Add(-v.Folder.Silence(v.state))
	case state.Final():
		// The tasks have ended, and no executor has seen it yet.
		return slices.MaxFunc(v.state.Tasks, func(a, b sweep.Task) int { return a.Ended.Compare(b.Ended) }).Ended
	}
	return time.Now()
}

func (v *View) siteStatus(site *sweep.Site) SiteStatus {
	hours := Spent(v.state, site.Name) / 3600
	row := SiteStatus{Site: site.Name, Price: site.Price, Used: hours, Cost: hours * site.Price}
	row.Trouble = Trouble(v.state, v.survey.Cluster, site)
	if site.Quota > 0 {
		row.Quota = &site.Quota
	}
	for _, t := range v.Tasks {
		if t.Site == site.Name && !t.State.Final() {
			row.Tasks++
		}
	}
	return row
}
