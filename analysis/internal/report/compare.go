package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/figure"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/stats"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// An Inquiry compares the scenarios of an experiment in some of its metrics.
type Inquiry struct {
	Metrics    []int // indexes in the plan
	Measure    paired.Measure
	Confidence float64
	// ForPrograms asks for every digit, and for levels in place of their names.
	ForPrograms bool
}

// An Answer is the outcome of an inquiry.
type Answer struct {
	Grid
	// Notes introduce the grid, and Warnings say what it lacks.
	Notes, Warnings []string
	// Failure is not nil if the grid has no data.
	Failure error
	// Forest lays out a forest plot of the comparisons. It is nil in an answer of Best.
	Forest func() (*figure.Rendering, error)
}

// A comparison is one scenario against its baseline, in one metric.
type comparison struct {
	design.Match
	paired.Result
	metric int
	// estimate has an infinite end where it is of a ratio whose baseline's mean may be 0.
	estimate summaries.Estimate
	// pHolm and pSignHolm are the p-values of the t test and the sign test, each corrected for all the comparisons made together.
	pHolm, pSignHolm float64
	note             string
}

// pair measures each match in each metric. The baselines are scenarios of another experiment, or of this one.
func (e *Experiment) pair(q Inquiry, other *Experiment, matches []design.Match) ([]comparison, error) {
	var comparisons []comparison
	var p, pSign []float64
	for _, m := range q.Metrics {
		for _, match := range matches {
			result, err := paired.Pair(e.Plan.Metrics[m].Name, q.Measure,
				paired.Term{Of: e.runs, Scenarios: []int{match.Scenario}, Sign: 1},
				paired.Term{Of: other.runs, Scenarios: []int{match.Baseline}, Sign: -1})
			if err != nil {
				return nil, err
			}
			interval := result.Effect.Interval(q.Confidence)
			c := comparison{Match: match, Result: result, metric: m}
			c.estimate = summaries.Estimate{Mean: result.Effect.Mean, Low: interval.Low, High: interval.High, N: result.N}
			c.note = e.noteOn(c, q.Measure, other)
			comparisons = append(comparisons, c)
			p, pSign = append(p, result.Effect.P), append(pSign, result.Score.P())
		}
	}
	p, pSign = stats.Holm(p), stats.Holm(pSign)
	for i := range comparisons {
		comparisons[i].pHolm, comparisons[i].pSignHolm = p[i], pSign[i]
	}
	return comparisons, nil
}

// noteOn lists all that qualifies a comparison.
func (e *Experiment) noteOn(c comparison, measure paired.Measure, other *Experiment) string {
	notes := c.Notes()
	say := func(applies bool, what string) {
		if applies {
			notes = append(notes, what)
		}
	}
	isItself := other == e && c.Scenario == c.Baseline
	say(!isItself && paired.Same(e.runs, c.Scenario, other.runs, c.Baseline), "changed nothing: every pair of runs gave the same results")
	say(measure == paired.GeometricRatio, "geometric mean")
	say(c.N == 0, "no data")
	say(c.N == 1 && !c.Batched, "one run, so no interval")
	showsEffect := c.Effect.P < 1
	say(c.Effect.Flat && c.Effect.Doubted() && showsEffect && c.N < stats.EnoughEqualRuns,
		"every replication gives the same value, but they are too few to rule out one that differs")
	say(c.Ambiguous, "against "+design.Name(other.Plan, c.Baseline))
	return strings.Join(notes, "; ")
}

// ToBaseline compares every scenario with the one that differs only in having the baseline's levels.
// With no baseline it takes the first level of the first axis that is no input file.
func (e *Experiment) ToBaseline(q Inquiry, baseline design.Selector) (*Answer, error) {
	name, swept := e.Plan.Experiment, e.Plan.Swept()
	if baseline == nil {
		baseline = design.DefaultBaseline(e.Plan)
	}
	switch {
	case swept == nil:
		return nil, invalid.Errorf("%s sweeps no parameter, so there is nothing to compare", name)
	case baseline == nil:
		return nil, invalid.Errorf("%s sweeps only its inputs, and one is no baseline for another; "+
			"to compare them all the same, say --baseline %s=FILE", name, e.Plan.Params[swept[0]].Name)
	}
	matches, unmatched := e.runs.Baselines(baseline)
	if len(matches) == 0 {
		return nil, invalid.Errorf("%s has nothing to compare with that baseline", name)
	}
	var words []string
	for _, p := range swept {
		if levels := baseline[e.Plan.Params[p].Name]; levels != nil {
			words = append(words, e.Plan.Params[p].Name+" = "+levels[0])
		}
	}
	against := strings.Join(words, ", ")
	if !q.ForPrograms {
		against = cmp.Or(design.NameOf(e.Plan, baseline), against)
	}
	a := &Answer{Notes: []string{fmt.Sprintf("each scenario's %s to the one with %s", q.Measure, against)}}
	return a, e.fill(a, q, e, against, matches, unmatched)
}

// Against compares every scenario with those of another experiment that have the same levels of the parameters
// which either sweeps. The other must have the metrics too, and is called by that name.
func (e *Experiment) Against(q Inquiry, other *Experiment, name string) (*Answer, error) {
	for _, m := range q.Metrics {
		if metric := e.Plan.Metrics[m].Name; other.Plan.MetricIndex(metric) < 0 {
			return nil, invalid.Errorf("the plan of %s to compare with has no metric %s", other.Plan.Experiment, metric)
		}
	}
	matches, unmatched, otherUnmatched := design.Across(e.Plan, other.Plan)
	if len(matches) == 0 || len(q.Metrics) == 0 {
		return nil, invalid.Errorf("%s and %s have no scenario and metric in common", e.Plan.Experiment, name)
	}
	a := &Answer{Notes: []string{fmt.Sprintf("each scenario's %s to the same one of %s", q.Measure, name)}}
	if changes := changesFrom(other.Plan, e.Plan); changes != nil {
		a.Notes = append(a.Notes, fmt.Sprintf("what differs from %s: %s", name, strings.Join(changes, "; ")))
	}
	a.warnUnmatched(other.Plan, name, otherUnmatched)
	return a, e.fill(a, q, other, name, matches, unmatched)
}

