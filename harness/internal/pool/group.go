package pool

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/results"
)

// A Group is runs that are held, reordered or stopped together. All workers share in it.
type Group struct {
	pool       *Pool
	experiment *experiment.Experiment
	ctx        context.Context
	cancel     context.CancelFunc
	failed     func(experiment.Run, string)

	// The pool's lock guards the rest.
	waiting []experiment.Run
	rank    int
	held    bool
	// starting is the context of the runs that are taken now, and hold keeps those of them that wait for memory from starting.
	starting context.Context
	hold     func()
	progress Progress
	unstored []int64 // places in the buffer
}

// Progress is how far a group has come.
type Progress struct {
	Started, LastEnded time.Time
	// Ended counts the runs that finished or failed, and Stored those of them that are committed.
	Ended, Failed, Stored int
	Active                int
	// FailedProbes counts the failed runs that are probes.
	FailedProbes int
	// Busy is the wall time of the ended runs.
	Busy time.Duration
	// Held is set once a held group has no run under way or left to store.
	Held bool
	// Over is set once no more of the group will run and all that ended is stored.
	Over bool
}

// Add queues runs. Groups of lower rank go first. failed, if not nil, is told of each run that fails.
func (p *Pool) Add(e *experiment.Experiment, runs []experiment.Run, rank int, failed func(run experiment.Run, cause string)) *Group {
	g := &Group{pool: p, experiment: e, waiting: runs, rank: rank, failed: failed}
	g.ctx, g.cancel = context.WithCancel(p.running)
	g.starting, g.hold = command.WithHold(g.ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.enqueue(g)
	return g
}

// Steer changes the group's rank, and whether its runs may start. Those under way go on.
func (g *Group) Steer(rank int, held bool) {
	p := g.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if g.rank == rank && g.held == held {
		return
	}
	if held {
		g.hold()
	} else if g.held {
		g.starting, g.hold = command.WithHold(g.ctx)
	}
	g.rank, g.held = rank, held
	p.queue = slices.DeleteFunc(p.queue, func(other *Group) bool { return other == g })
	if !held {
		p.enqueue(g)
	}
}

// Stop interrupts the group's runs. Those that have finished are still stored.
func (g *Group) Stop() { g.cancel() }

// Progress is a snapshot.
func (g *Group) Progress() Progress {
	g.pool.mu.Lock()
	defer g.pool.mu.Unlock()
	g.forgetStored()
	progress := g.progress
	progress.Stored = progress.Ended - len(g.unstored)
	still := progress.Active == 0 && len(g.unstored) == 0
	progress.Over = still && (len(g.waiting) == 0 || g.ctx.Err() != nil)
	progress.Held = still && g.held
	return progress
}

func (g *Group) forgetStored() {
	stored := g.pool.buffer.stored.Load()
	g.unstored = slices.DeleteFunc(g.unstored, func(place int64) bool { return place <= stored })
}

func (p *Pool) enqueue(g *Group) {
	at, _ := slices.BinarySearchFunc(p.queue, g.rank+1, func(other *Group, rank int) int { return cmp.Compare(other.rank, rank) })
	p.queue = slices.Insert(p.queue, at, g)
	for range min(p.options.Workers-p.busy, len(g.waiting)) {
		p.busy++
		p.workers.Go(p.work)
	}
}

// take gives a worker its next run, with the run's context and group. A nil group dismisses the worker.
func (p *Pool) take() (context.Context, *Group, experiment.Run) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for ; len(p.queue) > 0; p.queue = p.queue[1:] {
		g := p.queue[0]
		if len(g.waiting) == 0 || g.ctx.Err() != nil {
			continue
		}
		run := g.waiting[0]
		g.waiting = g.waiting[1:]
		g.progress.Active++
		if g.progress.Started.IsZero() {
			g.progress.Started = time.Now()
		}
		return g.starting, g, run
	}
	// With nothing more to come, there is no reason to wait for the next regular commit.
	p.busy--
	if p.busy == 0 {
		signal(p.buffer.full)
	}
	return nil, nil, experiment.Run{}
}

// putBack returns a run that was put on hold while it waited for memory. The hold may have been lifted since.
func (g *Group) putBack(run experiment.Run) {
	p := g.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	g.progress.Active--
	g.waiting = slices.Concat([]experiment.Run{run}, g.waiting)
	if !g.held && !slices.Contains(p.queue, g) {
		p.enqueue(g)
	}
}

// end counts a run, whose attempt is nil if it was interrupted.
func (g *Group) end(run experiment.Run, attempt *results.Attempt, place int64) {
	g.pool.mu.Lock()
	defer g.pool.mu.Unlock()
	g.progress.Active--
	if attempt == nil {
		return
	}
	g.progress.Ended++
	if attempt.Error != "" {
		g.progress.Failed++
		if run.Probe {
			g.progress.FailedProbes++
		}
	}
	g.progress.Busy += attempt.Wall
	g.progress.LastEnded = attempt.FinishedAt
	g.unstored = append(g.unstored, place)
}
