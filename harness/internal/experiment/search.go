package experiment

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/search"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// finalSeeds is how many replications' seeds are left to the search, which is more than any budget can use.
const finalSeeds = 1_000_000_000

// A course is the search in one context, as far as the stored runs take it.
type course struct {
	search.Result
	name    string
	context results.Scenario
	// trials are in the order in which they were proposed, and byKey finds them.
	trials []*entry
	byKey  map[string]*entry
	// first is the candidate of the first trial.
	first *search.Candidate
	// refused has the reasons why candidates could not be prepared.
	refused []error
}

// layOutSearch plans every run that the searches have asked for, given these outcomes by run id, and the final tests of
// those that have ended. It goes through each search from its start, so that the plan depends on nothing but the outcomes.
func (d *designer) layOutSearch(ctx context.Context, outcomes map[string]search.Outcome) error {
	goal := *d.spec.Analysis.Search
	var finals, trials []*entry
	var courses []*course
	d.toCome = 0
	d.winnerless = nil
	for _, context := range d.contexts {
		c := d.follow(ctx, context, outcomes)
		if err := ctx.Err(); err != nil {
			return err
		}
		if len(c.trials) == 0 {
			return fmt.Errorf("no candidate of the search can be run: %w", c.refused[0])
		}
		courses = append(courses, c)
		d.toCome += d.toComeIn(c)
		if c.Done && c.Winner == nil {
			d.winnerless = append(d.winnerless, cmp.Or(c.name, d.Plan.Experiment))
		}
		if c.Done && c.Winner != nil {
			test, final, err := d.finalTest(ctx, c, len(finals))
			if err != nil {
				return err
			}
			finals = append(finals, test...)
			goal.Finals = append(goal.Finals, final)
			// With no randomness a final test can be the very run of a trial, which then need not be listed as one.
			c.trials = slices.DeleteFunc(c.trials, func(trial *entry) bool {
				return slices.ContainsFunc(test, func(e *entry) bool { return e.runs[0].ID == trial.runs[0].ID })
			})
		}
		trials = append(trials, c.trials...)
	}
	for _, c := range courses {
		goal.Open = goal.Open || !c.Done
		if !c.Done && c.Winner != nil {
			goal.Leaders = append(goal.Leaders, len(finals)+slices.Index(trials, c.byKey[c.Winner.Key]))
		}
	}
	settings := d.spec.Analysis
	settings.Search = &goal
	settings.Figures = withFigures(settings.Figures, d.searchFigures(courses))
	return d.adopt(append(finals, trials...), settings)
}

// follow takes a context's search as far as the outcomes allow.
func (d *designer) follow(ctx context.Context, context results.Scenario, outcomes map[string]search.Outcome) *course {
	c := &course{name: d.describe(context.Values, d.sweptNames()), context: context, byKey: map[string]*entry{}}
	problem := search.Problem{
		Budget: d.spec.Search.Budget, Batch: d.spec.Search.Batch,
		Rand: simcore.Replication{Seed: uint64(d.Plan.Seed)}.Stream("search"),
	}
	for _, dimension := range d.spec.Search.Over {
		problem.Choices = append(problem.Choices, len(dimension.Choices))
	}
	problem.Key = func(point []float64) string {
		values := make([]simcore.Value, len(point))
		for i, dimension := range d.spec.Search.Over {
			values[i] = dimension.At(point[i])
		}
		return keyOf(values)
	}
	c.Result = search.Run(problem, func(trials []search.Trial) []search.Outcome {
		known := make([]search.Outcome, len(trials))
		complete := true
		for i, trial := range trials {
			e := d.entryOf(ctx, c, trial.Candidate)
			if e.err != nil {
				known[i].Failed = true
				continue
			}
			outcome, isKnown := outcomes[d.runOf(e, trial.Replication).ID]
			outcome.Replications = e.limit()
			known[i] = outcome
			complete = complete && isKnown
		}
		if !complete || ctx.Err() != nil {
			return nil
		}
		return known
	})
	return c
}