// changesFrom lists what two plans fix differently.
func changesFrom(old, plan *results.Plan) (changes []string) {
	note := func(what, from, to string) {
		if from != to {
			changes = append(changes, fmt.Sprintf("%s, from %.60s to %.60s", what, from, to))
		}
	}
	note("the study", old.Study, plan.Study)
	note("the model's version", old.ModelVersion, plan.ModelVersion)
	note("the seed", fmt.Sprint(old.Seed), fmt.Sprint(plan.Seed))
	for p, param := range plan.Params {
		q := old.ParamIndex(param.Name)
		if q >= 0 && param.Axis == 0 && old.Params[q].Axis == 0 {
			note(param.Name, design.Level(old, 0, q), design.Level(plan, 0, p))
		}
	}
	return changes
}

func (a *Answer) warnUnmatched(plan *results.Plan, name string, scenarios []int) {
	if len(scenarios) == 0 {
		return
	}
	warning := fmt.Sprintf("there is nothing to compare with %s of %s:", plural.Count(len(scenarios), "scenario"), name)
	for _, s := range scenarios[:min(len(scenarios), maxListed)] {
		warning += "\n  " + design.Name(plan, s)
	}
	a.Warnings = append(a.Warnings, warning)
}

// fill gives an answer a row for each match and metric, and one for each scenario that has no match.
func (e *Experiment) fill(a *Answer, q Inquiry, other *Experiment, against string, matches []design.Match, unmatched []int) error {
	comparisons, err := e.pair(q, other, matches)
	if err != nil {
		return err
	}
	a.warnUnmatched(e.Plan, e.Plan.Experiment, unmatched)
	a.Grid = e.comparisonGrid(q, against, comparisons, unmatched)
	a.Forest = func() (*figure.Rendering, error) { return e.forest(q, against, comparisons) }
	empty := len(slices.DeleteFunc(slices.Clone(comparisons), func(c comparison) bool { return c.N > 0 }))
	if empty == len(matches)*len(q.Metrics) {
		a.Failure = errors.New("the comparison has no data: no replication has a value on both sides")
	} else if empty > 0 {
		a.Warnings = append(a.Warnings, plural.Phrase(empty, "comparison has", "comparisons have")+
			" no data: no replication has a value on both sides")
	}
	return nil
}

// Best lists the scenarios that may be the best of their group in each metric, from the best mean to the worst.
// A group has the same input files, and the same levels of the parameters within. With the inquiry's confidence,
// its truly best is listed. maximise, unless it is nil, overrides the metrics' own directions.
func (e *Experiment) Best(q Inquiry, maximise *bool, within []string) (*Answer, error) {
	a := &Answer{Failure: errors.New("the comparison has no data: in every group some scenario has no value")}
	a.Columns = append(e.levelNames(), "metric", "mean", columnOf(q.Measure), "ci_low", "ci_high", "n", "note")
	layout := e.layoutFor(q)
	groups := design.RivalGroups(e.Plan, within)
	for _, m := range q.Metrics {
		better := cmp.Or(directionOf(maximise), e.better(m))
		contest := paired.Contest{Metric: e.Plan.Metrics[m].Name, Highest: better == simcore.Higher, Risk: 1 - q.Confidence}
		var matches []design.Match
		var beaten, undecidable int
		for _, group := range groups {
			standings, err := contest.Standings(e.runs, group)
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(standings, func(s paired.Standing) bool { return s.NoValue }) {
				undecidable++
			}
			for _, standing := range standings {
				if standing.Beaten {
					beaten++
				} else {
					matches = append(matches, design.Match{Scenario: standing.Scenario, Baseline: standing.Leader})
				}
			}
		}
		contenders, err := e.pair(Inquiry{Metrics: []int{m}, Measure: q.Measure, Confidence: q.Confidence}, e, matches)
		if err != nil {
			return nil, err
		}
		for _, c := range contenders {
			mean := layout.number(e.estimate(c.Scenario, m).Mean, 4)
			a.Rows = append(a.Rows, slices.Concat(layout.levels(c.Scenario), []any{layout.metric(m), mean}, layout.effect(c), []any{orNull(c.note)}))
		}
		if decided := len(groups) - undecidable; decided > 0 {
			a.Failure = nil
			groupsMeant := "1 group"
			if decided > 1 {
				groupsMeant = fmt.Sprintf("each of %d groups", decided)
			}
			a.Notes = append(a.Notes, fmt.Sprintf("with %s confidence these include the %s in %s; %s beaten. "+
				"Each %s is to the %[2]s mean of its group.", percent(q.Confidence), extreme(better),
				groupsMeant, plural.Phrase(beaten, "other is", "others are"), q.Measure))
		}
		if undecidable > 0 {
			a.Warnings = append(a.Warnings, fmt.Sprintf("in %d of %s the scenarios could not be compared, since one has no value of %s; "+
				"it is listed with the others, and none is called the best", undecidable, plural.Count(len(groups), "group"), contest.Metric))
		}
		if better == "" {
			a.Notes = append(a.Notes, fmt.Sprintf("nothing declares whether lower or higher %s is better, so this looks for the lowest; "+
				"--maximise looks for the highest", contest.Metric))
		}
	}
	return a, nil
}
