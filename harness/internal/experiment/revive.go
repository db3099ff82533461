package experiment

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/harness/internal/outside"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/replay"
)

// Revive prepares a stored plan again. It fails unless this program and the input
// files would give the very runs that the plan names.
func Revive(ctx context.Context, plan *results.Plan, studies []simcore.Study, shared *simcore.Shared) (*Experiment, error) {
	i := slices.IndexFunc(studies, func(study simcore.Study) bool { return study.Describe().Name == plan.Study })
	if i < 0 {
		return nil, fmt.Errorf("%s needs the study %s, which this program does not have", plan.Experiment, plan.Study)
	}
	study := studies[i]
	if blank, ok := study.(madeBySpec); ok {
		made, err := blank.WithSetup(plan.Setup, undeclared(plan, simcore.Description{}))
		if err != nil {
			return nil, fmt.Errorf("the %s of %s: %w", plan.Study, plan.Experiment, err)
		}
		study = made
	}
	study, err := withPrograms(study, plan)
	if err != nil {
		return nil, err
	}
	e := &Experiment{Plan: plan, description: study.Describe()}
	e.description.Params = slices.Concat(e.description.Params, undeclared(plan, e.description))
	if err := restoreValues(plan); err != nil {
		return nil, err
	}
	if err := e.prepare(ctx, study, shared); err != nil {
		return nil, err
	}
	for s, planned := range plan.Scenarios {
		run := planned.Runs[0]
		revived := &e.scenarios[s]
		if revived.runID(run.Seed, revived.number(0)) != run.ID {
			return nil, fmt.Errorf("the runs of %s come from another version of %s, or from other inputs", plan.Experiment, plan.Study)
		}
	}
	return e, nil
}

// undeclared lists the parameters of a plan that its spec named and its study does not.
func undeclared(plan *results.Plan, study simcore.Description) (params []simcore.Param) {
	for _, planned := range plan.Params {
		isDeclared := slices.ContainsFunc(study.Params, func(p simcore.Param) bool { return p.Name == planned.Name })
		if !isDeclared && planned.Name != plan.Stage {
			params = append(params, simcore.Param{Name: planned.Name, Kind: planned.Kind})
		}
	}
	return params
}

// withPrograms gives replay the policies that a stored plan's spec named.
func withPrograms(study simcore.Study, plan *results.Plan) (simcore.Study, error) {
	replaying, ok := study.(replay.Study)
	if !ok || len(plan.Setup) == 0 {
		return study, nil
	}
	var programs outside.Programs
	if err := json.Unmarshal(plan.Setup, &programs); err != nil {
		return nil, fmt.Errorf("the policies of %s: %w", plan.Experiment, err)
	}
	return programs.AddTo(replaying, undeclared(plan, study.Describe())), nil
}

// restoreValues gives back their kinds to files and data, which a stored plan has as text.
func restoreValues(plan *results.Plan) error {
	files := map[[2]string]simcore.File{}
	for _, input := range plan.Inputs {
		file, err := simcore.HashFile(input.Path)
		if err != nil {
			return err
		}
		if file.SHA256 != input.SHA256 {
			return fmt.Errorf("%s has changed since %s was planned", input.Path, plan.Experiment)
		}
		files[[2]string{input.Param, input.Level}] = file
	}
	for _, scenario := range plan.Scenarios {
		for p, value := range scenario.Values {
			param := plan.Params[p]
			file, isFile := files[[2]string{param.Name, value.String()}]
			switch {
			case isFile:
				scenario.Values[p] = simcore.FileValue(value.String(), file)
			case param.Kind == simcore.KindData && value.IsSet():
				scenario.Values[p] = simcore.Data(jsonValue(param.Kind, value))
			case param.Kind == simcore.KindText && param.Unset == "":
				// Empty text is stored as NULL.
				scenario.Values[p] = simcore.Text(value.String())
			}
		}
	}
	return nil
}
