package cli

import (
	"context"
	"errors"
	"strings"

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

// analyse stores and prints an experiment's summary, and draws its figures.
func (a *app) analyse(ctx context.Context, warehouse *results.Warehouse, plan *results.Plan, printer *summaryPrinter, draw bool) error {
	printed := false
	return warehouse.Read(plan, func(outcomes *results.Outcomes) error {
		summary, err := outcomes.Summary(ctx, analysis.Analyser())
		if err != nil {
			return err
		}
		if err := outcomes.KeepSummary(analysis.Analyser(), summary); err != nil {
			a.warn("the summary could not be stored, so queries will derive it again: " + err.Error())
		}
		if !printed {
			if err := printer.print(outcomes.Plan(), summary); err != nil {
				return err
			}
			a.sayCaveats(outcomes, summary)
			printed = true
		}
		if !draw {
			return nil
		}
		return a.draw(ctx, outcomes, summary)
	})
}

func (a *app) sayCaveats(outcomes *results.Outcomes, summary *results.Summary) {
	plan := outcomes.Plan()
	for _, caveat := range analysis.Caveats(outcomes, summary) {
		names := caveat.Scenarios
		a.say("%s: %d of %d scenarios %s:\n  %s", plan.Experiment, len(names), len(plan.Scenarios), caveat.What, strings.Join(names[:min(len(names), maxListed)], "\n  "))
		if len(names) > maxListed {
			a.say("  and %d more; %s_summary has them all", len(names)-maxListed, plan.Experiment)
		}
	}
}

func (a *app) draw(ctx context.Context, outcomes *results.Outcomes, summary *results.Summary) error {
	name := outcomes.Plan().Experiment
	dir := outcomes.Warehouse().FigureDir(name)
	drawn, err := analysis.Draw(ctx, outcomes, summary, dir)
	a.warn(drawn.Warnings...)
	if len(drawn.Names) > 0 && (err == nil || errors.Is(err, results.ErrInvalid)) {
		a.say("%s: figures are in %s, as png, svg, pdf and csv: %s", name, dir, strings.Join(drawn.Names, ", "))
	}
	return err
}
