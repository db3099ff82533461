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

// An Executor serves one sweep.
type Executor struct {
	Host
	// Watcher marks an executor in the background. It exits once another executor has attached and its own pool is idle.
	Watcher bool
	// Progress, if not nil, is given the sweep's state after each step, and the seconds left or NaN.
	Progress func(state *sweep.State, left float64)

	name    string
	journal *sweep.Journal
	work    *workload
	// planner is the experiment that plans the sweep's rounds. A watcher builds it when it is first needed.
	planner *experiment.Experiment
	local   *localSite
	notes   notes
	// These are kept from one observation to the next.
	poller     watch.Poller
	survey     watch.Survey
	arrayLimit int
	// answers has what sbatch said of the arrays just submitted, until a decision has recorded it.
	answers []answer
	said    map[string]bool
	// leaving is set once the pool is closed, and launching while it is not to be used.
	leaving, launching bool
}

// Join returns an executor for a sweep that is frozen.
func Join(host Host, folder sweep.Folder) *Executor {
	return &Executor{
		Host: host, name: sweep.NewName(), journal: folder.Journal(), work: &workload{host: host, folder: folder},
		notes: notes{left: math.NaN()}, survey: watch.Survey{Cluster: &watch.Cluster{}}, said: map[string]bool{},
	}
}

// Attach is Join for a process that has built the sweep's experiment itself. That then plans the later rounds.
func Attach(host Host, folder sweep.Folder, e *experiment.Experiment) (*Executor, error) {
	x := Join(host, folder)
	x.planner = e
	if err := e.Snapshot.Save(folder.Snapshot()); err != nil {
		return x, fmt.Errorf("copy the spec's programs: %w", err)
	}
	return x, nil
}

// Folder is the sweep's.
func (x *Executor) Folder() sweep.Folder { return x.journal.Folder }

// Run runs the sweep until it ends or ctx does. A frozen sweep then stays open, and any other is interrupted.
func (x *Executor) Run(ctx context.Context) (*sweep.State, error) {
	x.local = openLocalSite(x.Host, x.Folder(), x.name)
	_, err := x.journal.Update(func(s *sweep.State) error {
		s.Executor = x.name
		return nil
	})
	for err == nil && ctx.Err() == nil && !x.local.stopped() {
		var state *sweep.State
		state, err = x.settle(ctx)
		if err != nil || state.Outcome != "" {
			break
		}
		if x.Watcher && state.Executor != x.name && x.local.idle() {
			break
		}
		select {
		case <-ctx.Done():
		case <-x.local.changed():
		case <-time.After(tick):
		}
	}
	return x.leave(ctx, err)
}

// Launch submits what is for Slurm, and leaves the sweep ready for another executor.
func (x *Executor) Launch(ctx context.Context) (*sweep.State, error) {
	x.local = openLocalSite(x.Host, x.Folder(), x.name)
	x.launching = true
	_, err := x.journal.Update(x.freeze)
	if err == nil {
		_, err = x.settle(ctx)
	}
	// Asking Slurm about the new jobs once finds those that can never start, while there is still a user to tell.
	if err == nil {
		_, err = x.settle(ctx)
	}
	for err == nil && len(x.notes.barred) > 0 && ctx.Err() == nil {
		var state *sweep.State
		state, err = x.settle(ctx)
		if err != nil || state.Outcome != "" || state.Note == "" {
			break
		}
		time.Sleep(tick)
	}
	return x.leave(ctx, err)
}

// leave closes the pool, and records how far its tasks had come.
func (x *Executor) leave(ctx context.Context, fault error) (*sweep.State, error) {
	fault = cmp.Or(x.local.close(), fault)
	x.leaving = true
	d, err := x.record(ctx, fault)
	if err == nil && d.ended {
		x.finish(ctx, d.state)
	}
	return d.state, cmp.Or(fault, err)
}

// settle takes steps until one leaves nothing to do at once. After Ctrl-C it goes on only to record what sbatch has answered.
func (x *Executor) settle(ctx context.Context) (*sweep.State, error) {
	for {
		d, err := x.step(ctx)
		if err != nil || !d.urgent() || ctx.Err() != nil && len(x.answers) == 0 {
			return d.state, err
		}
	}
}

// step makes one decision, and carries it out.
func (x *Executor) step(ctx context.Context) (decision, error) {
	d, err := x.record(ctx, nil)
	if err != nil {
		return d, err
	}
	// What the journal now says must happen, even if the user has just pressed Ctrl-C.
	err = errors.Join(x.carryOut(context.WithoutCancel(ctx), &d), x.local.obey(ctx, x.work, d.state))
	if err != nil {
		return d, err
	}
	if x.Progress != nil {
		x.Progress(d.state, x.notes.left)
	}
	if d.ended {
		x.finish(ctx, d.state)
	}
	if d.obeys {
		_, err = x.journal.Update(func(s *sweep.State) error {
			s.Obeyed = max(s.Obeyed, d.state.Orders)
			return nil
		})
	}
	if d.planRound && err == nil {
		err = x.planRound(ctx, d.state)
	}
	return d, err
}

// record observes and decides, as often as it takes to get a decision into the journal.
func (x *Executor) record(ctx context.Context, fault error) (d decision, err error) {
	who := role{name: x.name, watcher: x.Watcher, launching: x.launching, leaving: x.leaving, fault: fault}
	_, err = x.journal.Update(func(s *sweep.State) error {
		seen := x.observe(ctx, s, time.Now())
		who.interrupted = ctx.Err() != nil
		d = decide(who, s, x.notes, seen, time.Now())
		*s = *d.state
		return nil
	})
	if err == nil {
		x.notes, x.answers = d.notes, nil
	}
	return d, err
}

func (x *Executor) sayOnce(line string) {
	if !x.said[line] {
		x.said[line] = true
		x.Say(line)
	}
}
