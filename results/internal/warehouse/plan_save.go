package warehouse

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
)

// savingSuffix ends the name of a file that stands while a plan's runs are written and its JSON is not yet.
// A file of runs with neither such a file nor a JSON means that the JSON is lost.
const savingSuffix = ".saving"

// SavePlan makes plan the owner of its experiment's name, and returns the version that it replaced, if any.
// The figures of that version move to the folder NAME@N. Saving the current plan again
// changes only where its spec is said to be.
func (w *Warehouse) SavePlan(plan *plans.Plan) (replaced *plans.Version, err error) {
	if err := w.CheckPlan(plan); err != nil {
		return nil, err
	}
	version := &plans.Version{Number: 1, Scenarios: len(plan.Scenarios), Runs: plan.RunCount(), Plan: plan}
	version.Dir = w.wayTo(plan)
	version.SavedAt = time.Now().UTC().Truncate(time.Second)
	version.Digest, err = plans.Digest(plan)
	if err != nil {
		return nil, err
	}
	replaced, err = w.Version(plan.Experiment)
	if err != nil && !errors.Is(err, invalid.Err) {
		return nil, err
	}
	if replaced != nil {
		if replaced.Digest == version.Digest {
			return nil, cmp.Or(w.verifySlots(replaced), w.relocate(replaced, version.Dir), w.Store.Revoke())
		}
		version.Number = replaced.Number + 1
		if err := w.retireFigures(plan.Experiment, replaced.Number); err != nil {
			return nil, err
		}
	}
	if err := w.WriteVersion(version); err != nil {
		return nil, err
	}
	// A removal that began before this plan was stored may take its runs for unused.
	return replaced, w.Store.Revoke()
}

// relocate records where a stored plan's spec now is.
func (w *Warehouse) relocate(version *plans.Version, dir string) error {
	if version.Dir == dir {
		return nil
	}
	version.Dir = dir
	return w.writeHead(version)
}

// writeHead writes the JSON of a version.
func (w *Warehouse) writeHead(version *plans.Version) error {
	name := fmt.Sprintf("%09d-%s.json", version.Number, version.Digest)
	return store.WriteJSON(filepath.Join(w.Path("plans", version.Plan.Experiment), name), version)
}

func (w *Warehouse) verifySlots(version *plans.Version) error {
	file, err := w.OpenSlots(version)
	if err != nil {
		return err
	}
	return file.Close()
}

// retireFigures moves an experiment's figures to where they do not pass for those of its current plan.
func (w *Warehouse) retireFigures(experiment string, number int) error {
	current, retired := w.Path("figures", experiment), w.Path("figures", fmt.Sprintf("%s@%d", experiment, number))
	if !store.Exists(current) {
		return nil
	}
	// Another sweep may move them first. Figures that were drawn since the move are the same again, and go.
	err := os.Rename(current, retired)
	if err != nil && store.Exists(retired) {
		return store.Discard(current)
	}
	if store.Vanished(err) {
		return nil
	}
	return err
}

// WriteVersion stores a plan's two files, that of its runs first.
func (w *Warehouse) WriteVersion(version *plans.Version) (err error) {
	dir := w.Path("plans", version.Plan.Experiment)
	if err := w.create(); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	saving := w.SlotsPath(version) + "." + store.NewID() + savingSuffix
	if err := os.WriteFile(saving, nil, 0o666); err != nil {
		return err
	}
	if err := w.writeSlots(version); err != nil {
		return err
	}
	if err := store.SyncDir(filepath.Dir(dir)); err != nil {
		return err
	}
	version.Checksum, err = store.Checksum(w.SlotsPath(version))
	if err != nil {
		return err
	}
	if err := w.writeHead(version); err != nil {
		return err
	}
	return os.Remove(saving)
}

// writeSlots writes the file of a version's runs. An earlier version with the same digest has the checksum of
// the file that is there, so that stays unless it is damaged.
func (w *Warehouse) writeSlots(version *plans.Version) error {
	plan := version.Plan
	path := w.SlotsPath(version)
	for _, twin := range store.Glob(filepath.Dir(path), "*-"+version.Digest+".json") {
		if earlier, err := w.ReadVersion(plan.Experiment, filepath.Base(twin)); err == nil && w.verifySlots(earlier) == nil {
			return nil
		}
	}
	temporary := store.Temporary(filepath.Dir(path))
	defer os.Remove(temporary)
	addScenario := func(table columnar.Table, s int) error {
		scenario := &plan.Scenarios[s]
		for r, run := range scenario.Runs {
			row := addRow(table).texts(run.ID).numbers(float64(s), float64(r+1), float64(run.Seed))
			row.value(simcore.Bool(scenario.SteadyState))
			for _, value := range scenario.Values {
				row.value(value)
			}
		}
		return nil
	}
	_, err := columnar.WriteFile(temporary, plans.SlotFields(plan), inGroups(plans.SlotFields(plan), len(plan.Scenarios), addScenario))
	if err != nil {
		return err
	}
	return os.Rename(temporary, path)
}
