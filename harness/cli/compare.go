package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gridsweep/gridsweep/harness/internal/report"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results/invalid"
)

// compareFlags are the options of compare.
type compareFlags struct {
	*app
	inquiry                   analysis.Inquiry
	baseline, metrics, within []string
	against                   string
	best, noPlots             bool
	maximise                  *bool
	format                    *table.Format
}

func (a *app) compareCommand() *cobra.Command {
	f := &compareFlags{app: a}
	command := &cobra.Command{
		Use: "compare [EXPERIMENT]", Short: "Compare scenarios with a baseline, another experiment or the best",
		Long: "Compare each level with a baseline, paired by replication, with intervals and\n" +
			"p-values that Holm's method corrects for the whole table, count the pairs of runs won\n" +
			"and lost, and draw a forest plot. An EXPERIMENT may be NAME@N, an earlier plan.",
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
	flags.BoolVar(&f.best, "best", false, "list the scenarios that cannot be told from the best")
	maximise := maximiseFlag(command)
	flags.StringSliceVar(&f.within, "within", nil, "with --best, a `parameter` whose levels each have their own best, as input files do")
	flags.StringSliceVar(&f.metrics, "metric", nil,
		"a metric's `name`; may be repeated (default: the headline metrics, or with --best the first)")
	var confidence float64
	confidenceFlag(command, &confidence, "the spec's")
	flags.BoolVar(&f.noPlots, "no-plots", false, "draw no forest plot")
	command.MarkFlagsMutuallyExclusive("baseline", "against", "best")
	measure := measureFlags(command)
	command.RunE = a.action(func(ctx context.Context, args []string) (err error) {
		f.maximise = maximise()
		f.inquiry, err = measure()
		if err != nil {
			return err
		}
		if !f.best && (f.maximise != nil || f.within != nil) {
			return invalid.Errorf("--maximise and --within go with --best")
		}
		return a.withOne(ctx, args, func(e *analysis.Experiment) error {
			f.inquiry.Confidence = cmp.Or(confidence, e.Confidence)
			f.inquiry.ForPrograms = f.format.ForPrograms()
			answer, err := f.ask(ctx, e)
			if err != nil {
				return err
			}
			return f.show(e, answer)
		})
	})
	return command
}

// ask makes the comparison that the flags describe.
func (c *compareFlags) ask(ctx context.Context, e *analysis.Experiment) (answer *analysis.Answer, err error) {
	q := c.inquiry
	q.Metrics, err = report.Metrics(e, c.metrics)
	switch {
	case err != nil:
		return nil, badInput(err)
	case len(q.Metrics) == 0:
		return nil, fmt.Errorf("%s has no finished run, so the comparison has no data", e.Plan.Experiment)
	case c.against != "":
		err = c.withOne(ctx, []string{c.against}, func(other *analysis.Experiment) (err error) {
			if c.metrics == nil {
				q.Metrics = slices.DeleteFunc(q.Metrics, func(m int) bool { return other.Plan.MetricIndex(e.Plan.Metrics[m].Name) < 0 })
			}
			answer, err = e.Against(q, other, c.against)
			return err
		})
		return answer, err
	case c.best:
		for i, text := range c.within {
			c.within[i], err = suggest.Choose("swept parameter", text, e.SweptNames())
			if err != nil {
				return nil, badInput(err)
			}
		}
		if c.metrics == nil {
			q.Metrics = q.Metrics[:1]
		}
		return e.Best(q, c.maximise, c.within)
	}
	baseline, err := report.Baseline(e, c.baseline)
	if err != nil {
		return nil, badInput(err)
	}
	return e.ToBaseline(q, baseline)
}

// show prints and draws an answer. It fails if that has no data.
func (c *compareFlags) show(e *analysis.Experiment, answer *analysis.Answer) error {
	for _, note := range answer.Notes {
		c.say("%s: %s", e.Plan.Experiment, note)
	}
	c.warn(answer.Warnings...)
	err := cmp.Or(table.WriteGrid(c.stdout, *c.format, answer.Grid), answer.Failure)
	if err != nil || c.noPlots || answer.Forest == nil {
		return err
	}
	stem := filepath.Join(e.Dir(), "compare")
	rendering, err := answer.Forest()
	if err == nil {
		c.warn(rendering.Warnings...)
		err = rendering.Write(stem)
	}
	if err != nil {
		c.warn("the forest plot is not drawn: " + err.Error())
	} else {
		c.say("%s: the forest plot is %s.png, .svg, .pdf and .csv", e.Plan.Experiment, stem)
	}
	return nil
}
