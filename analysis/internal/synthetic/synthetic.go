// Package synthetic runs small experiments in memory, for the tests and the calibration of the statistics.
package synthetic

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// A Model makes one run.
type Model func(simcore.Replication) simcore.Result

// A Scenario is a model at some levels of the parameters. All scenarios of an experiment name the same ones.
type Scenario struct {
	Levels map[string]string
	Model  Model
	// AtLength, if set, makes the model for runs of some length, and Length is the one to start with.
	AtLength func(length int) Model
	Length   int
	// Fixed says that the model has no randomness.
	Fixed bool
}

// An Experiment is a window.Source whose scenarios share their seeds, as a real one's do.
type Experiment struct {
	plan      results.Plan
	scenarios []Scenario
	runs      [][]simcore.Result
}

// New runs that many replications of each scenario. Each parameter has an axis of its own, and every scenario is tested for warm-up.
func New(seed, replications int, scenarios ...Scenario) *Experiment {
	e := &Experiment{scenarios: slices.Clone(scenarios), runs: make([][]simcore.Result, len(scenarios))}
	e.plan = results.Plan{Experiment: "synthetic", Seed: int64(seed), Replications: replications}
	for i, name := range slices.Sorted(maps.Keys(scenarios[0].Levels)) {
		e.plan.Params = append(e.plan.Params, results.PlanParam{Name: name, Kind: simcore.KindText, Axis: i + 1})
	}
	swept := e.plan.Params
	if scenarios[0].AtLength != nil {
		e.plan.Length = "length"
		e.plan.Params = append(e.plan.Params, results.PlanParam{Name: e.plan.Length, Kind: simcore.KindInt})
	}
	for s, scenario := range scenarios {
		planned := results.Scenario{SteadyState: true, Values: make([]simcore.Value, len(e.plan.Params))}
		for p, param := range swept {
			planned.Values[p] = simcore.Text(scenario.Levels[param.Name])
		}
		e.plan.Scenarios = append(e.plan.Scenarios, planned)
		if scenario.AtLength != nil {
			e.SetLength(s, scenario.Length)
		}
		e.Replicate(s, replications)
		e.declare(e.runs[s][0])
	}
	return e
}

// declare adds the metrics of a result to the plan.
func (e *Experiment) declare(result simcore.Result) {
	for _, name := range slices.Sorted(maps.Keys(result.Metrics)) {
		if e.plan.MetricIndex(name) < 0 {
			e.plan.Metrics = append(e.plan.Metrics, results.PlanMetric{Name: name})
		}
		if _, ok := result.Series[name]; ok {
			e.plan.Metrics[e.plan.MetricIndex(name)].Weight = "observations"
		}
	}
}

// SetLength gives a scenario's model another length, and forgets its runs.
func (e *Experiment) SetLength(scenario, length int) {
	planned := &e.plan.Scenarios[scenario]
	planned.Values[e.plan.ParamIndex(e.plan.Length)] = simcore.Int(length)
	planned.Runs, e.runs[scenario] = nil, nil
	e.scenarios[scenario].Model = e.scenarios[scenario].AtLength(length)
}

// Replicate brings a scenario up to that many runs.
func (e *Experiment) Replicate(scenario, count int) {
	planned := &e.plan.Scenarios[scenario]
	if e.scenarios[scenario].Fixed {
		count = 1
	}
	for len(planned.Runs) < count {
		seed := uint64(e.plan.Seed)<<32 + uint64(len(planned.Runs)) + 1
		if e.scenarios[scenario].Fixed {
			seed = 0
		}
		planned.Runs = append(planned.Runs, results.PlannedRun{Seed: seed})
		e.runs[scenario] = append(e.runs[scenario], e.scenarios[scenario].Model(simcore.Replication{Seed: seed}))
	}
}

// Summarise analyses the runs at 95% confidence. Runs in memory cannot fail to be read, so only a bad rule makes it panic.
func (e *Experiment) Summarise(rule window.Rule) *window.Experiment {
	summary, err := window.Summarise(context.Background(), e, rule, 0.95)
	if err != nil {
		panic(err)
	}
	return window.NewExperiment(e, summary)
}

// Plan implements window.Source.
func (e *Experiment) Plan() *results.Plan { return &e.plan }

// Run implements window.Source.
func (e *Experiment) Run(scenario, r int) window.Run { return run{&e.plan, e.runs[scenario][r]} }

type run struct {
	plan   *results.Plan
	result simcore.Result
}

func (run) OK() bool     { return true }
func (run) Failed() bool { return false }

func (r run) Metric(m int) float64 {
	if value, ok := r.result.Metrics[r.plan.Metrics[m].Name]; ok {
		return value
	}
	return math.NaN()
}

func (r run) Series() ([]simcore.Series, error) {
	series := make([]simcore.Series, len(r.plan.Metrics))
	for m, metric := range r.plan.Metrics {
		series[m] = r.result.Series[metric.Name]
	}
	return series, nil
}

// Metric is the name of the only metric of most models.
const Metric = "y"

// Number makes a result of one plain number.
func Number(y float64) simcore.Result { return simcore.Result{Metrics: map[string]float64{Metric: y}} }

// AddList adds a series whose observations are a step of time apart, in at most 200 bins.
func AddList(result *simcore.Result, name string, step float64, values []float64) {
	tally := simcore.NewTally(0, step*float64(len(values)), min(200, len(values)))
	for i, value := range values {
		tally.Observe(step*(float64(i)+0.5), value)
	}
	result.AddSeries(name, tally)
}

// List makes a result of one series.
func List(step float64, values []float64) (result simcore.Result) {
	AddList(&result, Metric, step, values)
	return result
}
