package executor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
)

// laterLocalTasks is the tasks of each later round in the local pool. Rounds are short, and a search has dozens.
const laterLocalTasks = 4

// planRound adds the next round's tasks to a sweep whose runs so far are all stored, or records that there is none.
// The round depends only on the spec and the stored runs, so it does not matter which of several executors gets it in.
// If it cannot be planned, the sweep fails with that cause.
func (x *Executor) planRound(ctx context.Context, before *sweep.State) error {
	round, failure := x.nextRound(ctx, before)
	if ctx.Err() != nil {
		return nil
	}
	recorded := false
	_, err := x.journal.Update(func(s *sweep.State) error {
		recorded = len(s.Tasks) == len(before.Tasks) && s.AwaitsRound() && s.Frozen == before.Frozen
		switch {
		case !recorded:
		case failure != nil:
			s.Note, _, _ = strings.Cut("the next round could not be planned: "+failure.Error(), "\n")
		default:
			addTasks(s, round, s.Rounds.Next, meanWeight(s))
			s.Rounds.Open = len(round.Runs) > 0
			s.Rounds.RunsToCome = x.planner.RunsToCome()
		}
		return nil
	})
	// Planning has changed the planner's plan, so the round in memory is either this one or none.
	x.work.experiment = nil
	if recorded && failure == nil {
		x.work.experiment, x.work.round = x.planner, round
	}
	return err
}

// nextRound extends the plan, stores it, and cuts its new runs into tasks. A failed run is not tried again in the same sweep.
func (x *Executor) nextRound(ctx context.Context, s *sweep.State) (round sweep.Round, err error) {
	if x.planner == nil {
		x.planner, err = x.rebuild(ctx, s)
		if err != nil {
			return round, err
		}
	}
	e := x.planner
	if _, err := e.CatchUp(ctx, x.Warehouse); err != nil {
		return round, err
	}
	if _, err := x.Warehouse.SavePlan(e.Plan); err != nil {
		return round, fmt.Errorf("store the plan: %w", err)
	}
	backlog, err := e.Pending(x.Warehouse, experiment.RedoNone)
	if err != nil || len(backlog.Runs) == 0 {
		return round, err
	}
	tasks := laterLocalTasks
	if s.Rounds.Next.Site != sweep.Local {
		seconds := slices.Repeat([]float64{pace(s)}, len(e.Plan.Scenarios))
		tasks = taskCount(s.Settings, asOne(s, partitions(ctx, s.Cluster)), backlog.Runs, seconds)
	}
	round = sweep.Round{Name: sweep.NewName(), Plan: e.Plan, Runs: divide(s, backlog.Runs, meanWeight(s), tasks)}
	if s.Frozen {
		err = x.Folder().SaveRound(x.Warehouse, round)
	}
	return round, err
}

// rebuild makes a frozen sweep's experiment again. It is for a watcher, whose working folder it changes to that of the sweep.
func (x *Executor) rebuild(ctx context.Context, s *sweep.State) (*experiment.Experiment, error) {
	origin, err := x.Folder().Origin()
	if err != nil {
		return nil, err
	}
	if err := os.Chdir(s.Dir); err != nil {
		return nil, err
	}
	origin.Overrides.SnapshotDir = x.Folder().Snapshot()
	e, err := experiment.Rebuild(ctx, origin, x.Studies)
	if err == nil && e.Fingerprint != s.Rounds.Fingerprint {
		return nil, errors.New("an input file has changed since the sweep began")
	}
	return e, err
}

// meanWeight gives every run the mean weight of the sweep's runs so far.
func meanWeight(s *sweep.State) func(experiment.Run) float64 {
	weight, runs := 0.0, 0
	for i := range s.Tasks {
		weight += s.Tasks[i].Weight
		runs += s.Tasks[i].Runs
	}
	return func(experiment.Run) float64 { return weight / float64(runs) }
}
