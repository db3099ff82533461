package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
)

// This file finds the experiments that a command names, and reads their results.

func (a *app) openWarehouse() (*results.Warehouse, error) { return a.openWarehouseFor(false) }

func (a *app) migrate() { results.Migrate(a.warehouseDir, func(line string) { a.say("%s", line) }) }

// openWarehouseFor migrates an old warehouse first, unless this is a dry run.
func (a *app) openWarehouseFor(dryRun bool) (*results.Warehouse, error) {
	if a.warehouseDir == "" {
		return nil, invalid.Errorf("--warehouse needs a folder")
	}
	if !dryRun {
		a.migrate()
	}
	warehouse, err := results.Open(a.warehouseDir)
	if errors.Is(err, results.ErrDamaged) {
		return nil, err
	}
	return warehouse, badInput(err)
}

// openExperiments opens the warehouse, and returns it with what experimentsNamed finds there.
func (a *app) openExperiments(names ...string) (*results.Warehouse, []*results.PlanVersion, error) {
	warehouse, err := a.openWarehouse()
	if err != nil {
		return nil, nil, err
	}
	versions, err := experimentsNamed(warehouse, names...)
	return warehouse, versions, err
}

// openPlans is openExperiments, with each plan loaded.
func (a *app) openPlans(names ...string) (*results.Warehouse, []*results.Plan, error) {
	warehouse, versions, err := a.openExperiments(names...)
	plans := make([]*results.Plan, len(versions))
	for i := 0; i < len(versions) && err == nil; i++ {
		plans[i], err = warehouse.LoadPlan(versions[i])
	}
	return warehouse, plans, err
}

// experimentsNamed returns the current plans of the named experiments, or of all if none is named.
func experimentsNamed(warehouse *results.Warehouse, names ...string) ([]*results.PlanVersion, error) {
	stored, err := warehouse.Names()
	if err != nil {
		return nil, err
	}
	if len(stored) == 0 {
		return nil, invalid.Errorf("the warehouse %s has no experiment; run one, or name another with --warehouse", warehouse.Dir())
	}
	if len(names) == 0 {
		return warehouse.Experiments()
	}
	var named []*results.PlanVersion
	for _, name := range names {
		name, err := suggest.Choose("experiment", name, stored)
		if err != nil {
			return nil, badInput(err)
		}
		version, err := warehouse.Version(name)
		if err != nil {
			return nil, err
		}
		named = append(named, version)
	}
	return named, nil
}

// onePlan loads the plan of NAME or NAME@N, or with no name that of the only experiment.
func onePlan(warehouse *results.Warehouse, names ...string) (*results.Plan, error) {
	if len(names) > 0 && strings.Contains(names[0], "@") {
		version, err := warehouse.Version(names[0])
		if err != nil {
			return nil, err
		}
		return warehouse.LoadPlan(version)
	}
	versions, err := experimentsNamed(warehouse, names...)
	if err != nil {
		return nil, err
	}
	if len(versions) > 1 {
		return nil, invalid.Errorf("the warehouse has several experiments; name one of those that gridsweep plans lists")
	}
	return warehouse.LoadPlan(versions[0])
}

func (a *app) completeExperiments(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	if warehouse, err := a.openWarehouseFor(true); err == nil {
		versions, _ := warehouse.Experiments() // With none, nothing is offered.
		for _, version := range versions {
			names = append(names, version.Plan.Experiment)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
