// Package precision decides how many replications each scenario gets, and how long they are, a stage at a time.
//
// Length comes first (length.go): more replications of runs that have not settled would only close in on a biased mean.
// Then the count grows until the interval is narrow enough, by the rule in package stats.
//
// A stage depends on nothing but the results of the runs planned so far, so workers, interruptions and runs that
// happen to be stored cannot change where a scenario stops. A scenario waits only for those that it is compared with.
package precision

import (
	"fmt"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/stats"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
)

// A Goal is how precise the estimates must be; package analysis describes its parts.
type Goal struct {
	Metrics              []string
	Relative, Confidence float64
	Max                  int
	Baseline             design.Selector
	// Racing stops the scenarios that are surely beaten in the first metric, by rivals equal in the parameters Within.
	Racing, Highest bool
	Within          []string
	// Longest has the greatest length to which each scenario's runs may grow. It is nil if none may.
	Longest []float64
}

// A Stage is the next number of replications of each scenario, and the scenarios that stop without the precision.
type Stage struct {
	Counts []int
	// Lengths has the new length of each scenario whose runs are to be replaced by longer ones.
	Lengths map[int]float64
	// Short are at the maximum. Unsettled have no steady state to close in on. Beaten are surely not the best.
	Short, Unsettled, Beaten []string
}

// A stager works out one stage.
type stager struct {
	Goal
	*window.Experiment
	Stage
}

// Next returns the stage that follows the experiment's plan.
func (g Goal) Next(e *window.Experiment) (Stage, error) {
	plan := e.Plan()
	st := stager{Goal: g, Experiment: e, Stage: Stage{Lengths: map[int]float64{}}}
	for _, scenario := range plan.Scenarios {
		st.Counts = append(st.Counts, len(scenario.Runs))
	}
	if (g.Racing || len(g.Baseline) > 0) && slices.ContainsFunc(design.Selector{}.Pick(plan), st.hasRunsToCome) {
		return st.Stage, nil
	}
	beaten, err := st.beaten()
	if err != nil {
		return st.Stage, err
	}
	baselines, serves := st.baselines()
	held := st.lengthen(baselines, beaten)
	for s, scenario := range plan.Scenarios {
		baseline, isPaired := baselines[s]
		sides := []int{s}
		if isPaired {
			sides = append(sides, baseline)
		}
		waits := window.Finished(e, s) < len(scenario.Runs)
		// Such a scenario grows with those that are compared with it.
		isOnlyBaseline := serves[s] && !isPaired
		switch {
		case scenario.Deterministic() || waits || held[s] || isOnlyBaseline:
		case st.unsettled(sides...) != "":
			st.Unsettled = append(st.Unsettled, fmt.Sprintf("%s (%s)", design.Name(plan, s), st.unsettled(sides...)+st.atLimit(s)))
		case beaten[s]:
			st.Beaten = append(st.Beaten, design.Name(plan, s))
		default:
			if err := st.grow(sides); err != nil {
				return st.Stage, err
			}
		}
	}
	return st.Stage, nil
}

// hasRunsToCome reports whether some planned run of a scenario has neither finished nor failed.
func (st *stager) hasRunsToCome(s int) bool {
	return window.Finished(st.Experiment, s)+st.Summary.Scenarios[s].Failed < len(st.Plan().Scenarios[s].Runs)
}

// estimates returns a scenario's estimates of the goal's metrics.
func (st *stager) estimates(scenario int) (estimates []summaries.Estimate) {
	for m, estimate := range st.Summary.Scenarios[scenario].Estimates {
		if slices.Contains(st.Metrics, st.Plan().Metrics[m].Name) {
			estimates = append(estimates, estimate)
		}
	}
	return estimates
}

// unsettled gives the reason why a metric of the goal has not settled in one of the scenarios, or "".
func (st *stager) unsettled(scenarios ...int) string {
	for _, s := range scenarios {
		for _, estimate := range st.estimates(s) {
			if estimate.Unsettled() {
				return estimate.Trouble
			}
		}
	}
	return ""
}

