package experiment

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/harness/internal/outside"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/replay"
)

// Revive prepares a stored plan again. It fails unless this program and the input files would give the very runs that
// the plan names. The spec's programs are read from snapshotDir, or if that is empty from where the user keeps them.
func Revive(
	ctx context.Context, plan *results.Plan, studies []simcore.Study, shared *simcore.Shared, snapshotDir string,
) (*Experiment, error) {
	e, err := prepareStored(ctx, plan, studies, shared, command.OpenSnapshot(snapshotDir))
	if err != nil {
		return nil, err
	}
	if !e.givesPlannedRuns() {
		return nil, errOtherRuns(plan)
	}
	return e, nil
}

func errOtherRuns(plan *results.Plan) error {
	return fmt.Errorf("the runs of %s come from another version of %s, or from other inputs", plan.Experiment, plan.Study)
}

// prepareStored prepares the scenarios of a stored plan.
func prepareStored(
	ctx context.Context, plan *results.Plan, studies []simcore.Study, shared *simcore.Shared, snapshot *command.Snapshot,
) (*Experiment, error) {
	i := slices.IndexFunc(studies, func(study simcore.Study) bool { return study.Describe().Name == plan.Study })
	if i < 0 {
		return nil, fmt.Errorf("%s needs the study %s, which this program does not have", plan.Experiment, plan.Study)
	}
	study, err := withPrograms(studies[i], plan, snapshot)
	if err != nil {
		return nil, fmt.Errorf("the programs of %s: %w", plan.Experiment, err)
	}
	if replaying, ok := study.(replay.Study); ok && len(plan.Definitions) > 0 {
		replaying.Metrics = nil
		if err := json.Unmarshal(plan.Definitions, &replaying.Metrics); err != nil {
			return nil, fmt.Errorf("the metrics of %s: %w", plan.Experiment, err)
		}
		study = replaying
	}
	e := &Experiment{Plan: plan, Snapshot: snapshot, description: study.Describe()}
	e.description.Params = slices.Concat(e.description.Params, undeclared(plan, e.description))
	if err := restoreValues(plan); err != nil {
		return nil, err
	}
	return e, e.prepare(ctx, study, shared)
}

// givesPlannedRuns reports whether the models have the ids that the plan lists.
func (e *Experiment) givesPlannedRuns() bool {
	for s, planned := range e.Plan.Scenarios {
		run := planned.Runs[0]
		if revived := &e.scenarios[s]; revived.runID(run.Seed, revived.number(0)) != run.ID {
			return false
		}
	}
	return true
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

// withPrograms gives a study the programs that a stored plan's spec named: the command, or replay's policies.
func withPrograms(study simcore.Study, plan *results.Plan, snapshot *command.Snapshot) (simcore.Study, error) {
	if len(plan.Setup) == 0 {
		return study, nil
	}
	params := undeclared(plan, study.Describe())
	if replaying, ok := study.(replay.Study); ok {
		var programs outside.Programs
		err := json.Unmarshal(plan.Setup, &programs)
		for i := range programs {
			programs[i].Snapshot, programs[i].Dir = snapshot, cmp.Or(plan.Dir, programs[i].Dir)
		}
		return programs.AddTo(replaying, params), err
	}
	config := command.Config{Snapshot: snapshot}
	err := json.Unmarshal(plan.Setup, &config)
	config.Dir = cmp.Or(plan.Dir, config.Dir)
	return command.Study{Config: config, Params: params}, err
}

// restoreValues gives back their kinds to files and data, which a stored plan has as text.
func restoreValues(plan *results.Plan) error {
	files := map[[2]string]simcore.File{}
	var lacking []error
	for _, input := range plan.Inputs {
		// A command finds its own files, and to it their names are text.
		if plan.OpenMetrics {
			break
		}
		file, err := find(plan, input.SHA256, input.Path, input.Level, filepath.Base(input.Path))
		lacking = append(lacking, err)
		files[[2]string{input.Param, input.Level}] = file
	}
	if err := errors.Join(lacking...); err != nil {
		return err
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
