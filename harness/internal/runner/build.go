package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
)

// CheckStudies refuses studies whose names could not be stored, or would clash.
func CheckStudies(studies []simcore.Study) error {
	var names []string
	for _, study := range studies {
		description := study.Describe()
		if slices.Contains(names, description.Name) {
			return fmt.Errorf("two studies are named %s", description.Name)
		}
		if err := results.CheckStudy(description); err != nil {
			return fmt.Errorf("the study %s: %w", description.Name, err)
		}
		names = append(names, description.Name)
	}
	return nil
}

// Build loads the specs that the arguments name, and checks every input, figure and claim. It writes nothing.
// Its errors wrap invalid.Err.
func (r *Runner) Build(ctx context.Context, arguments []string, overrides spec.Overrides) ([]*experiment.Experiment, error) {
	experiments, err := r.build(ctx, arguments, overrides)
	if err != nil {
		return nil, invalid.Errorf("%w", err)
	}
	return experiments, nil
}

func (r *Runner) build(ctx context.Context, arguments []string, overrides spec.Overrides) ([]*experiment.Experiment, error) {
	specs, err := r.Load(arguments, overrides)
	if err != nil {
		return nil, err
	}
	var shared simcore.Shared
	var experiments []*experiment.Experiment
	var warnings []string
	for _, s := range specs {
		e, err := experiment.Build(ctx, s, &shared)
		if err != nil {
			return nil, err
		}
		if err := r.Warehouse.CheckPlan(e.Plan); err != nil {
			return nil, fmt.Errorf("%s: %w", s.Source, err)
		}
		for _, warning := range e.Warnings {
			if !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
		experiments = append(experiments, e)
	}
	r.warn(warnings...)
	return experiments, r.checkAnalyses(ctx, specs, experiments)
}

// checkAnalyses tries each spec's figures and claims on the views that there will be once all have run.
func (r *Runner) checkAnalyses(ctx context.Context, specs []*spec.Spec, experiments []*experiment.Experiment) error {
	warehouse := r.Warehouse
	for _, e := range experiments {
		warehouse = warehouse.Assuming(e.Plan)
	}
	var failures []error
	for i, e := range experiments {
		warnings, err := analysis.Check(ctx, warehouse, e.Plan)
		r.warn(warnings...)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", specs[i].Source, err))
		}
	}
	return errors.Join(failures...)
}