// baselines returns the baseline of each scenario that has one, and the set of those baselines.
func (st *stager) baselines() (of map[int]int, serves map[int]bool) {
	if len(st.Baseline) == 0 {
		return nil, nil
	}
	of, serves = map[int]int{}, map[int]bool{}
	matches, _ := st.Baselines(st.Baseline)
	for _, match := range matches {
		of[match.Scenario] = match.Baseline
		serves[match.Baseline] = true
	}
	return of, serves
}

// beaten finds the scenarios that are surely not the best. Every stage is another chance to be wrong, and takes a share of the risk.
func (st *stager) beaten() (map[int]bool, error) {
	if !st.Racing || st.Plan().MetricIndex(st.Metrics[0]) < 0 {
		return nil, nil
	}
	looks := 1
	for count := max(2, st.Plan().Replications); count < st.Max; count = stats.NextCount(count, 0) {
		looks++
	}
	contest := paired.Contest{Metric: st.Metrics[0], Highest: st.Highest, Risk: (1 - st.Confidence) / float64(looks)}
	beaten := map[int]bool{}
	for _, field := range design.RivalGroups(st.Plan(), st.Within) {
		standings, err := contest.Standings(st.Experiment, field)
		if err != nil {
			return nil, err
		}
		for _, standing := range standings {
			beaten[standing.Scenario] = standing.Beaten
		}
	}
	return beaten, nil
}

// grow gives a scenario, and its baseline if it has one, the replications that its neediest metric asks for.
func (st *stager) grow(sides []int) error {
	var worst stats.Need
	for _, metric := range st.Metrics {
		values, interval, err := st.values(metric, sides)
		if err != nil {
			return err
		}
		need := stats.NeedOf(values, interval, st.Relative, st.Confidence)
		worst = stats.Need{
			Lack: max(worst.Lack, need.Lack), Growth: max(worst.Growth, need.Growth), Reached: max(worst.Reached, need.Reached),
		}
	}
	if worst.Lack == stats.LacksNothing {
		return nil
	}
	plan := st.Plan()
	count := len(plan.Scenarios[sides[0]].Runs)
	if count >= st.Max && worst.Lack != stats.LacksMargin {
		st.Short = append(st.Short, fmt.Sprintf("%s (%s)", design.Name(plan, sides[0]), shortfall(worst)))
	}
	for _, s := range sides {
		if !plan.Scenarios[s].Deterministic() {
			st.Counts[s] = max(st.Counts[s], min(stats.NextCount(count, worst.Growth), st.Max))
		}
	}
	return nil
}

// values returns what must be precise, and its interval. Differences from a baseline are moved to that
// baseline's mean, which is then what the precision is relative to: their own may well be 0.
func (st *stager) values(metric string, sides []int) ([]float64, stats.Interval, error) {
	m := st.Plan().MetricIndex(metric)
	if m < 0 {
		return nil, stats.NoInterval(), nil
	}
	if len(sides) == 1 {
		estimate := st.Summary.Scenarios[sides[0]].Estimates[m]
		return estimate.Values, stats.Interval{Low: estimate.Low, High: estimate.High}, nil
	}
	result, err := paired.Against(st.Experiment, metric, paired.Difference, sides[0], sides[1])
	shift := st.Summary.Scenarios[sides[1]].Estimates[m].Mean - result.Effect.Mean
	for r := range result.Values {
		result.Values[r] += shift
	}
	return result.Values, stats.MeanInterval(result.Values, stats.Shape{}, st.Confidence), err
}

// shortfall says what a scenario that has reached the maximum still lacks.
func shortfall(need stats.Need) string {
	switch {
	case need.Lack == stats.LacksValues:
		return "too few runs have a value"
	case need.Lack == stats.LacksSpread:
		return "every run gives the same value, which so few cannot show to be the rule"
	case need.Lack == stats.LacksSymmetry:
		return fmt.Sprintf("±%.3g%%, but too skewed for so few runs", 100*need.Reached)
	case math.IsInf(need.Reached, 0):
		return "the mean is 0"
	}
	return fmt.Sprintf("±%.3g%%", 100*need.Reached)
}
