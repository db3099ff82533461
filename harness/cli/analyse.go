package cli

import (
	"context"
	"errors"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/results"
)

func (a *app) openWarehouse() (*results.Warehouse, error) {
	if a.warehouseDir == "" {
		return nil, results.Invalidf("--warehouse needs a folder")
	}
	warehouse, err := results.Open(a.warehouseDir)
	if errors.Is(err, results.ErrDamaged) {
		return nil, err
	}
	return warehouse, badInput(err)
}

func (a *app) openExperiments(names ...string) (*results.Warehouse, []*results.PlanVersion, error) {
	warehouse, err := a.openWarehouse()
	if err != nil {
		return nil, nil, err
	}
	versions, err := experimentsNamed(warehouse, names...)
	return warehouse, versions, err
}

// experimentsNamed returns the current plans of the named experiments, or of all if none is named.
func experimentsNamed(warehouse *results.Warehouse, names ...string) ([]*results.PlanVersion, error) {
	stored, err := warehouse.Names()
	if err != nil {
		return nil, err
	}
	if len(stored) == 0 {
		return nil, results.Invalidf("the warehouse %s has no experiment; run one, or name another with --warehouse", warehouse.Dir())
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

// analyse stores an experiment's summary, adds it to the closing screen, and draws its figures.
func (a *app) analyse(ctx context.Context, warehouse *results.Warehouse, plan *results.Plan, screen *closing, draw bool) error {
	// The warehouse reads again if a file goes meanwhile, and the summary must not be printed twice.
	var e *ending
	return withSummary(ctx, warehouse, plan, func(outcomes *results.Outcomes, summary *results.Summary) error {
		err := outcomes.KeepSummary(analysis.Analyser(), summary)
		if err != nil {
			a.warn("the summary could not be stored, so queries will derive it again: " + err.Error())
		}
		if e == nil {
			e, err = screen.add(outcomes, summary)
			if err != nil {
				return err
			}
		}
		if !draw {
			return nil
		}
		e.figures, err = a.draw(ctx, outcomes, summary)
		if err == nil || errors.Is(err, results.ErrInvalid) {
			e.dir = warehouse.FigureDir(plan.Experiment)
		}
		return err
	})
}