func (d *designer) entryOf(ctx context.Context, c *course, candidate *search.Candidate) *entry {
	e := c.byKey[candidate.Key]
	if e != nil {
		return e
	}
	e = &entry{setting: d.settingOf(ctx, d.at(c.context, candidate.Point)), stage: analysis.TrialStage}
	c.byKey[candidate.Key] = e
	if e.err != nil {
		c.refused = append(c.refused, e.err)
	} else {
		c.trials = append(c.trials, e)
		c.first = cmp.Or(c.first, candidate)
	}
	return e
}

// runOf plans a trial's run. A setting that has only so many takes them in order, and then again.
func (d *designer) runOf(e *entry, replication int) results.PlannedRun {
	if e.limit() == 0 {
		e.runs = append(e.runs, e.run(d.Plan.Seed, replication+1, 0))
		return e.runs[len(e.runs)-1]
	}
	place := replication % e.limit()
	for len(e.runs) <= place {
		e.runs = append(e.runs, e.run(d.Plan.Seed, len(e.runs)+1, len(e.runs)))
	}
	return e.runs[place]
}

// finalTest plans the runs of a course's winner and of its rivals, which will stand in the plan from that place on.
func (d *designer) finalTest(ctx context.Context, c *course, place int) (test []*entry, final analysis.Final, err error) {
	final.Winner = place
	contenders := append([]spec.Rival{{Name: spec.WinnerStage}}, d.spec.Search.Rivals...)
	validated := d.with(d.at(c.context, c.Winner.Point), d.spec.Search.Validate)
	for _, contender := range contenders {
		s := d.settingOf(ctx, d.with(validated, contender.Params))
		if err := cmp.Or(s.err, d.checkComplete(s)); err != nil {
			return nil, final, fmt.Errorf("the final test of %s: %w", contender.Name, err)
		}
		if twin := slices.IndexFunc(test, func(e *entry) bool { return e.digest == s.digest }); twin >= 0 {
			final.Notes = append(final.Notes, fmt.Sprintf("%s is the same setting as %s", test[twin].stage, contender.Name))
			continue
		}
		if len(test) > 0 {
			final.Rivals = append(final.Rivals, place+len(test))
		}
		test = append(test, &entry{setting: s, stage: contender.Name, runs: d.runs(s, finalSeeds)})
	}
	winner := test[0]
	final.Params = winner.params
	if winner.model.Deterministic {
		final.Notes = append(final.Notes, "one run, so no interval")
	}
	if winner.limit() > 0 && len(d.spec.Search.Validate) == 0 {
		final.Notes = append(final.Notes, "tested on the very runs or windows that it was chosen on; validate can give it others")
	}
	if len(c.refused) > 0 {
		refused := plural.Count(len(c.refused), "candidate")
		final.Notes = append(final.Notes, fmt.Sprintf("%s could not be run, the first because %v", refused, c.refused[0]))
	}
	return test, final, nil
}

// checkComplete refuses a rival that has no value of a searched parameter, and a use for one.
func (d *designer) checkComplete(s *setting) error {
	for _, name := range d.spec.Analysis.Search.Over {
		p := d.Plan.ParamIndex(name)
		isIgnored := slices.ContainsFunc(s.model.Ignored, func(ignored simcore.Ignored) bool { return ignored.Param == name })
		if !s.values[p].IsSet() && d.Plan.Params[p].Unset == "" && !isIgnored {
			return fmt.Errorf("it needs a value of %s, which has no default", name)
		}
	}
	return nil
}

// beginSearch plans the first round, and makes sure that a final test could follow.
func (d *designer) beginSearch(ctx context.Context) error {
	if err := d.layOutSearch(ctx, nil); err != nil {
		return err
	}
	for _, context := range d.contexts {
		c := d.follow(ctx, context, nil)
		c.Winner = c.first
		if _, _, err := d.finalTest(ctx, c, 0); err != nil {
			return err
		}
	}
	return nil
}

