package upkeep

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/internal/warehouse"
)

func (c *checker) checkPlans(ctx context.Context) error {
	folders, err := c.warehouse.Folders()
	for _, experiment := range folders {
		if err == nil {
			err = errors.Join(c.checkPlansOf(experiment), ctx.Err())
		}
	}
	return err
}

func (c *checker) checkPlansOf(experiment string) error {
	w := c.warehouse
	dir := c.warehouse.Path("plans", experiment)
	files, err := w.PlanFiles(experiment)
	if err != nil {
		return err
	}
	var runs []string
	for i, file := range files {
		// A plan's two files go together. The figures of the latest must not pass for those of the plan before it.
		parts := []string{filepath.Join(dir, file)}
		if i == len(files)-1 {
			parts = append(parts, w.Path("figures", experiment))
		}
		version, err := w.ReadVersion(experiment, file)
		var plan *plans.Plan
		if err == nil {
			c.Files++
			plan, err = decodePlan(w, version)
			parts = append(parts, w.SlotsPath(version))
		}
		if plan != nil {
			runs = append(runs, plans.RunIDs(plan)...)
		}
		repair := c.moving(parts...)
		if errors.Is(err, store.ErrText) {
			repair = func(ctx context.Context, aside string) error {
				if err := rewritePlan(w, *version, plan); err != nil {
					return err
				}
				return c.moving(filepath.Join(dir, file), w.SlotsPath(version))(ctx, aside)
			}
		}
		if err := c.note(err, only(experiment), repair); err != nil {
			return err
		}
	}
	c.planned[experiment] = store.NewRunSet(runs)
	for _, id := range runs {
		c.plannedIDs[id] = true
	}
	for slots, missing := range w.LostPlans(experiment) {
		_ = c.note(missing, only(experiment), c.moving(slots, w.Path("figures", experiment))) // Damage gives no error.
	}
	return nil
}

// decodePlan reads all of a plan's file of runs. If its text alone is at fault, it returns the plan with the error.
func decodePlan(w *warehouse.Warehouse, version *plans.Version) (*plans.Plan, error) {
	plan, err := w.LoadPlan(version)
	if err != nil {
		return nil, err
	}
	file, err := w.OpenSlots(version)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return plan, file.CheckText(plans.SlotFields(plan))
}
