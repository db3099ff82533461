package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
)

type compareFlags struct {
	baseline, metrics, within          []string
	against                            string
	measure                            analysis.Measure
	confidence                         float64
	geometric, best, maximise, noPlots bool
	format                             *table.Format
}

func (a *app) compareCommand() *cobra.Command {
	f := compareFlags{measure: analysis.Ratio}
	command := &cobra.Command{
		Use: "compare [EXPERIMENT]", Short: "Compare scenarios with a baseline, another experiment or the best",
		Long: "Compare each level with a baseline, paired by replication, with intervals and\n" +
			"p-values that Holm's method corrects for the whole table, and draw a forest plot.\n" +
			"An EXPERIMENT may be NAME@N, an earlier plan.",
		Example: `  gridsweep compare replay --baseline policy=fcfs --metric mean_wait
  gridsweep compare replay --measure difference --format latex
  gridsweep compare mine --against mine@1
  gridsweep compare replay --best --within load`,
		Args: needs(0, 1, "at most one experiment"), ValidArgsFunction: a.completeExperiments,
	}
	flags := command.Flags()
	f.format = formatFlag(command)
	flags.StringArrayVar(&f.baseline, "baseline", nil,
		"the level to compare with, as `key=value`; may be repeated (default: the first level of the first axis that is no input file)")
	flags.StringVar(&f.against, "against", "", "compare with the same scenarios of another `experiment`, or of NAME@N")
	flags.BoolVar(&f.best, "best", false, "list the scenarios that cannot be told from the best, which has the lowest mean")
	flags.BoolVar(&f.maximise, "maximise", false, "with --best, take the highest mean as the best")
	flags.StringSliceVar(&f.within, "within", nil, "with --best, a `parameter` whose levels each have their own best, as input files do")
	flags.StringSliceVar(&f.metrics, "metric", nil,
		"a metric's `name`; may be repeated (default: the headline metrics, or with --best the first)")
	choiceFlag(command, &f.measure, "measure", "what to estimate", []string{string(analysis.Ratio), string(analysis.Difference)})
	flags.BoolVar(&f.geometric, "geometric", false, "take the geometric mean of each replication's ratio, not the ratio of the means")
	confidenceFlag(command, &f.confidence, "the spec's")
	flags.BoolVar(&f.noPlots, "no-plots", false, "draw no forest plot")
	command.MarkFlagsMutuallyExclusive("baseline", "against", "best")
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		switch {
		case f.geometric && f.measure != analysis.Ratio:
			return invalid.Errorf("--geometric goes only with ratios")
		case !f.best && (f.maximise || f.within != nil):
			return invalid.Errorf("--maximise and --within go with --best")
		}
		return a.withExperiment(ctx, args, func(outcomes *results.Outcomes, summary *results.Summary) error {
			return a.compare(ctx, outcomes, summary, &f)
		})
	})
	return command
}

// A comparing is one use of the command.
type comparing struct {
	*app
	*compareFlags
	inquiry analysis.Inquiry
	plan    *results.Plan
	namer   *results.Namer
}

func (a *app) compare(ctx context.Context, outcomes *results.Outcomes, summary *results.Summary, f *compareFlags) error {
	plan := outcomes.Plan()
	metrics, err := metricsOf(plan, f.metrics)
	if err != nil {
		return badInput(err)
	}
	c := comparing{app: a, compareFlags: f, plan: plan, namer: plan.Namer(), inquiry: analysis.Inquiry{
		Outcomes: outcomes, Summary: summary, Metrics: metrics, Measure: f.measure,
		Confidence: cmp.Or(f.confidence, analysis.ConfidenceOf(plan)),
	}}
	if f.geometric {
		c.inquiry.Measure = analysis.GeometricRatio
	}
	switch {
	case len(metrics) == 0:
		return fmt.Errorf("%s has no finished run, so the comparison has no data", plan.Experiment)
	case f.best:
		return c.toBest()
	case f.against != "":
		return c.toOther(ctx)
	}
	return c.toBaseline()
}

