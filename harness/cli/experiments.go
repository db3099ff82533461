package cli

import (
	"context"
	"errors"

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

// showing returns the function that adds an experiment's summary to the closing screen, and draws its figures.
func (a *app) showing(ctx context.Context, screen *closing, draw bool) func(*results.Outcomes, *results.Summary) error {
	// The warehouse reads again if a file goes meanwhile, and the summary must not be printed twice.
	endings := map[string]*ending{}
	return func(outcomes *results.Outcomes, summary *results.Summary) (err error) {
		name := outcomes.Plan().Experiment
		if endings[name] == nil {
			endings[name], err = screen.add(outcomes, summary)
		}
		if err != nil || !draw {
			return err
		}
		e := endings[name]
		e.figures, err = a.draw(ctx, outcomes, summary)
		if err == nil || errors.Is(err, results.ErrInvalid) {
			e.dir = outcomes.Warehouse().FigureDir(name)
		}
		return err
	}
}
