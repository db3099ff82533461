package experiment

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// newPlan lays out the columns and scenarios of a spec, with no runs yet.
func newPlan(s *spec.Spec) (*results.Plan, error) {
	d := s.Description
	version, err := versionOf(d.Version)
	if err != nil {
		return nil, err
	}
	plan := &results.Plan{Experiment: s.Name, Study: d.Name, ModelVersion: version, Seed: s.Seed, Replications: s.Replications, Spec: s.Text}
	plan.Length = d.Length
	for _, p := range d.Params {
		axis := 1 + slices.IndexFunc(s.Axes, func(a spec.Axis) bool { return slices.Contains(a.Params, p.Name) })
		plan.Params = append(plan.Params, results.PlanParam{
			Name: p.Name, Label: p.Label, Kind: p.Kind, Unit: p.Unit, Unset: p.Unset, Axis: axis,
		})
	}
	addChosenAxis(plan, s)
	for _, m := range d.Metrics {
		if m.Aside {
			m.Weight = ""
		}
		plan.Metrics = append(plan.Metrics, results.PlanMetric{
			Name: m.Name, Label: m.Label, Unit: m.Unit, Weight: m.Weight,
			Count: m.Count, Headline: m.Headline, Reference: m.Reference, Horizon: m.Horizon,
			Better: m.Better, ChecksumOf: m.ChecksumOf,
		})
	}
	for _, record := range d.Records {
		if slices.Contains(s.Records, record.Name) {
			planned := results.PlanRecord{Name: record.Name}
			for _, column := range record.Columns {
				planned.Columns = append(planned.Columns, results.PlanColumn{Name: column.Name, Kind: column.Kind})
			}
			plan.Records = append(plan.Records, planned)
		}
	}
	if study, ok := s.Study.(command.Study); ok {
		plan.OpenMetrics = true
		plan.Setup = json.RawMessage(simcore.Data(study.Config).String())
	}
	if len(s.Programs) > 0 {
		plan.Setup = json.RawMessage(simcore.Data(s.Programs).String())
	}
	if len(s.Metrics) > 0 {
		plan.Definitions = json.RawMessage(simcore.Data(s.Metrics).String())
	}
	plan.Dir, err = filepath.Abs(filepath.Dir(s.Source))
	if err != nil {
		return nil, err
	}
	expand(plan, s)
	if len(plan.Scenarios) == 0 {
		return nil, fmt.Errorf("%s: exclude leaves no scenario", s.Source)
	}
	listInputs(plan)
	return plan, s.Analysis.ApplyTo(plan)
}

// addChosenAxis puts the parameters that a search or a study of sensitivity chooses on one last axis, with all that a rival changes.
func addChosenAxis(plan *results.Plan, s *spec.Spec) {
	plan.Question = s.Question()
	axis := len(s.Axes) + 1
	for _, dimension := range s.Dimensions() {
		plan.Params[plan.ParamIndex(dimension.Param)].Axis = axis
	}
	if s.Search == nil {
		return
	}
	for _, rival := range s.Search.Rivals {
		for name := range rival.Params {
			plan.Params[plan.ParamIndex(name)].Axis = axis
		}
	}
	plan.Stage = spec.StageColumn
	plan.Params = slices.Insert(plan.Params, 0, results.PlanParam{Name: plan.Stage, Kind: simcore.KindText, Axis: axis})
}

// expand adds every combination of levels that is not excluded. The last axis moves fastest.
func expand(plan *results.Plan, s *spec.Spec) {
	values := make([]simcore.Value, len(plan.Params))
	for i, param := range plan.Params {
		values[i] = s.Fixed[param.Name]
	}
	isExcluded := exclusion(s)
	var visit func(axes []spec.Axis)
	visit = func(axes []spec.Axis) {
		if len(axes) == 0 {
			last := len(plan.Scenarios)
			plan.Scenarios = append(plan.Scenarios, results.Scenario{Values: slices.Clone(values)})
			if isExcluded(plan, last) {
				plan.Scenarios = plan.Scenarios[:last]
			}
			return
		}
		for _, level := range axes[0].Levels {
			for i, name := range axes[0].Params {
				values[plan.ParamIndex(name)] = level[i]
			}
			visit(axes[1:])
		}
	}
	visit(s.Axes)
}

// exclusion returns a function that reports whether any [[exclude]] of the spec matches a scenario.
func exclusion(s *spec.Spec) func(plan *results.Plan, scenario int) bool {
	var matchers []func(*results.Plan, int) bool
	for _, selector := range s.Exclude {
		matchers = append(matchers, selector.Matcher())
	}
	return func(plan *results.Plan, scenario int) bool {
		return slices.ContainsFunc(matchers, func(matches func(*results.Plan, int) bool) bool { return matches(plan, scenario) })
	}
}

// listInputs adds to a plan each file that is among its values, once.
func listInputs(plan *results.Plan) {
	type use struct {
		param int
		value simcore.Value
	}
	listed := map[use]bool{}
	for _, scenario := range plan.Scenarios {
		for p, value := range scenario.Values {
			file, ok := value.File()
			if !ok || listed[use{p, value}] {
				continue
			}
			listed[use{p, value}] = true
			plan.Inputs = append(plan.Inputs, results.PlanInput{
				Param: plan.Params[p].Name, Level: value.String(), Path: fromSpec(plan.Dir, file.Path), SHA256: file.SHA256,
			})
		}
	}
}

// listProgramInputs adds to a plan's inputs the levels that name a program's data files.
// Those are cases, as job logs are, and not rival settings.
func (e *Experiment) listProgramInputs() {
	study, ok := e.study.(command.Study)
	if !ok {
		return
	}
	e.Plan.Inputs = nil
	listed := map[results.PlanInput]bool{}
	swept := e.Plan.Swept()
	for s, planned := range e.Plan.Scenarios {
		for _, p := range swept {
			name := e.Plan.Params[p].Name
			file, isData := study.DataFile(name, planned.Values[p], e.scenarios[s].model.Inputs)
			input := results.PlanInput{Param: name, Level: planned.Values[p].String(), Path: file.Path, SHA256: file.SHA256}
			if isData && !listed[input] {
				listed[input] = true
				input.Path = fromSpec(e.Plan.Dir, input.Path)
				e.Plan.Inputs = append(e.Plan.Inputs, input)
			}
		}
	}
}

// maxExtensions bounds Plan.Extensions. A program has a version for each scenario whose arguments differ.
const maxExtensions = 20

// listExtensions records the versions of policies and readers in the plan, so that a later command can say which has changed.
func (e *Experiment) listExtensions() {
	for i := 0; i < len(e.scenarios) && !e.RunsPrograms(); i++ {
		for _, declared := range e.scenarios[i].model.Extensions {
			version, _ := versionOf(declared) // It has not failed for the run ids.
			if len(e.Plan.Extensions) < maxExtensions && !slices.Contains(e.Plan.Extensions, version) {
				e.Plan.Extensions = append(e.Plan.Extensions, version)
			}
		}
	}
}
