// Package executor carries a sweep to its end: it places tasks on the local pool and on
// Slurm, passes on steering orders, and tries lost work again.
//
// A sweep's runs are cut into tasks. Each try of a task has a runner, which is a conductor's own pool or a member of a
// Slurm job array, and which says how far it has come in a report. A conductor repeats four steps:
//
//  1. Read the sweep's state from its journal.
//  2. Observe: read the reports and, when that is due, ask Slurm (backend.go).
//  3. Decide. The function decide is pure, and has every rule: follow.go for tries under way, place.go for new ones,
//     admission.go for sites that refuse work, and cadence.go for when to look.
//  4. Write the new state, and only then carry the decision out. If another process wrote first, start again.
//
// So any number of conductors may serve one sweep, one after another or at once, and any may be killed at any moment.
// They keep two things true. A task has one try at a time: the next begins only after the last was revoked, and has
// either reported its end or had time to. And a task is done only when a report says that all its runs are stored.
// A runner that was cut off and comes back may still store runs a second time; the warehouse shows one attempt of each.
//
// The tests drive decide against a simulated cluster, by the scenarios in testdata and by seeded faults.
package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/executor/watch"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

const tick = 200 * time.Millisecond

// A Host is the process in which a sweep, or a task of it, is run.
type Host struct {
	Warehouse *results.Warehouse
	Studies   []simcore.Study
	// Say takes a line for the user, from any goroutine.
	Say func(line string)
	// Finished, if not nil, is told of each run that ends in this process.
	Finished func(*experiment.Experiment, experiment.Run, *results.Attempt)
}

// A Conductor serves one sweep.
type Conductor struct {
	Host
	// Watcher makes it leave when another conductor comes, once its own pool is idle.
	Watcher bool
	// Progress, if not nil, is given the sweep's state after each step, and the seconds left or NaN.
	Progress func(state *sweep.State, left float64)

	name    string
	journal *sweep.Journal
	work    *workload
	// planner is the experiment that plans the sweep's rounds. A watcher builds it when it is first needed.
	planner *experiment.Experiment
	local   *localSite
	memory  memory
	// These are kept from one observation to the next.
	poller     watch.Poller
	survey     watch.Survey
	arrayLimit int
	// answers are sbatch's, until a decision has recorded them.
	answers []answer
	said    map[string]bool
	// leaving is set once the pool is closed, and launching while it is not to be used.
	leaving, launching bool
}

// Join returns a conductor for a sweep that is frozen.
func Join(host Host, folder sweep.Folder) *Conductor {
	return &Conductor{
		Host: host, name: sweep.NewName(), journal: folder.Journal(), work: &workload{host: host, folder: folder},
		memory: memory{left: math.NaN()}, survey: watch.Survey{Cluster: &watch.Cluster{}}, said: map[string]bool{},
	}
}

// Attach is Join for a process that has built the sweep's experiment itself. That then plans the later rounds.
func Attach(host Host, folder sweep.Folder, e *experiment.Experiment) (*Conductor, error) {
	c := Join(host, folder)
	c.planner = e
	if err := e.Snapshot.Save(folder.Snapshot()); err != nil {
		return c, fmt.Errorf("copy the spec's programs: %w", err)
	}
	return c, nil
}

// Folder is the sweep's.
func (c *Conductor) Folder() sweep.Folder { return c.journal.Folder }

// Run conducts the sweep until it ends or ctx does. A frozen sweep then stays open, and any other is interrupted.
func (c *Conductor) Run(ctx context.Context) (*sweep.State, error) {
	c.local = openLocalSite(c.Host, c.Folder(), c.name)
	_, err := c.journal.Update(func(s *sweep.State) error {
		s.Conductor = c.name
		return nil
	})
	for err == nil && ctx.Err() == nil && !c.local.stopped() {
		var state *sweep.State
		state, err = c.settle(ctx)
		if err != nil || state.Outcome != "" {
			break
		}
		if c.Watcher && state.Conductor != c.name && c.local.idle() {
			break
		}
		select {
		case <-ctx.Done():
		case <-c.local.changed():
		case <-time.After(tick):
		}
	}
	return c.leave(ctx, err)
}

// Launch submits what is for Slurm, and leaves the sweep ready for another conductor.
func (c *Conductor) Launch(ctx context.Context) (*sweep.State, error) {
	c.local = openLocalSite(c.Host, c.Folder(), c.name)
	c.launching = true
	_, err := c.journal.Update(c.freeze)
	if err == nil {
		_, err = c.settle(ctx)
	}
	// One look at the new jobs finds those that can never start, while there is still a user to tell.
	if err == nil {
		_, err = c.settle(ctx)
	}
	for err == nil && len(c.memory.barred) > 0 && ctx.Err() == nil {
		var state *sweep.State
		state, err = c.settle(ctx)
		if err != nil || state.Outcome != "" || state.Note == "" {
			break
		}
		time.Sleep(tick)
	}
	return c.leave(ctx, err)
}

// leave closes the pool and books its tasks.
func (c *Conductor) leave(ctx context.Context, fault error) (*sweep.State, error) {
	fault = cmp.Or(c.local.close(), fault)
	c.leaving = true
	d, err := c.record(ctx, fault)
	if err == nil && d.ended {
		c.finish(ctx, d.state)
	}
	return d.state, cmp.Or(fault, err)
}

// settle takes steps until none is urgent. That goes on after Ctrl-C only to record what sbatch has answered.
func (c *Conductor) settle(ctx context.Context) (*sweep.State, error) {
	for {
		d, err := c.step(ctx)
		if err != nil || !d.urgent() || ctx.Err() != nil && len(c.answers) == 0 {
			return d.state, err
		}
	}
}

// step makes one decision, and carries it out.
func (c *Conductor) step(ctx context.Context) (decision, error) {
	d, err := c.record(ctx, nil)
	if err != nil {
		return d, err
	}
	// What the journal now says must happen, even if the user has just pressed Ctrl-C.
	err = errors.Join(c.carryOut(context.WithoutCancel(ctx), &d), c.local.obey(ctx, c.work, d.state))
	if err != nil {
		return d, err
	}
	if c.Progress != nil {
		c.Progress(d.state, c.memory.left)
	}
	if d.ended {
		c.finish(ctx, d.state)
	}
	if d.obeys {
		_, err = c.journal.Update(func(s *sweep.State) error {
			s.Obeyed = max(s.Obeyed, d.state.Orders)
			return nil
		})
	}
	if d.planRound && err == nil {
		err = c.planRound(ctx, d.state)
	}
	return d, err
}

// record observes and decides, as often as it takes to get a decision into the journal.
func (c *Conductor) record(ctx context.Context, fault error) (d decision, err error) {
	who := role{name: c.name, watcher: c.Watcher, launching: c.launching, leaving: c.leaving, fault: fault}
	_, err = c.journal.Update(func(s *sweep.State) error {
		seen := c.observe(ctx, s, time.Now())
		who.interrupted = ctx.Err() != nil
		d = decide(who, s, c.memory, seen, time.Now())
		*s = *d.state
		return nil
	})
	if err == nil {
		c.memory, c.answers = d.memory, nil
	}
	return d, err
}

func (c *Conductor) sayOnce(line string) {
	if !c.said[line] {
		c.said[line] = true
		c.Say(line)
	}
}
