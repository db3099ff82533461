// Package conduct carries a sweep to its end: it places tasks on the local pool and on
// Slurm, passes on steering orders, and tries lost work again.
//
// A conductor keeps nothing that matters in memory. Any number may serve one sweep, one
// after another or at once, because each decision enters the journal before it is acted on.
package conduct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/live/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/live/watch"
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
	// Progress, if not nil, is told how far a frozen sweep has come, and the seconds left or NaN.
	Progress func(ended, failed int, left float64)

	name    string
	journal *sweep.Journal
	work    *workload
	local   *localSite
	poller  watch.Poller
	survey  watch.Survey
	// surveyed is zero when something has changed that Slurm should be asked about at once.
	surveyed, optimised, stirred time.Time
	left                         float64
	// since has when each thing that is being waited for was first seen.
	since    map[string]time.Time
	refusals map[string]refusal
	said     map[string]bool
	// leaving is set once the pool is closed, and launching while it is not to be used.
	leaving, launching bool
}

// Join returns a conductor for a sweep that is frozen.
func Join(host Host, folder sweep.Folder) *Conductor {
	return &Conductor{
		Host: host, name: sweep.NewName(), journal: folder.Journal(), work: &workload{host: host, folder: folder},
		survey: watch.Survey{Cluster: &watch.Cluster{}}, stirred: time.Now(), left: math.NaN(),
		since: map[string]time.Time{}, refusals: map[string]refusal{}, said: map[string]bool{},
	}
}

// Folder is the sweep's.
func (c *Conductor) Folder() sweep.Folder { return c.journal.Folder }

// Run conducts the sweep until it ends or ctx does. A frozen sweep then stays open, and any other is interrupted.
func (c *Conductor) Run(ctx context.Context) (*sweep.State, error) {
	c.local = openLocalSite(c.Host, c.Folder(), c.name)
	_, err := c.journal.Update(func(s *sweep.State) error { s.Conductor = c.name; return nil })
	for err == nil && ctx.Err() == nil && !c.local.stopped() {
		var state *sweep.State
		if state, err = c.step(ctx); err != nil || state.Outcome != "" || c.Watcher && state.Conductor != c.name && c.local.idle() {
			break
		}
		select {
		case <-ctx.Done():
		case <-c.local.committed():
		case <-time.After(tick):
		}
	}
	return c.leave(ctx, err)
}

// Launch submits what is for Slurm, and leaves the sweep ready for another conductor.
func (c *Conductor) Launch(ctx context.Context) (*sweep.State, error) {
	c.local, c.launching = openLocalSite(c.Host, c.Folder(), c.name), true
	_, err := c.journal.Update(c.freeze)
	if err == nil {
		_, err = c.step(ctx)
	}
	return c.leave(ctx, err)
}

// leave closes the pool and books its tasks.
func (c *Conductor) leave(ctx context.Context, fault error) (*sweep.State, error) {
	fault, c.leaving = cmp.Or(c.local.close(), fault), true
	ended := false
	state, err := c.journal.Update(func(s *sweep.State) error {
		if ended = false; s.Outcome != "" {
			return nil
		}
		for i := range s.Tasks {
			if t := &s.Tasks[i]; t.Runner == c.name {
				c.followLocal(s, t)
			}
		}
		if failFast(s); !s.Frozen {
			abandon(s, fault)
		}
		ended = conclude(s)
		return nil
	})
	if err == nil && ended {
		c.finish(ctx, state)
	}
	return state, cmp.Or(fault, err)
}

// step looks at every task, decides what is next, records that, and then does it.
func (c *Conductor) step(ctx context.Context) (*sweep.State, error) {
	var next moves
	ended := false
	state, err := c.journal.Update(func(s *sweep.State) error {
		if next, ended = (moves{}), false; s.Outcome != "" {
			return nil
		}
		fresh := c.look(ctx, s)
		for i := range s.Tasks {
			if err := c.follow(s, &s.Tasks[i], fresh, &next); err != nil {
				return err
			}
		}
		failFast(s)
		c.optimise(s, fresh)
		ended = conclude(s)
		return c.place(ctx, s, &next)
	})
	if err != nil {
		return state, err
	}
	// What the journal now says must happen, even if the user has just pressed Ctrl-C.
	if err := errors.Join(c.act(context.WithoutCancel(ctx), state, &next), c.local.obey(ctx, c.work, state)); err != nil {
		return state, err
	}
	if _, done, failed := state.Counts(); c.Progress != nil && state.Frozen {
		c.Progress(done, failed, c.left)
	}
	if ended {
		c.finish(ctx, state)
	}
	if state.Obeyed < state.Orders {
		_, err = c.journal.Update(func(s *sweep.State) error { s.Obeyed = max(s.Obeyed, state.Orders); return nil })
	}
	return state, err
}

// look asks Slurm about the tasks if that is due: every second after a submission or an order, slowing to twice a minute.
func (c *Conductor) look(ctx context.Context, s *sweep.State) (fresh bool) {
	if s.Obeyed < s.Orders {
		c.stirred, c.surveyed, c.optimised = time.Now(), time.Time{}, time.Time{}
	}
	pause := min(max(time.Since(c.stirred)/20, time.Second), 30*time.Second)
	if !s.UsesSlurm() || time.Since(c.surveyed) < pause {
		return false
	}
	if c.surveyed.IsZero() {
		pause = 0
	}
	cluster := c.poller.Cluster(ctx, pause)
	if cluster == c.survey.Cluster || ctx.Err() != nil {
		return false
	}
	if cluster.Err != nil {
		c.sayOnce("warning: Slurm cannot be asked about the tasks, which may well be running: " + cluster.Err.Error())
	}
	c.survey, c.surveyed = watch.Look(c.Folder(), s, cluster), time.Now()
	return true
}

// waited reports whether that long has passed since it was first asked about this thing.
func (c *Conductor) waited(thing string, patience time.Duration) bool {
	if _, seen := c.since[thing]; !seen {
		c.since[thing] = time.Now()
	}
	return time.Since(c.since[thing]) >= patience
}

func (c *Conductor) say(format string, args ...any) {
	c.sayOnce(c.Folder().Experiment + ": " + fmt.Sprintf(format, args...))
}

func (c *Conductor) sayOnce(line string) {
	if !c.said[line] {
		c.said[line] = true
		c.Say(line)
	}
}
