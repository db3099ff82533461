package results

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/results/internal/store"
)

// Repair is Check, but it also moves each damaged file, with those that are useless without it, into a new folder under
// damaged/. It deletes nothing. The runs that were in those files count as not done, so the next sweep repeats them.
func Repair(ctx context.Context, dir string) (Checkup, error) {
	first, err := Check(ctx, dir)
	aside := filepath.Join(dir, "damaged", time.Now().UTC().Format("20060102-150405-")+store.NewID()[:6])
	all := first
	found := first.Faults
	// To set a batch aside brings back those that it replaced, which may be damaged too.
	for round := 0; err == nil && len(found) > 0; round++ {
		if round == 10 {
			return all, errors.New("the repair keeps finding more damage; is the disk failing?")
		}
		for _, fault := range found {
			err = errors.Join(err, fault.repair(ctx, aside))
		}
		next, checkErr := Check(ctx, dir)
		found = next.Faults
		err = errors.Join(err, checkErr)
		all.Faults = append(all.Faults, found...)
	}
	if store.Exists(aside) {
		all.SetAside = aside
	}
	return all, err
}

// lostAttempt is the failed attempt with which a repair has a run done again.
func lostAttempt(id string, generation int) Attempt {
	return Attempt{RunID: id, Generation: generation, Error: "its results were damaged, and have been set aside", FinishedAt: time.Now()}
}

// setBatchAside takes a batch out of the warehouse. A run that it had done again with --rerun would fall back to the
// attempt that was superseded, and count as done, so a failed attempt takes the lost one's place.
func (c *checker) setBatchAside(batch *store.Manifest, aside string) error {
	if !c.warehouse.store.Has(batch.ID) {
		return nil // Another of its files was damaged too.
	}
	var lost []Attempt
	for generation, runs := range batch.Runs {
		for id := range c.plannedIDs {
			if generation > 0 && runs.Has(id) {
				lost = append(lost, lostAttempt(id, generation))
			}
		}
	}
	if len(lost) > 0 {
		if err := c.warehouse.Commit(Producer{Study: batch.Study, Experiment: batch.Experiment}, lost); err != nil {
			return err
		}
	}
	return c.warehouse.store.SetAside(batch.ID, aside)
}

// rewriteBatch commits a batch's runs anew, which mends their text, and sets the original aside.
func (c *checker) rewriteBatch(ctx context.Context, batch *store.Manifest, aside string) error {
	_, err := c.warehouse.merge(ctx, []*store.Manifest{batch}, nil, false)
	if store.IsDamage(err) || store.Vanished(err) {
		return nil // It has gone meanwhile, or has other damage with a repair of its own.
	}
	if err != nil {
		return err
	}
	return c.warehouse.store.SetAside(batch.ID, aside)
}

// rewritePlan stores a plan anew under the same number, which mends its text.
func (w *Warehouse) rewritePlan(version PlanVersion, plan *Plan) error {
	version.Plan = plan
	version.Digest = store.NewID()
	return w.writeVersion(&version)
}

// failRuns supersedes some runs of a sound batch with failed attempts.
func (c *checker) failRuns(batch *store.Manifest, ids []string) error {
	runs, err := c.warehouse.readRuns(batch, nil)
	if err != nil {
		return err
	}
	var lost []Attempt
	for row, id := range runs.ids {
		if slices.Contains(ids, id) {
			generation := storedAttempt{runs, row}.generation() + 1
			lost = append(lost, lostAttempt(id, generation))
		}
	}
	return c.warehouse.Commit(Producer{Study: batch.Study, Experiment: batch.Experiment}, lost)
}

// verifyKeptFor verifies a file that some runs of a batch keep. It passes if views show none of those attempts.
func (c *checker) verifyKeptFor(path string, batch *store.Manifest, ids []string) error {
	damage := verifyKept(path)
	if damage == nil {
		return nil
	}
	plan := &Plan{Study: batch.Study, Scenarios: make([]Scenario, 1)}
	for _, id := range slices.Compact(ids) {
		plan.Scenarios[0].Runs = append(plan.Scenarios[0].Runs, PlannedRun{ID: id})
	}
	shown := true
	// If other damage hides which attempts are shown, these count as shown.
	_ = c.warehouse.Read(plan, func(outcomes *Outcomes) error {
		shown = slices.ContainsFunc(outcomes.attempts, func(a storedAttempt) bool { return a.batch != nil && a.batch.manifest.ID == batch.ID })
		return nil
	})
	if !shown {
		return nil
	}
	return damage
}

// bringBack commits a hidden batch's runs anew. If it is damaged, it goes aside like any other.
func (c *checker) bringBack(ctx context.Context, batch *store.Manifest, aside string) error {
	_, err := c.warehouse.merge(ctx, []*store.Manifest{batch}, nil, true)
	if store.IsDamage(err) {
		return c.warehouse.store.SetAside(batch.ID, aside)
	}
	return err
}