// extendSearch lays the plan out again from what is stored.
func (d *designer) extendSearch(ctx context.Context, warehouse *results.Warehouse) (stage Stage, err error) {
	var known map[string]search.Outcome
	err = warehouse.Read(d.Plan, func(outcomes *results.Outcomes) error {
		known, stage.Failed, err = d.readTrials(outcomes)
		return err
	})
	if err != nil {
		return stage, err
	}
	before := *d.Plan
	if err := d.layOutSearch(ctx, known); err != nil {
		return stage, err
	}
	sameRuns := func(a, b results.Scenario) bool { return slices.Equal(a.Runs, b.Runs) }
	stage.Grew = !slices.EqualFunc(before.Scenarios, d.Plan.Scenarios, sameRuns) || !slices.Equal(before.Analysis, d.Plan.Analysis)
	stage.Winnerless = d.winnerless
	return stage, nil
}

// readTrials returns the outcome of every run that has been tried, by its id, and counts the failed.
func (d *designer) readTrials(outcomes *results.Outcomes) (known map[string]search.Outcome, failed int, err error) {
	plan := outcomes.Plan()
	goal := d.spec.Analysis.Search
	known = map[string]search.Outcome{}
	finished := 0
	for s, scenario := range plan.Scenarios {
		for r, run := range scenario.Runs {
			stored := outcomes.Run(s, r)
			switch {
			case stored.Failed():
				known[run.ID] = search.Outcome{Failed: true}
				failed++
			case stored.OK():
				finished++
				known[run.ID], err = d.outcomeOf(plan, stored)
			}
			if err != nil {
				return nil, 0, err
			}
		}
	}
	// Only its runs can tell a command's metrics.
	for _, metric := range goal.Metrics() {
		if finished > 0 && len(known) == plan.RunCount() && plan.MetricIndex(metric) < 0 {
			return nil, 0, invalid.Errorf("%s: the search needs the metric %s, which none of its runs reports", d.spec.Source, metric)
		}
	}
	return known, failed, nil
}

// outcomeOf rules a candidate out if a run of it lacks a metric. An excess is a share of its bound, so that several can be added.
func (d *designer) outcomeOf(plan *results.Plan, run results.Outcome) (outcome search.Outcome, err error) {
	var series []simcore.Series
	warmup := d.spec.Analysis.Warmup
	if warmup.Method == analysis.FixedWarmup {
		series, err = run.Series()
	}
	value := func(metric string) float64 {
		m := plan.MetricIndex(metric)
		x := math.NaN()
		if m >= 0 && series != nil {
			x = series[m].MeanFrom(warmup.Time)
		}
		if m >= 0 && math.IsNaN(x) {
			x = run.Metric(m)
		}
		outcome.Failed = outcome.Failed || math.IsNaN(x) || math.IsInf(x, 0)
		return x
	}
	goal := d.spec.Analysis.Search
	outcome.Cost = value(goal.Metric)
	if goal.Direction == simcore.Higher {
		outcome.Cost = -outcome.Cost
	}
	for _, c := range goal.Constraints {
		outcome.Excess = append(outcome.Excess, c.Excess(value(c.Metric))/cmp.Or(math.Abs(c.Bound), 1))
	}
	return outcome, err
}

// RunsToCome is the most runs that a search will yet add to the plan.
func (e *Experiment) RunsToCome() int {
	if e.designer == nil {
		return 0
	}
	return e.designer.toCome
}

// toComeIn is what is left of a course's budget, and its final test.
func (d *designer) toComeIn(c *course) int {
	if c.Done {
		return 0
	}
	left := d.spec.Search.Budget
	for _, trial := range c.trials {
		left -= len(trial.runs)
	}
	return left + (1+len(d.spec.Search.Rivals))*len(d.runs(c.trials[0].setting, 0))
}
