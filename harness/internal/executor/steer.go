package executor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/executor/watch"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/results/invalid"
)

// steerPatience is how long Steer waits for an order to take effect.
const steerPatience = 20 * time.Second

// Steered is the outcome of an order.
type Steered struct {
	Sweep string `json:"sweep"`
	// Tasks counts those that the order concerns, and Pending those on which it has yet to take effect.
	Tasks   int `json:"tasks"`
	Pending int `json:"pending"`
}

// Steer records an order, and waits a while for it to take effect. It stands even if it has not by then.
func Steer(ctx context.Context, folder sweep.Folder, order sweep.Order) (Steered, error) {
	journal := folder.Journal()
	if order.Verb == sweep.Move {
		if err := checkSite(ctx, journal, order.To); err != nil {
			return Steered{}, err
		}
	}
	var concerned []int
	state, err := journal.Update(func(s *sweep.State) (err error) {
		gone := folder.Orphaned(s)
		switch {
		case s.Outcome != "":
			return invalid.Errorf("%s has ended: it is %s", folder.Name(), s.Outcome)
		case gone && order.Verb != sweep.Kill:
			return invalid.Errorf("the process of %s is gone; run its spec again to go on", folder.Name())
		}
		concerned, err = order.Apply(s)
		if err == nil && gone {
			bookLastReports(folder, s)
			abandon(s, nil, time.Now())
			conclude(s, time.Now())
		}
		return err
	})
	if err != nil {
		return Steered{}, err
	}
	steered := Steered{Sweep: folder.Name(), Tasks: len(concerned), Pending: len(concerned)}
	number := state.Orders
	start := time.Now()
	revived := false
	for ; time.Since(start) < steerPatience && ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		state, err = journal.Read()
		if err != nil {
			return steered, err
		}
		if state.Obeyed >= number || state.Outcome != "" {
			steered.Pending = order.Pending(state, concerned)
		}
		if steered.Pending == 0 {
			break
		}
		// An executor that was killed a moment ago is not yet silent, but it does not answer either.
		absent := state.Obeyed < number && time.Since(start) > steerPatience/4 || folder.Silence(state) >= sweep.Patience
		if absent && !revived && state.Frozen && folder.Mine() {
			revived = true
			if err := StartWatcher(folder); err != nil && folder.Open() {
				return steered, fmt.Errorf("the order is recorded, but no process could be started to carry it out: %w", err)
			}
		}
	}
	return steered, ctx.Err()
}

// bookLastReports counts the runs that the dead process of a sweep had stored.
func bookLastReports(folder sweep.Folder, s *sweep.State) {
	for i := range s.Tasks {
		if t := &s.Tasks[i]; t.Agent != "" {
			watch.TryStatus{Report: folder.Report(t.Agent)}.UpdateProgress(t)
			t.Stored = t.Committed()
		}
	}
}

func checkSite(ctx context.Context, journal *sweep.Journal, name string) error {
	state, err := journal.Read()
	if err != nil {
		return err
	}
	if state.Settings.Embedded && name != sweep.Local {
		return invalid.Errorf("%s is run by a program that cannot be started on another site", journal.Name())
	}
	sites := []string{sweep.Local}
	if name != sweep.Local && sweep.IsSiteName(name) && slurm.Installed() == nil {
		partitions, err := slurm.Client{Cluster: state.Cluster}.Partitions(ctx)
		if err != nil {
			return err
		}
		for _, partition := range partitions {
			sites = append(sites, partition.Name)
		}
	}
	if !slices.Contains(sites, name) {
		return invalid.Errorf("%w", suggest.Unknown("site", name, sites))
	}
	return nil
}
