package results

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/gridsweep/gridsweep/results/internal/store"
)

// A Removal counts the stored runs of an experiment.
type Removal struct {
	// Deleted are in no plan of another experiment, present or past; Kept are.
	Deleted, Kept int
}

// Remove deletes an experiment's plans, summaries and figures, and the runs that no other
// experiment has planned. With dryRun it only counts. If it is interrupted, call it again.
func (w *Warehouse) Remove(ctx context.Context, experiment string, dryRun bool) (removal Removal, err error) {
	if err := CheckName(experiment); err != nil {
		return removal, err
	}
	err = w.withListing(func(live []*store.Manifest) error {
		alone, err := w.plannedBy(experiment)
		if err != nil {
			return err
		}
		affected, counted, err := w.batchesWith(live, alone)
		if removal = counted; err != nil || dryRun {
			return err
		}
		for _, batch := range affected {
			if err := w.merge(ctx, []*store.Manifest{batch}, alone); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || dryRun {
		return removal, err
	}
	// One rename takes all the plans away at once, to a name that no experiment can have.
	aside := filepath.Join(w.dir, "plans", "."+store.NewID())
	if err := os.Rename(w.planDir(experiment), aside); err != nil {
		return removal, err
	}
	return removal, errors.Join(
		os.RemoveAll(aside), os.RemoveAll(filepath.Join(w.dir, "derived", experiment)), os.RemoveAll(w.FigureDir(experiment)), w.store.Reclaim(grace))
}

// plannedBy maps each run in any of an experiment's plans to whether no other experiment has planned it.
func (w *Warehouse) plannedBy(experiment string) (alone map[string]bool, err error) {
	alone = map[string]bool{}
	if err := w.eachPlannedRun(experiment, func(id string) { alone[id] = true }); err != nil {
		return nil, err
	}
	others, err := w.Experiments()
	for _, other := range others {
		if err == nil && other.Plan.Experiment != experiment {
			err = w.eachPlannedRun(other.Plan.Experiment, func(id string) {
				if alone[id] {
					alone[id] = false
				}
			})
		}
	}
	return alone, err
}

func (w *Warehouse) eachPlannedRun(experiment string, visit func(id string)) error {
	versions, err := w.History(experiment)
	for _, version := range versions {
		plan, err := w.LoadPlan(version)
		if err != nil {
			return err
		}
		for _, scenario := range plan.Scenarios {
			for _, run := range scenario.Runs {
				visit(run.ID)
			}
		}
	}
	return err
}

func (w *Warehouse) batchesWith(live []*store.Manifest, alone map[string]bool) (affected []*store.Manifest, removal Removal, err error) {
	counted := map[string]bool{}
	for _, batch := range live {
		runs, err := w.readRuns(batch, nil)
		if err != nil {
			return nil, removal, err
		}
		for _, id := range runs.ids {
			switch deleted, planned := alone[id]; {
			case !planned || counted[id]:
			case deleted:
				removal.Deleted, counted[id] = removal.Deleted+1, true
			default:
				removal.Kept, counted[id] = removal.Kept+1, true
			}
		}
		if slices.ContainsFunc(runs.ids, func(id string) bool { return alone[id] }) {
			affected = append(affected, batch)
		}
	}
	return affected, removal, nil
}
