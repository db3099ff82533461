package experiment

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/simcore"
)

// forgetUnreadLength takes the length parameter out of the plan if some scenario does not read it,
// as a log does not read the number of jobs to generate. It must then be neither advised nor changed.
func (e *Experiment) forgetUnreadLength() {
	if slices.ContainsFunc(e.scenarios, func(s scenario) bool { return !reads(s.model, e.Plan.Length) }) {
		e.Plan.Length = ""
	}
}

// limitLengths gives each steady-state scenario its greatest length, once the length that the spec asked for is known.
// A length that the spec sweeps is what the experiment studies, and is left alone.
func (e *Experiment) limitLengths(summary *analysis.Summary) {
	p := e.Plan.ParamIndex(e.Plan.Length)
	if p < 0 || e.Plan.Params[p].Axis > 0 {
		return
	}
	if e.longest == nil {
		e.longest = make([]float64, len(e.scenarios))
	}
	for s, scenario := range e.scenarios {
		if e.longest[s] == 0 && scenario.model.SteadyState {
			e.longest[s] = e.Precision.Limit(summary.Scenarios[s].Length)
		}
	}
}

// lengthen gives some scenarios new lengths, and no runs. If the study refuses one of
// the lengths, it changes none, lowers that scenario's limit by half and reports false.
func (e *Experiment) lengthen(ctx context.Context, summary *analysis.Summary, lengths map[int]float64) (done bool, err error) {
	p := e.Plan.ParamIndex(e.Plan.Length)
	declared := slices.IndexFunc(e.description.Params, func(param simcore.Param) bool { return param.Name == e.Plan.Length })
	longer := map[int]*setting{}
	for s, length := range lengths {
		next := &setting{values: slices.Clone(e.Plan.Scenarios[s].Values)}
		next.values[p] = simcore.Float(length)
		if e.Plan.Params[p].Kind == simcore.KindInt {
			next.values[p] = simcore.Int(int(length))
		}
		isAllowed := e.description.Params[declared].Range.Contains(length)
		if isAllowed {
			next.scenario, next.err = e.prepareOne(ctx, next.values, e.shared)
		}
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		if !isAllowed || next.err != nil {
			e.longest[s] = max(math.Floor(length/2), summary.Scenarios[s].Length)
			continue
		}
		longer[s] = next
	}
	if len(longer) < len(lengths) {
		return false, nil
	}
	for s, next := range longer {
		planned := &e.Plan.Scenarios[s]
		if e.Plan.AskedLengths == nil {
			e.Plan.AskedLengths = map[int]string{}
		}
		if _, known := e.Plan.AskedLengths[s]; !known {
			e.Plan.AskedLengths[s] = e.Plan.Params[p].Level(planned.Values[p])
		}
		planned.Values, planned.Runs = next.values, nil
		e.scenarios[s] = next.scenario
	}
	return true, nil
}

// lengthened names each scenario whose runs are longer than the spec asked, with both lengths.
func (e *Experiment) lengthened() (names []string) {
	p := e.Plan.ParamIndex(e.Plan.Length)
	for _, s := range slices.Sorted(maps.Keys(e.Plan.AskedLengths)) {
		const form = "%s (%s = %s, not %s)"
		used := e.Plan.Scenarios[s].Values[p]
		names = append(names, fmt.Sprintf(form, analysis.ScenarioName(e.Plan, s), e.Plan.Length, used, e.Plan.AskedLengths[s]))
	}
	return names
}
