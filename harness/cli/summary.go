package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/report"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

func (a *app) summaryCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "summary [EXPERIMENT...]", Short: "Print every scenario's headline metrics, every verdict and every warning",
		ValidArgsFunction: a.completeExperiments,
	}
	format := formatFlag(command)
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		warehouse, versions, err := a.openExperiments(args...)
		if err != nil {
			return err
		}
		printer := &summaryPrinter{app: a, format: *format, titled: len(versions) > 1}
		for _, version := range versions {
			plan, err := warehouse.LoadPlan(version)
			if err != nil {
				return err
			}
			a.warn(plan.Warnings...)
			err = withSummary(ctx, warehouse, plan, func(outcomes *results.Outcomes, summary *results.Summary) error {
				conclusions, err := report.Conclude(outcomes, summary)
				if err != nil {
					return err
				}
				defer a.sayDoubts(plan.Experiment, conclusions.Doubts, len(plan.Scenarios))
				return printer.print(outcomes.Plan(), summary)
			})
			if err != nil {
				return err
			}
		}
		return printer.close()
	})
	return command
}

// sayDoubts names up to that many scenarios under each.
func (a *app) sayDoubts(experiment string, doubts []report.Doubt, most int) {
	for _, doubt := range doubts {
		if doubt.Scenarios == nil {
			a.say("%s: %s", experiment, doubt.Text)
			continue
		}
		listed := doubt.Scenarios[:min(len(doubt.Scenarios), most)]
		a.say("%s: %s:\n  %s", experiment, doubt.Text, strings.Join(listed, "\n  "))
		if more := len(doubt.Scenarios) - len(listed); more > 0 {
			a.say("  and %d more; %s_summary has them all", more, experiment)
		}
	}
}

// A summaryPrinter prints the headline metrics and the verdicts of experiments.
// People get a table for each, at once; programs get one table for all, at the end.
type summaryPrinter struct {
	app    *app
	format table.Format
	titled bool

	plans     []*results.Plan
	summaries []*results.Summary
}

func (p *summaryPrinter) print(plan *results.Plan, summary *results.Summary) error {
	if p.format.ForPrograms() {
		p.plans = append(p.plans, plan)
		p.summaries = append(p.summaries, summary)
		for _, verdict := range summary.Verdicts {
			p.app.say("%s: claim %s, %s reading: %s", plan.Experiment, verdict.Claim, verdict.Reading, verdict.Verdict)
		}
		return nil
	}
	if p.titled {
		fmt.Fprintf(p.app.stdout, "\n%s\n\n", plan.Experiment)
	}
	if plan.Question == results.Sensitivity {
		return cmp.Or(p.app.printInfluences(summary.Influences, p.format), p.printVerdicts(summary.Verdicts))
	}
	if err := p.printWide(plan, summary); err != nil {
		return err
	}
	if plan.Question == results.Search {
		p.app.printWinners(plan, summary.Optima)
	}
	return p.printVerdicts(summary.Verdicts)
}

// printWide has a row for each scenario and a column for each headline metric.
func (p *summaryPrinter) printWide(plan *results.Plan, summary *results.Summary) error {
	columns, rows := report.Headlines(plan, summary)
	out := table.NewWriter(p.app.stdout, p.format, columns...)
	for _, cells := range rows {
		out.Row(cells...)
	}
	return out.Close()
}

// printVerdicts has a row for each claim and a column for each reading.
func (p *summaryPrinter) printVerdicts(verdicts []results.Verdict) error {
	if len(verdicts) == 0 {
		return nil
	}
	columns := []string{"claim"}
	for _, verdict := range verdicts {
		if verdict.Claim == verdicts[0].Claim {
			columns = append(columns, verdict.Reading)
		}
	}
	readings := len(columns) - 1
	if readings == 1 {
		columns[1] = "verdict"
	}
	fmt.Fprintln(p.app.stdout)
	out := table.NewWriter(p.app.stdout, p.format, append(columns, "statement")...)
	for claim := range slices.Chunk(verdicts, readings) {
		cells := []any{claim[0].Claim}
		for _, verdict := range claim {
			cells = append(cells, verdict.Verdict)
		}
		out.Row(append(cells, claim[0].Statement)...)
	}
	return out.Close()
}

// close prints the table for programs, with a row for each scenario and metric as in the summary views.
func (p *summaryPrinter) close() error {
	if !p.format.ForPrograms() {
		return nil
	}
	var params []string
	for _, plan := range p.plans {
		for _, name := range sweptNames(plan) {
			if !slices.Contains(params, name) {
				params = append(params, name)
			}
		}
	}
	estimate := []string{"metric", "mean", "ci_low", "ci_high", "n", "n_failed", "settled", "warmup_end", "warmup_note"}
	out := table.NewWriter(p.app.stdout, p.format, slices.Concat([]string{"experiment"}, params, estimate)...)
	for i, plan := range p.plans {
		headlines := analysis.Headlines(plan)
		trials := analysis.Selector{plan.Stage: {analysis.TrialStage}}
		for s, scenario := range p.summaries[i].Scenarios {
			if trials.Matches(plan, s) {
				continue
			}
			cells := []any{plan.Experiment}
			for _, name := range params {
				var value simcore.Value
				if param := plan.ParamIndex(name); param >= 0 {
					value = plan.Scenarios[s].Values[param]
				}
				cells = append(cells, table.Cell(value))
			}
			for _, m := range headlines {
				e := scenario.Estimates[m]
				cut := scenario.Cut(m)
				out.Row(append(cells, plan.Metrics[m].Name, e.Mean, e.Low, e.High, e.N, scenario.Failed,
					table.Cell(scenario.Warmup.Settled), cut.End, orNull(cut.Note))...)
			}
		}
	}
	return out.Close()
}
