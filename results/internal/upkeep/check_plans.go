package upkeep

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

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
	names, err := store.Names(dir)
	if err != nil {
		return err
	}
	files, err := w.PlanFiles(experiment)
	if err != nil {
		return err
	}
	var runs []string
	for i, file := range files {
		// A plan's two files go together. The figures of the latest must not pass for those of the plan before it.
		_, digest, _ := strings.Cut(strings.TrimSuffix(file, ".json"), "-")
		parts := []string{filepath.Join(dir, file)}
		if i == len(files)-1 {
			parts = append(parts, w.Path("figures", experiment))
		}
		slots := filepath.Join(dir, digest+".parquet")
		version, err := w.ReadVersion(experiment, file)
		var plan *plans.Plan
		if err == nil {
			c.Files++
			plan, err = decodePlan(w, version)
			parts = append(parts, slots)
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
				return c.moving(filepath.Join(dir, file), slots)(ctx, aside)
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
	return c.checkUnclaimedSlots(experiment, names)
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

// checkUnclaimedSlots finds, among the names in an experiment's folder of plans, the runs of a plan whose JSON is lost.
func (c *checker) checkUnclaimedSlots(experiment string, names []string) error {
	dir := c.warehouse.Path("plans", experiment)
	for _, digest := range lostPlans(names) {
		missing := store.Damaged(filepath.Join(dir, "*-"+digest+".json"), fs.ErrNotExist)
		repair := c.moving(filepath.Join(dir, digest+".parquet"), c.warehouse.Path("figures", experiment))
		if err := c.note(missing, only(experiment), repair); err != nil {
			return err
		}
	}
	return nil
}

// lostPlans returns, of the names in an experiment's folder of plans, the digests that have a file of runs and no JSON.
func lostPlans(names []string) (digests []string) {
	claimed := map[string]bool{}
	for _, name := range names {
		if _, digest, _ := strings.Cut(name, "-"); strings.HasSuffix(name, ".json") {
			claimed[strings.TrimSuffix(digest, ".json")] = true
		}
		if digest, _, _ := strings.Cut(name, "."); strings.HasSuffix(name, warehouse.SavingSuffix) {
			claimed[digest] = true
		}
	}
	for _, name := range names {
		if digest, isSlots := strings.CutSuffix(name, ".parquet"); isSlots && !claimed[digest] {
			digests = append(digests, digest)
		}
	}
	return digests
}