// toBaseline compares each scenario with the one that has the levels of --baseline.
func (c comparing) toBaseline() error {
	baseline, err := baselineOf(c.plan, c.baseline)
	if err != nil {
		return badInput(err)
	}
	answer, err := c.inquiry.ToBaseline(baseline)
	if err != nil {
		return err
	}
	if len(answer.Comparisons) == 0 {
		return invalid.Errorf("%s has nothing to compare with that baseline", c.plan.Experiment)
	}
	var words []string
	for _, p := range c.plan.Swept() {
		if levels := baseline[c.plan.Params[p].Name]; levels != nil {
			words = append(words, c.plan.Params[p].Name+" = "+levels[0])
		}
	}
	against := strings.Join(words, ", ")
	for _, name := range c.plan.Names {
		if maps.EqualFunc(spec.SelectorOf(name), baseline, slices.Equal) && !c.format.ForPrograms() {
			against = name.Name
		}
	}
	c.say("%s: each scenario's %s to the one with %s", c.plan.Experiment, c.inquiry.Measure, against)
	return c.show(answer, against)
}

// toOther compares each scenario with the same one of the experiment that --against names.
func (c comparing) toOther(ctx context.Context) error {
	warehouse := c.inquiry.Outcomes.Warehouse()
	other, err := onePlan(warehouse, c.against)
	if err != nil {
		return err
	}
	var answer analysis.Answer
	err = withSummary(ctx, warehouse, other, func(outcomes *results.Outcomes, summary *results.Summary) error {
		other = outcomes.Plan()
		if c.metrics == nil {
			otherLacks := func(m int) bool { return other.MetricIndex(c.plan.Metrics[m].Name) < 0 }
			c.inquiry.Metrics = slices.DeleteFunc(c.inquiry.Metrics, otherLacks)
		}
		answer, err = c.inquiry.Against(outcomes, summary)
		return err
	})
	if err != nil {
		return err
	}
	if len(answer.Comparisons) == 0 {
		return invalid.Errorf("%s and %s have no scenario and metric in common", c.plan.Experiment, c.against)
	}
	c.say("%s: each scenario's %s to the same one of %s", c.plan.Experiment, c.inquiry.Measure, c.against)
	if changes := changesFrom(other, c.plan); len(changes) > 0 {
		c.say("%s: what differs from %s: %s", c.plan.Experiment, c.against, strings.Join(changes, "; "))
	}
	c.warnUnmatched(other, c.against, answer.OtherUnmatched)
	return c.show(answer, c.against)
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
			note(param.Name, old.Params[q].Level(old.Scenarios[0].Values[q]), param.Level(plan.Scenarios[0].Values[p]))
		}
	}
	return changes
}

func (c comparing) warnUnmatched(plan *results.Plan, name string, scenarios []int) {
	if len(scenarios) == 0 {
		return
	}
	var names []string
	for _, s := range scenarios[:min(len(scenarios), maxListed)] {
		names = append(names, analysis.ScenarioName(plan, s))
	}
	c.warn(fmt.Sprintf("%d scenario(s) of %s have nothing to be compared with:\n  %s", len(scenarios), name, strings.Join(names, "\n  ")))
}

// show prints and draws an answer. It fails if no comparison has data.
func (c comparing) show(answer analysis.Answer, against string) error {
	c.warnUnmatched(c.plan, c.plan.Experiment, answer.Unmatched)
	err := c.printComparisons(answer, against)
	if err != nil {
		return err
	}
	empty := 0
	for _, comparison := range answer.Comparisons {
		if comparison.N == 0 {
			empty++
		}
	}
	if empty == len(answer.Comparisons) {
		return errors.New("the comparison has no data: no replication has a value on both sides")
	}
	if empty > 0 {
		c.warn(fmt.Sprintf("%d comparison(s) have no data: no replication has a value on both sides", empty))
	}
	if !c.noPlots {
		c.drawForest(answer.Comparisons, against)
	}
	return nil
}
