package executor

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/executor/watch"
)

// A world is a sweep's journal, a model of a cluster, and executors that use the real decide.
type world struct {
	*cluster
	start time.Time
	// state is the journal, and entries its length.
	state     *sweep.State
	entries   int
	executors []*actor
	joined    int
	// transcript has what the executors said and did.
	transcript []string
	// timeOut, if not nil, says whether an sbatch that succeeds is to be reported as having failed.
	timeOut func() bool
}

// An actor follows Executor.step, in three moves between which others may act, or it may be killed.
type actor struct {
	who     role
	notes   notes
	survey  watch.Survey
	answers []answer
	said    map[string]bool

	// next is the decision in hand, made when the journal had that many entries.
	next     *decision
	entries  int
	recorded bool
}

func newWorld(tasks, runs, retries int, sites ...string) *world {
	start := time.Unix(1e9, 0)
	state := &sweep.State{Header: sweep.Header{
		Settings: sweep.Settings{Workers: 1, TaskWorkers: 1, FillCores: true, Retries: retries}, Submitted: start,
	}}
	for _, name := range sites {
		state.Sites = append(state.Sites, sweep.Site{Name: name})
	}
	for i := range tasks {
		state.Tasks = append(state.Tasks, sweep.Task{ID: i + 1, Runs: runs, Weight: float64(runs), Site: sites[0], Phase: sweep.Queued})
	}
	w := &world{cluster: newCluster(state.Tasks, start), start: start, state: state}
	w.join()
	return w
}

func (w *world) join() {
	w.joined++
	w.executors = append(w.executors, &actor{
		who: role{name: fmt.Sprintf("c%dx", w.joined)}, survey: watch.Survey{Cluster: &watch.Cluster{}}, said: map[string]bool{},
	})
}

func (w *world) log(format string, args ...any) {
	w.transcript = append(w.transcript, fmt.Sprintf("%5s  ", w.now.Sub(w.start))+fmt.Sprintf(format, args...))
}

// write follows Journal.Write, which leaves out a task whose only news is progress.
func (w *world) write(next *sweep.State) {
	merged := w.state.Clone()
	merged.Header = next.Clone().Header
	for i, t := range next.Tasks {
		t.Try = w.state.Tasks[i].Try
		if !reflect.DeepEqual(t, w.state.Tasks[i]) {
			merged.Tasks[i] = next.Tasks[i]
		}
	}
	if !reflect.DeepEqual(merged, w.state) {
		w.state = merged
		w.entries++
	}
}

func (w *world) update(change func(*sweep.State)) {
	next := w.state.Clone()
	change(next)
	w.write(next)
}

// move makes an actor's next move, and reports whether it has more to do in this second.
func (w *world) move(a *actor) (more bool) {
	switch {
	case a.next == nil:
		d := decide(a.who, w.state, a.notes, w.observe(a), w.now)
		a.next, a.entries, a.recorded = &d, w.entries, false
	case !a.recorded && a.entries != w.entries:
		a.next = nil
	case !a.recorded:
		w.write(a.next.state)
		a.notes, a.answers, a.recorded = a.next.notes, nil, true
	default:
		d := a.next
		a.next = nil
		w.carryOut(a, d)
		return d.urgent()
	}
	return true
}

func (w *world) observe(a *actor) observation {
	seen := observation{answers: a.answers, arrayLimit: 100, pools: map[string]*sweep.Report{a.who.name: w.runPool(a)}}
	if len(a.answers) == 0 {
		seen.asked, seen.read = a.notes.due(w.state, w.now)
	}
	listing := a.survey.Cluster
	if seen.asked {
		listing = w.squeue(questionFor(w.state))
	}
	if seen.read {
		a.survey = watch.NewSurvey(w.state, listing, jobPrefix, func(agent string) *sweep.Report { return w.reports[agent] })
	}
	seen.survey = a.survey
	return seen
}

// runPool is a local pool whose runs take no time.
func (w *world) runPool(a *actor) *sweep.Report {
	report := &sweep.Report{Tasks: map[int]sweep.Progress{}}
	for _, t := range w.state.Tasks {
		if t.Agent != a.who.name {
			continue
		}
		for run, commits := range w.stored[t.ID-1] {
			w.stored[t.ID-1][run] = max(1, commits)
		}
		report.Tasks[t.ID] = sweep.Progress{Number: t.Tries, Started: w.now, Ran: t.Runs, Stored: t.Runs, Over: true}
	}
	return report
}

func (w *world) carryOut(a *actor, d *decision) {
	for _, line := range slices.Concat(d.warnings, d.news) {
		if !a.said[line] {
			a.said[line] = true
			w.log("%s", line)
		}
	}
	for _, agent := range d.revoke {
		w.revoked[agent] = true
	}
	byName := func(x, y slurm.Action) int { return strings.Compare(x.String(), y.String()) }
	for _, action := range slices.SortedFunc(maps.Keys(d.actions), byName) {
		w.log("$ %s %s", action, strings.Join(d.actions[action], " "))
		w.apply(action, d.actions[action])
	}
	refused := map[string]error{}
	for _, array := range d.submit {
		answered := answer{array: array, refusal: refused[array.site], untried: refused[array.site] != nil}
		if !answered.untried {
			answered.Submission, answered.refusal = w.sbatch(d.state, array)
		}
		if answered.refusal == nil && w.timeOut != nil && w.timeOut() {
			answered.refusal = errors.New("sbatch gave no answer in 2m0s")
		}
		refused[array.site], w.dropped[array.name] = answered.refusal, answered.refusal != nil
		a.answers = append(a.answers, answered)
	}
	if d.freeze || d.obeys {
		w.update(func(s *sweep.State) {
			s.Frozen = s.Frozen || d.freeze
			if d.obeys {
				s.Obeyed = max(s.Obeyed, d.state.Orders)
			}
		})
	}
	if d.ended {
		w.log("the sweep is %s", strings.TrimSuffix(string(d.state.Outcome)+": "+d.state.Note, ": "))
	}
}

// second lets each executor finish its step, and then the cluster work.
func (w *world) second() {
	for _, a := range w.executors {
		for more := true; more; {
			more = w.move(a)
		}
	}
	w.tick()
}

// misstored describes the first run that is not stored once, or is empty. An agent that was cut off may store one again.
func (w *world) misstored() string {
	for i, runs := range w.stored {
		for run, commits := range runs {
			if commits == 0 || commits > 1 && !w.excused[i+1] {
				return fmt.Sprintf("run %d of task %d is stored %d times", run+1, i+1, commits)
			}
		}
	}
	return ""
}
