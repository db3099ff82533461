package results

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/simcore"
)

// savingSuffix ends the name of a file that says that a plan's runs are written and its JSON not yet.
// Without one, a file of runs that no plan names means that a plan is lost.
const savingSuffix = ".saving"

// SavePlan makes plan the owner of its experiment's name, and returns the version that it replaced, if any.
// The figures of that version move to the folder NAME@N. Saving the current plan again changes nothing.
func (w *Warehouse) SavePlan(plan *Plan) (replaced *PlanVersion, err error) {
	if err := w.CheckPlan(plan); err != nil {
		return nil, err
	}
	version := &PlanVersion{Number: 1, Scenarios: len(plan.Scenarios), Runs: plan.RunCount(), Plan: plan}
	version.SavedAt = time.Now().UTC().Truncate(time.Second)
	version.Digest, err = plan.digest()
	if err != nil {
		return nil, err
	}
	latest, err := w.lastVersions(plan.Experiment, 1)
	if err != nil {
		return nil, err
	}
	if len(latest) > 0 {
		replaced = latest[0]
		if replaced.Digest == version.Digest {
			return nil, cmp.Or(w.verifySlots(replaced), w.store.Revoke())
		}
		version.Number = replaced.Number + 1
		if err := w.retireFigures(plan.Experiment, replaced.Number); err != nil {
			return nil, err
		}
	}
	if err := w.writeVersion(version); err != nil {
		return nil, err
	}
	// A removal that began before this plan was stored may take its runs for unused.
	return replaced, w.store.Revoke()
}

func (w *Warehouse) verifySlots(version *PlanVersion) error {
	file, err := w.openSlots(version)
	if err != nil {
		return err
	}
	return file.Close()
}

// retireFigures moves an experiment's figures to where they do not pass for those of its current plan.
func (w *Warehouse) retireFigures(experiment string, number int) error {
	current, retired := w.FigureDir(experiment), w.FigureDir(fmt.Sprintf("%s@%d", experiment, number))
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

func (w *Warehouse) writeVersion(version *PlanVersion) (err error) {
	dir := w.planDir(version.Plan.Experiment)
	if err := w.create(); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	saving := w.slotsPath(version) + "." + store.NewID() + savingSuffix
	if err := os.WriteFile(saving, nil, 0o666); err != nil {
		return err
	}
	if err := w.writeSlots(version); err != nil {
		return err
	}
	if err := store.SyncDir(filepath.Dir(dir)); err != nil {
		return err
	}
	version.Checksum, err = store.Checksum(w.slotsPath(version))
	if err != nil {
		return err
	}
	if err := store.WriteSealed(filepath.Join(dir, fmt.Sprintf("%09d-%s.json", version.Number, version.Digest)), version); err != nil {
		return err
	}
	return os.Remove(saving)
}

// writeSlots writes the file of a version's runs. An earlier version with the same digest has the checksum of
// the file that is there, so that stays unless it is damaged.
func (w *Warehouse) writeSlots(version *PlanVersion) error {
	plan := version.Plan
	path := w.slotsPath(version)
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
	_, err := columnar.WriteFile(temporary, plan.fields(), inGroups(plan.fields(), len(plan.Scenarios), addScenario))
	if err != nil || sameRows(path, temporary) {
		return err
	}
	return os.Rename(temporary, path)
}

// sameRows reports whether two Parquet files can be read and are equal in content.
func sameRows(a, b string) bool {
	first, err := columnar.ReadFile(a)
	if err != nil {
		return false
	}
	second, err := columnar.ReadFile(b)
	return err == nil && first.Equal(second)
}
