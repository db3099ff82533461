package executor

import (
	"maps"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/executor/watch"
)

// A role is who decides, and how much it may do.
type role struct {
	// name is the conductor's, and that of its pool as a runner.
	name string
	// watcher keeps it from taking local tasks once another conductor has come.
	watcher bool
	// launching keeps it from taking any, and leaving says that its pool has closed, for the fault if there was one.
	launching, leaving bool
	fault              error
	// interrupted keeps it from submitting more.
	interrupted bool
}

// An observation is what a conductor has found outside the journal, after it read the journal.
type observation struct {
	// survey has Slurm's last answer, and the reports of the tasks on Slurm as they were read after it.
	survey watch.Survey
	// asked says that Slurm's answer is new, and read that the reports are. A new answer comes with new reports.
	asked, read bool
	// pools has the reports of the local pools, by runner.
	pools map[string]*sweep.Report
	// answers are sbatch's, to the arrays of the last decision.
	answers []answer
	// arrayLimit is the most tasks in one array.
	arrayLimit int
}

// A memory is what a conductor carries from one decision to the next. To lose it costs some waiting, and no run.
type memory struct {
	cadence
	// since has when each thing that is being waited for was first seen.
	since map[wait]time.Time
	// calledOff has the cause for each runner that this conductor has revoked, which is empty if it was not lost.
	calledOff map[string]string
	// admissions has an entry for each site that has refused work.
	admissions map[string]admission
	// barred says why no task can start at a site.
	barred map[string]string
	// arrays counts those that it has named.
	arrays    int
	optimised time.Time
	// left is the seconds until the sweep ends, or NaN.
	left float64
}

// A wait is something about a runner that is given time to pass by itself.
type wait struct{ runner, what string }

func (m memory) clone() memory {
	m.since, m.calledOff = cloned(m.since), cloned(m.calledOff)
	m.admissions, m.barred = cloned(m.admissions), cloned(m.barred)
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
	state  *sweep.State
	memory memory

	revoke  []string // runners
	actions map[slurm.Action][]string
	submit  []array
	// freeze asks for the sweep to be frozen, since a task is to go to Slurm.
	freeze bool
	// planRound asks for the next round of a search or of [precision].
	planRound bool
	// news are lines about the sweep, and warnings lines that stand alone.
	news, warnings []string
	// obeys says that this decision passes on the orders that were waiting.
	obeys bool
	// ended says that this decision ends the sweep.
	ended bool
}

// urgent reports whether the next decision should follow at once.
func (d *decision) urgent() bool { return d.freeze || d.planRound || len(d.submit) > 0 }

// decide is all of a conductor's rules. It reads no clock or file, and changes none of its arguments.
func decide(who role, state *sweep.State, remembered memory, seen observation, now time.Time) decision {
	d := &decider{who: who, seen: seen, now: now, decision: decision{state: state.Clone(), memory: remembered.clone()}}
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
	d.memory.noteLook(d.state, d.seen, d.now)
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
	// What an order means for a job is known only from a new answer.
	d.obeys = d.state.Obeyed < d.state.Orders && (d.seen.asked || !concernsSlurm(d.state))
}

// leave books the tasks of the conductor's own pool.
func (d *decider) leave() {
	for i := range d.state.Tasks {
		if t := &d.state.Tasks[i]; t.Runner == d.who.name {
			d.followOwn(t)
		}
	}
	failFast(d.state)
	if !d.state.Frozen {
		abandon(d.state, d.who.fault, d.now)
	}
	d.ended = conclude(d.state, d.now)
}

// waited reports whether that long has passed since a thing was first seen. It starts the wait if this is the first.
func (d *decider) waited(t *sweep.Task, what string, patience time.Duration) bool {
	key := wait{t.Runner, what}
	first, seen := d.memory.since[key]
	if !seen {
		d.memory.since[key] = d.now
		if t.At != sweep.Local {
			d.memory.hurry(d.now)
		}
		return false
	}
	return d.now.Sub(first) >= patience
}

// askAboutUnwanted has Slurm asked at once if this decision has killed or recalled a try, which needs its job cancelled.
func (d *decider) askAboutUnwanted() {
	for i := range d.state.Tasks {
		t := &d.state.Tasks[i]
		_, calledOff := d.memory.calledOff[t.Runner]
		if t.Runner != "" && t.At != sweep.Local && (t.Killed || t.Recalled) && !calledOff {
			d.memory.nextAsk = d.now
		}
	}
}

func (d *decider) forgetEndedTries() {
	current := map[string]bool{}
	for i := range d.state.Tasks {
		current[d.state.Tasks[i].Runner] = true
	}
	maps.DeleteFunc(d.memory.since, func(key wait, _ time.Time) bool { return !current[key.runner] })
	maps.DeleteFunc(d.memory.calledOff, func(runner, _ string) bool { return !current[runner] })
}

func (d *decider) act(action slurm.Action, job *slurm.Job) {
	if d.actions == nil {
		d.actions = map[slurm.Action][]string{}
	}
	d.actions[action] = append(d.actions[action], job.ID)
	// An action that has changed nothing is tried again only at the usual pace.
	if d.memory.changed {
		d.memory.hurry(d.now)
	}
}

func (d *decider) tell(line string) {
	if !slices.Contains(d.news, line) {
		d.news = append(d.news, line)
	}
}
