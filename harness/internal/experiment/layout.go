package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// A designer lays out the plan of a search or a study of sensitivity, whose scenarios no axis lists.
type designer struct {
	*Experiment
	spec       *spec.Spec
	isExcluded func(plan *results.Plan, scenario int) bool
	// contexts are the scenarios of the spec's axes, in which the chosen parameters are still unset.
	contexts []results.Scenario
	settings map[string]*setting // by keyOf their values

	// toCome is the most runs that a search will yet add, and winnerless names the contexts in which it has ended with no winner.
	toCome     int
	winnerless []string
}

// design lays out the first plan of a spec that asks a question. The experiment's plan has the contexts until then.
func (e *Experiment) design(ctx context.Context, s *spec.Spec) error {
	e.study = s.Study
	e.designer = &designer{
		Experiment: e, spec: s, isExcluded: exclusion(s), contexts: e.Plan.Scenarios,
		settings: map[string]*setting{},
	}
	layOut := e.designer.layOutSensitivity
	if s.Search != nil {
		layOut = e.designer.beginSearch
	}
	_, err := Interruptibly(ctx, func() (*Experiment, error) { return e, layOut(ctx) })
	return err
}

// A setting is a value for every parameter, with its model or the reason why it has none.
type setting struct {
	values []simcore.Value
	scenario
	err error
}

var errExcluded = errors.New("exclude leaves it out")

func keyOf(values []simcore.Value) string { return fmt.Sprintf("%q", values) }

// settingOf prepares some values, once.
func (d *designer) settingOf(ctx context.Context, values []simcore.Value) *setting {
	key := keyOf(values)
	if known := d.settings[key]; known != nil {
		return known
	}
	s := &setting{values: values}
	alone := &results.Plan{Params: d.Plan.Params, Scenarios: []results.Scenario{{Values: values}}}
	if d.isExcluded(alone, 0) {
		s.err = errExcluded
	} else {
		s.scenario, s.err = d.prepareOne(ctx, values, d.shared)
	}
	if ctx.Err() == nil {
		d.settings[key] = s
	}
	return s
}

// at returns a context's values with those of a point in the unit cube.
func (d *designer) at(context results.Scenario, point []float64) []simcore.Value {
	values := slices.Clone(context.Values)
	for i, dimension := range d.spec.Dimensions() {
		values[d.Plan.ParamIndex(dimension.Param)] = dimension.At(point[i])
	}
	return values
}

// with returns values with some replaced.
func (d *designer) with(values []simcore.Value, changes simcore.Params) []simcore.Value {
	values = slices.Clone(values)
	for name, value := range changes {
		values[d.Plan.ParamIndex(name)] = value
	}
	return values
}

// describe gives the values of some parameters, as in "policy = easy, load = 0.7".
func (d *designer) describe(values []simcore.Value, params []string) string {
	parts := make([]string, len(params))
	for i, name := range params {
		p := d.Plan.ParamIndex(name)
		parts[i] = name + " = " + d.Plan.Params[p].Level(values[p])
	}
	return strings.Join(parts, ", ")
}

// sweptNames lists the parameters that tell contexts apart.
func (d *designer) sweptNames() (names []string) {
	for _, axis := range d.spec.Axes {
		names = append(names, axis.Params...)
	}
	return names
}

// run plans the setting's run that has the seed of a replication. Where the model has
// only so many runs, place says which of them it is.
func (s *setting) run(specSeed int64, replication, place int) results.PlannedRun {
	if s.model.Deterministic {
		return results.PlannedRun{ID: s.runID(0, 0)}
	}
	seed := replicationSeed(specSeed, replication)
	return results.PlannedRun{ID: s.runID(seed, s.number(place)), Seed: seed}
}

// limit is how many runs the setting has at all, or 0 for no limit.
func (s *setting) limit() int {
	if s.model.Deterministic {
		return 1
	}
	return s.model.Replications
}

// runs plans the spec's number of replications of a setting, with the seeds that follow some skipped ones.
func (d *designer) runs(s *setting, skipped int) (runs []results.PlannedRun) {
	count := d.spec.Replications
	if limit := s.limit(); limit > 0 && (limit < count || !d.spec.HasReplications) {
		count = limit
	}
	for place := range count {
		runs = append(runs, s.run(d.Plan.Seed, skipped+place+1, place))
	}
	return runs
}

// An entry is a scenario of a plan in the making.
type entry struct {
	*setting
	stage string
	runs  []results.PlannedRun
}

// adopt makes the entries the experiment's scenarios.
func (d *designer) adopt(entries []*entry, settings analysis.Settings) error {
	plan := *d.Plan
	plan.Scenarios, plan.Inputs = nil, nil
	var scenarios []scenario
	for _, e := range entries {
		values := slices.Clone(e.values)
		if plan.Stage != "" {
			values[plan.ParamIndex(plan.Stage)] = simcore.Text(e.stage)
		}
		plan.Scenarios = append(plan.Scenarios, results.Scenario{Values: values, SteadyState: e.model.SteadyState, Runs: e.runs})
		scenarios = append(scenarios, e.scenario)
	}
	listInputs(&plan)
	if err := settings.ApplyTo(&plan); err != nil {
		return err
	}
	*d.Plan = plan
	d.scenarios = scenarios
	d.listProgramInputs()
	d.listFiles()
	return nil
}
