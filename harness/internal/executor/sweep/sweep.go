// Package sweep keeps the state of sweeps in the warehouse, where any process on any
// host can read and steer it. Each has the folder sweeps/EXPERIMENT/NUMBER.
//
// A sweep's folder has three kinds of thing. The journal is the State: what is wanted of each task and what has become
// of it. Anyone may append to it, but only in full knowledge of every entry before (journal.go). Reports are how far each
// agent has come; only that agent writes its own, and nothing is lost if one is (reports.go). The frozen program,
// plan and lists of runs let another process carry on, and exist only once the sweep may outlive its first (frozen.go).
//
// Like the rest of the warehouse it relies only on an atomic rename. Clocks decide
// how long to wait for a silent process, and never what is stored.
package sweep

import (
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/usage"
	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// Local is the site that is the pool of the process running the sweep. Any other site is a Slurm partition.
const Local = "local"

var siteName = lazy.Regexp(`^\w[\w.+-]{0,63}$`)

// IsSiteName reports whether a site could have this name.
func IsSiteName(name string) bool { return siteName().MatchString(name) }

// A Phase is the state of a task or a sweep.
type Phase string

// The phases. Lost is never stored: it is how a monitor sees work whose process has died.
const (
	Queued      Phase = "queued"
	Running     Phase = "running"
	Paused      Phase = "paused"
	Done        Phase = "done"
	Failed      Phase = "failed"
	Killed      Phase = "killed"
	Interrupted Phase = "interrupted"
	Lost        Phase = "lost"
)

// Phases lists them all.
func Phases() []Phase {
	return []Phase{Queued, Running, Paused, Done, Failed, Killed, Interrupted, Lost}
}

// Final reports whether nothing follows the phase.
func (p Phase) Final() bool { return p == Done || p == Failed || p == Killed || p == Interrupted }

// A State is a sweep at one moment.
type State struct {
	Header
	Tasks []Task // Tasks[i].ID is i+1
}

// A Header is all of a sweep but its tasks.
type Header struct {
	Owner    string   `json:"owner"`
	Dir      string   `json:"dir"` // the working directory
	Settings Settings `json:"settings"`
	Sites    []Site   `json:"sites"`
	// Informed says that the tasks' weights are seconds, predicted from earlier runs. Otherwise they are counts of runs.
	Informed bool `json:"informed,omitempty"`
	// Frozen is set once the folder holds all that another process needs to carry on.
	Frozen bool `json:"frozen,omitempty"`
	// Payload is the bytes that a node must fetch, and Bandwidth the file system's bytes a second.
	Payload   int64   `json:"payload,omitempty"`
	Bandwidth float64 `json:"bandwidth,omitempty"`
	// Cluster is the one that sbatch named, as it does under SBATCH_CLUSTERS. Empty is this host's own.
	Cluster string `json:"cluster,omitempty"`
	// Executor names the executor that attached to the sweep last.
	Executor string `json:"conductor,omitempty"`
	// Orders counts steering orders, and Obeyed those that an executor has passed on to the sites.
	Orders int `json:"orders,omitempty"`
	Obeyed int `json:"obeyed,omitempty"`

	// Probes counts the sweep's first runs that are spread over its scenarios. If they all fail, it stops.
	Probes int `json:"probes,omitempty"`
	// Rounds is empty unless the sweep is of a search or of [precision], which plan more runs when the tasks so far have ended.
	Rounds Rounds `json:"rounds,omitzero"`

	Submitted time.Time `json:"submitted"`
	Ended     time.Time `json:"ended,omitzero"`
	// Outcome is empty until the sweep ends.
	Outcome Phase  `json:"outcome,omitempty"`
	Note    string `json:"note,omitempty"`
}

// Rounds is the state of a sweep whose plan grows.
type Rounds struct {
	// Fingerprint is the experiment's. A later command attaches to the sweep only if its own is the same.
	Fingerprint string `json:"fingerprint"`
	// Open says that more rounds may follow, and RunsToCome is the most runs that they will add, if that is known.
	Open       bool `json:"open,omitempty"`
	RunsToCome int  `json:"runs_to_come,omitempty"`
	// Next is the pattern of later rounds' tasks. An order to the whole sweep changes it as it does any task, and so holds for them.
	Next Task `json:"next"`
}

// Settings are the user's choices for a sweep. Zero leaves a choice to Slurm or to the default.
type Settings struct {
	// Workers is the runs at a time in the local pool, and TaskWorkers in a Slurm task.
	Workers     int                `json:"workers"`
	TaskWorkers int                `json:"task_workers"`
	FailFast    bool               `json:"fail_fast,omitempty"`
	Retries     int                `json:"retries"`
	RunsPerTask int                `json:"runs_per_task,omitempty"`
	Account     string             `json:"account,omitempty"`
	TimeLimit   time.Duration      `json:"time_limit,omitempty"`
	Memory      int64              `json:"memory,omitempty"`
	Throttle    int                `json:"throttle,omitempty"`
	Objective   estimate.Objective `json:"objective,omitempty"`
	Hook        string             `json:"hook,omitempty"`
	// FillCores has a task use all the cores that Slurm grants it, since the user named no number of workers.
	FillCores bool `json:"fill_cores,omitempty"`
	// Embedded says that the program is not one that can be started again for a task or a watcher.
	Embedded bool `json:"embedded,omitempty"`
}

// WorkersOn is the runs at a time in a Slurm task that has that many cores.
func (s Settings) WorkersOn(cores int) int {
	if s.FillCores {
		return max(cores, s.TaskWorkers)
	}
	return s.TaskWorkers
}

// A Site is a place where the sweep may run.
type Site struct {
	Name string `json:"name"`
	// Default marks the partition that the user left Slurm to choose.
	Default bool    `json:"default,omitempty"`
	Price   float64 `json:"price,omitempty"` // of a core-hour
	Quota   float64 `json:"quota,omitempty"` // core-hours; 0 is no limit
	// Spent is the core-seconds of the tries that have ended here.
	Spent float64 `json:"spent,omitempty"`
}

// A Task is some of a sweep's runs, which are placed and steered together.
type Task struct {
	ID     int     `json:"id"`
	Runs   int     `json:"runs"`
	Weight float64 `json:"weight"`
	// Round names the round whose plan the runs are of. It is empty for the first.
	Round string `json:"round,omitempty"`

	// What is wanted.
	Site     string `json:"site"`
	Priority int    `json:"priority,omitempty"`
	Paused   bool   `json:"paused,omitempty"`
	Killed   bool   `json:"killed,omitempty"`
	// Recalled asks the present try to stop, so that the next may start at Site.
	Recalled bool `json:"recalled,omitempty"`
	// Pinned says that a user has moved the task, so the optimiser must leave it there.
	// Left has the sites that the optimiser has moved it away from, and will not send it back to.
	Pinned bool     `json:"pinned,omitempty"`
	Left   []string `json:"left,omitempty"`

	// What has happened.
	Phase Phase `json:"phase"`
	Tries int   `json:"tries,omitempty"`
	// Losses counts the tries in a row that were lost with no run stored.
	Losses int `json:"losses,omitempty"`
	// Agent names the process of the present try, which is at the site At. It is empty between tries.
	Agent string `json:"runner,omitempty"`
	At    string `json:"at,omitempty"`
	Job   string `json:"job,omitempty"`
	Host  string `json:"host,omitempty"`
	Note  string `json:"note,omitempty"`
	// Agents has the agent of every try, which also names its report and its output.
	Agents []string `json:"runners,omitempty"`

	Submitted time.Time `json:"submitted,omitzero"`
	Started   time.Time `json:"started,omitzero"`
	Ended     time.Time `json:"ended,omitzero"`
	// Stored, Elapsed and Used are from the tries that have ended, and Try is the latest try's last report.
	Stored  int          `json:"stored,omitempty"`
	Elapsed float64      `json:"elapsed,omitempty"`
	Used    usage.Sample `json:"used,omitzero"`
	Try     Progress     `json:"try,omitzero"`
}

// Finished counts the task's runs that have ended, failed ones too.
func (t *Task) Finished() int {
	if t.Agent == "" || t.Try.Started.IsZero() {
		return t.Stored
	}
	return t.Try.Skipped + t.Try.Ran
}

// Committed counts those of the task's ended runs that are in the warehouse.
func (t *Task) Committed() int { return max(t.Stored, t.Try.Skipped+t.Try.Stored) }

// Failures counts the task's runs that have failed.
func (t *Task) Failures() int { return min(t.Try.Failed, t.Finished()) }

// MoveTo sends the task to another site.
func (t *Task) MoveTo(site string) {
	if site != t.Site && !t.Phase.Final() {
		t.Site = site
		t.Recalled = t.Agent != ""
	}
}

// Site returns the site of that name, or nil.
func (h *Header) Site(name string) *Site {
	if i := slices.IndexFunc(h.Sites, func(site Site) bool { return site.Name == name }); i >= 0 {
		return &h.Sites[i]
	}
	return nil
}

// UsesSlurm reports whether any site is a partition.
func (h *Header) UsesSlurm() bool {
	return slices.ContainsFunc(h.Sites, func(site Site) bool { return site.Name != Local })
}

// CoreSeconds is what the latest try is charged: the cores that Slurm allots, or those that the pool keeps busy.
func (h *Header) CoreSeconds(t *Task) float64 {
	if t.At == Local {
		return t.Try.Busy
	}
	return t.Try.Elapsed * float64(max(t.Try.Cores, h.Settings.TaskWorkers))
}

// Counts returns how many runs the sweep has, how many have ended, and how many of those failed.
func (s *State) Counts() (runs, ended, failed int) {
	for i := range s.Tasks {
		t := &s.Tasks[i]
		runs += t.Runs
		ended += t.Finished()
		failed += t.Failures()
	}
	return runs, ended, failed
}

// AwaitsRound reports whether the sweep's next round is due: every run so far is stored, and nothing has stopped the sweep.
func (s *State) AwaitsRound() bool {
	unfinished := func(t Task) bool { return !t.Phase.Final() || t.Stored < t.Runs }
	stopped := s.Note != "" || s.Rounds.Next.Killed || s.Rounds.Next.Phase.Final()
	return s.Rounds.Open && !stopped && !slices.ContainsFunc(s.Tasks, unfinished)
}

// Clone returns a copy that may be changed.
func (s *State) Clone() *State {
	clone := &State{Header: s.Header, Tasks: slices.Clone(s.Tasks)}
	clone.Sites = slices.Clone(s.Sites)
	for i := range clone.Tasks {
		t := &clone.Tasks[i]
		t.Agents, t.Left = slices.Clip(t.Agents), slices.Clip(t.Left)
	}
	return clone
}
