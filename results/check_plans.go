package results

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/store"
)

func (c *checker) checkPlans(ctx context.Context) error {
	folders, err := store.Names(filepath.Join(c.warehouse.dir, "plans"))
	for _, experiment := range folders {
		if err == nil && namePattern.MatchString(experiment) {
			err = errors.Join(c.checkPlansOf(experiment), ctx.Err())
		}
	}
	return err
}

func (c *checker) checkPlansOf(experiment string) error {
	w := c.warehouse
	dir := c.warehouse.planDir(experiment)
	names, err := store.Names(dir)
	if err != nil {
		return err
	}
	files, err := w.planFiles(experiment)
	if err != nil {
		return err
	}
	var runs []string
	for i, file := range files {
		// A plan's two files go together. The figures of the latest must not pass for those of the plan before it.
		_, digest, _ := strings.Cut(strings.TrimSuffix(file, ".json"), "-")
		parts := []string{filepath.Join(dir, file)}
		if i == len(files)-1 {
			parts = append(parts, w.FigureDir(experiment))
		}
		slots := filepath.Join(dir, digest+".parquet")
		version, err := w.readVersion(experiment, file)
		var ids []string
		if err == nil {
			c.Files++
			ids, err = w.decodePlan(version)
			parts = append(parts, slots)
		}
		runs = append(runs, ids...)
		sealed := version == nil || version.Checksum != ""
		if err := c.note(err, sealed, only(experiment), c.moving(parts...)); err != nil {
			return err
		}
	}
	c.planned[experiment] = store.NewRunSet(runs)
	for _, id := range runs {
		c.plannedIDs[id] = true
	}
	return c.checkUnclaimedSlots(experiment, names)
}

// decodePlan reads all of a plan's file of runs, and returns their ids.
func (w *Warehouse) decodePlan(version *PlanVersion) ([]string, error) {
	if _, err := w.LoadPlan(version); err != nil {
		return nil, err
	}
	return w.plannedRuns(version)
}

// checkUnclaimedSlots finds, among the names in an experiment's folder of plans, the runs of a plan whose JSON is lost.
func (c *checker) checkUnclaimedSlots(experiment string, names []string) error {
	dir := c.warehouse.planDir(experiment)
	for _, name := range names {
		digest, isSlots := strings.CutSuffix(name, ".parquet")
		claimed := slices.ContainsFunc(names, func(other string) bool {
			return strings.HasSuffix(other, "-"+digest+".json") || strings.HasPrefix(other, name) && strings.HasSuffix(other, savingSuffix)
		})
		if !isSlots || claimed {
			continue
		}
		missing := store.Damaged(filepath.Join(dir, "*-"+digest+".json"), fs.ErrNotExist)
		repair := c.moving(filepath.Join(dir, name), c.warehouse.FigureDir(experiment))
		if err := c.note(missing, true, only(experiment), repair); err != nil {
			return err
		}
	}
	return nil
}
