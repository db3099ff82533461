package executor

import (
	"maps"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/executor/watch"
)

// A role says which executor makes a decision, and what it may do in it.
type role struct {
	// name is the executor's name, which is also the name of its pool as an agent.
	name string
	// watcher marks a background executor. It takes no more local tasks once another executor has attached.
	watcher bool
	// launching marks an executor that is about to detach. It submits to Slurm, but takes no local task.
	launching bool
	// leaving says that the executor's pool has closed. fault is the error that closed it, or nil.
	leaving bool
	fault   error
	// interrupted says that the user has pressed Ctrl-C, so nothing more is submitted.
	interrupted bool
}

// An observation is what an executor has learnt from Slurm and from reports. It is always newer than the state that goes with it.
type observation struct {
	// survey has Slurm's last answer, and the reports of the tasks on Slurm as they were read after it.
	survey watch.Survey
	// asked says that Slurm's answer is new, and read that the reports are. A new answer comes with new reports.
	asked, read bool
	// pools has the reports of the local pools, by agent.
	pools map[string]*sweep.Report
	// answers says whether sbatch accepted each array of the previous decision.
	answers []answer
	// arrayLimit is the most tasks in one array.
	arrayLimit int
}

// notes are what an executor remembers from one decision to the next. They are not in the journal:
// an executor that starts without them waits longer for some things, but loses no run.
type notes struct {
	cadence
	// since has the time at which each wait began.
	since map[wait]time.Time
	// revoked has the agents that this executor has told to stop. The value is why the try was lost, or empty if it was killed or moved.
	revoked map[string]string
	// backoffs has an entry for each site whose sbatch has refused an array.
	backoffs map[string]backoff
	// barred has, for each site at which no task can ever start, the reason.
	barred map[string]string
	// arrays counts the job arrays that this executor has submitted, so that each gets a new name.
	arrays int
	// optimised is when the optimiser last ran.
	optimised time.Time
	// left is the forecast of the seconds until the sweep ends, or NaN.
	left float64
}

// A wait is a condition of one agent, such as a missing report, that may clear by itself if it is given time.
type wait struct{ agent, what string }

func (m notes) clone() notes {
	m.since, m.revoked = cloned(m.since), cloned(m.revoked)
	m.backoffs, m.barred = cloned(m.backoffs), cloned(m.barred)
	return m
}

// cloned is maps.Clone, but never nil.
func cloned[K comparable, V any](from map[K]V) map[K]V {
	to := make(map[K]V, len(from))
	maps.Copy(to, from)
	return to
}

// A decision is the next state and what must then be done, in the order of these fields.
// None of it may be done unless the state has entered the journal.
type decision struct {
	state *sweep.State
	notes notes

	revoke  []string // agents
	actions map[slurm.Action][]string
	submit  []array
	// freeze asks for the sweep to be frozen, since a task is to go to Slurm.
	freeze bool
	// planRound asks for the next round of a search or of [precision].
	planRound bool
	// news are lines about the sweep, and warnings lines that stand alone.
	news, warnings []string
	// obeys says that this decision passes the waiting steering orders on to the sites.
	obeys bool
	// ended says that this decision ends the sweep.
	ended bool
}

// urgent reports whether the next decision should follow at once.
func (d *decision) urgent() bool { return d.freeze || d.planRound || len(d.submit) > 0 }

// decide is all of an executor's rules. It reads no clock or file, and changes none of its arguments.
func decide(who role, state *sweep.State, remembered notes, seen observation, now time.Time) decision {
	d := &decider{who: who, seen: seen, now: now, decision: decision{state: state.Clone(), notes: remembered.clone()}}
	switch {
	case state.Outcome != "":
	case who.leaving:
		d.leave()
	default:
		d.step()
	}
	return d.decision
}

// A decider is one decision in the making.
type decider struct {
	who  role
	seen observation
	now  time.Time
	decision
	// top is the sweep's highest priority, or nil until that is needed.
	top *int
}

func (d *decider) step() {
	d.notes.scheduleNext(d.state, d.seen, d.now)
	d.takeAnswers()
	for i := range d.state.Tasks {
		d.follow(&d.state.Tasks[i])
	}
	if d.seen.asked {
		d.forgetEndedTries()
	}
	failFast(d.state)
	stopIfHopeless(d.state)
	d.optimise()
	d.askAboutUnwanted()
	d.ended = conclude(d.state, d.now)
	d.planRound = d.state.AwaitsRound() && !d.who.launching && !d.who.interrupted
	d.place()
	// An order can be turned into Slurm commands only when the jobs' states have just been fetched.
	d.obeys = d.state.Obeyed < d.state.Orders && (d.seen.asked || !concernsSlurm(d.state))
}

// leave records how far the tasks in the executor's own pool had come when it closed.
func (d *decider) leave() {
	for i := range d.state.Tasks {
		if t := &d.state.Tasks[i]; t.Agent == d.who.name {
			d.followOwn(t)
		}
	}
	failFast(d.state)
	if !d.state.Frozen {
		abandon(d.state, d.who.fault, d.now)
	}
	d.ended = conclude(d.state, d.now)
}

// waited reports whether a condition of a task has lasted for patience. The first call about a condition starts its clock.
func (d *decider) waited(t *sweep.Task, what string, patience time.Duration) bool {
	key := wait{t.Agent, what}
	first, seen := d.notes.since[key]
	if !seen {
		d.notes.since[key] = d.now
		if t.At != sweep.Local {
			d.notes.hurry(d.now)
		}
		return false
	}
	return d.now.Sub(first) >= patience
}

// askAboutUnwanted has Slurm asked at once if this decision has killed or recalled a try, which needs its job cancelled.
func (d *decider) askAboutUnwanted() {
	for i := range d.state.Tasks {
		t := &d.state.Tasks[i]
		_, revoked := d.notes.revoked[t.Agent]
		if t.Agent != "" && t.At != sweep.Local && (t.Killed || t.Recalled) && !revoked {
			d.notes.nextAsk = d.now
		}
	}
}

func (d *decider) forgetEndedTries() {
	current := map[string]bool{}
	for i := range d.state.Tasks {
		current[d.state.Tasks[i].Agent] = true
	}
	maps.DeleteFunc(d.notes.since, func(key wait, _ time.Time) bool { return !current[key.agent] })
	maps.DeleteFunc(d.notes.revoked, func(agent, _ string) bool { return !current[agent] })
}

func (d *decider) act(action slurm.Action, job *slurm.Job) {
	if d.actions == nil {
		d.actions = map[slurm.Action][]string{}
	}
	d.actions[action] = append(d.actions[action], job.ID)
	// Check the effect soon, unless Slurm's list of jobs was unchanged: an action that keeps failing must not flood it.
	if d.notes.changed {
		d.notes.hurry(d.now)
	}
}

func (d *decider) tell(line string) {
	if !slices.Contains(d.news, line) {
		d.news = append(d.news, line)
	}
}
