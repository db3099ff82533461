package conduct

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/live/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/live/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/results"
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
	if order.Verb == sweep.Move {
		if err := checkSite(ctx, order.To); err != nil {
			return Steered{}, err
		}
	}
	var concerned []int
	journal := folder.Journal()
	state, err := journal.Update(func(s *sweep.State) (err error) {
		gone := folder.Orphaned(s)
		switch {
		case s.Outcome != "":
			return results.Invalidf("%s has ended: it is %s", folder.Name(), s.Outcome)
		case gone && order.Verb != sweep.Kill:
			return results.Invalidf("the process of %s is gone; run its spec again to go on", folder.Name())
		}
		if concerned, err = order.Apply(s); err == nil && gone {
			abandon(s, nil)
			conclude(s)
		}
		return err
	})
	if err != nil {
		return Steered{}, err
	}
	steered := Steered{Sweep: folder.Name(), Tasks: len(concerned), Pending: len(concerned)}
	for number, start, revived := state.Orders, time.Now(), false; time.Since(start) < steerPatience && ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if state, err = journal.Read(); err != nil {
			return steered, err
		}
		if state.Obeyed >= number || state.Outcome != "" {
			if steered.Pending = order.Pending(state, concerned); steered.Pending == 0 {
				break
			}
		}
		// A conductor that was killed a moment ago is not yet silent, but it does not answer either.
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

func checkSite(ctx context.Context, name string) error {
	sites := []string{sweep.Local}
	if name != sweep.Local && sweep.IsSiteName(name) && slurm.Installed() == nil {
		partitions, err := slurm.Partitions(ctx)
		if err != nil {
			return err
		}
		for _, partition := range partitions {
			sites = append(sites, partition.Name)
		}
	}
	if !slices.Contains(sites, name) {
		return results.Invalidf("%w", suggest.Unknown("site", name, sites))
	}
	return nil
}
