package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// maxShownScenarios keeps the table that people read to a few screens.
const maxShownScenarios = 100

// A summaryPrinter prints the headline metrics of each experiment that run ends.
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
		p.plans, p.summaries = append(p.plans, plan), append(p.summaries, summary)
		for _, verdict := range summary.Verdicts {
			p.app.say("%s: claim %s, %s reading: %s", plan.Experiment, verdict.Claim, verdict.Reading, verdict.Verdict)
		}
		return nil
	}
	if p.titled {
		fmt.Fprintf(p.app.stdout, "\n%s\n\n", plan.Experiment)
	}
	if err := p.printWide(plan, summary); err != nil {
		return err
	}
	return p.printVerdicts(summary.Verdicts)
}

// printWide has a row for each scenario and a column for each metric.
func (p *summaryPrinter) printWide(plan *results.Plan, summary *results.Summary) error {
	var columns []string
	for _, param := range plan.Swept() {
		columns = append(columns, plan.Params[param].Name)
	}
	var metrics []int
	for _, m := range analysis.Headlines(plan) {
		metrics = append(metrics, m)
		if r := plan.MetricIndex(plan.Metrics[m].Reference); r >= 0 && slices.ContainsFunc(summary.Scenarios, func(s results.ScenarioSummary) bool { return s.Estimates[r].N > 0 }) {
			metrics = append(metrics, r)
		}
	}
	for _, m := range metrics {
		if metric := plan.Metrics[m]; metric.Unit == "" || metric.Unit == "fraction" {
			columns = append(columns, metric.Name)
		} else {
			columns = append(columns, metric.Name+" ("+metric.Unit+")")
		}
	}
	out := table.NewWriter(p.app.stdout, p.format, append(columns, "n", "settled")...)
	for s, scenario := range summary.Scenarios[:min(len(summary.Scenarios), maxShownScenarios)] {
		var cells []any
		for _, param := range plan.Swept() {
			cells = append(cells, fmt.Sprintf("%.40s", plan.Params[param].Level(plan.Scenarios[s].Values[param])))
		}
		n := 0
		for _, m := range metrics {
			cells, n = append(cells, withInterval(scenario.Estimates[m])), max(n, scenario.Estimates[m].N)
		}
		out.Row(append(cells, n, cell(scenario.Warmup.Settled))...)
	}
	if err := out.Close(); err != nil {
		return err
	}
	if more := len(summary.Scenarios) - maxShownScenarios; more > 0 {
		p.app.say("%s: %d more scenarios are in %[1]s_summary", plan.Experiment, more)
	}
	return nil
}

// withInterval rounds a mean to the second digit of its interval's half-width.
func withInterval(e results.Estimate) table.Number {
	half := (e.High - e.Low) / 2
	if !(half > 1e-9*math.Abs(e.Mean)) || half < 1e-9 || half > 1e15 {
		return table.Number(table.Rounded(e.Mean))
	}
	decimals := max(0, 1-int(math.Floor(math.Log10(half))))
	return table.Number(fmt.Sprintf("%.*f ± %.*f", decimals, e.Mean, decimals, half))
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
		for _, param := range plan.Swept() {
			if name := plan.Params[param].Name; !slices.Contains(params, name) {
				params = append(params, name)
			}
		}
	}
	out := table.NewWriter(p.app.stdout, p.format,
		slices.Concat([]string{"experiment"}, params, []string{"metric", "mean", "ci_low", "ci_high", "n", "n_failed", "settled"})...)
	for i, plan := range p.plans {
		for s, scenario := range p.summaries[i].Scenarios {
			cells := []any{plan.Experiment}
			for _, name := range params {
				var value simcore.Value
				if param := plan.ParamIndex(name); param >= 0 {
					value = plan.Scenarios[s].Values[param]
				}
				cells = append(cells, cell(value))
			}
			for _, m := range analysis.Headlines(plan) {
				e := scenario.Estimates[m]
				out.Row(append(cells, plan.Metrics[m].Name, e.Mean, e.Low, e.High, e.N, scenario.Failed, cell(scenario.Warmup.Settled))...)
			}
		}
	}
	return out.Close()
}

// cell turns a value into one that a table prints.
func cell(value simcore.Value) any {
	switch value.Kind() {
	case "":
		return nil
	case simcore.KindBool:
		return value.Bool()
	case simcore.KindInt, simcore.KindFloat:
		return json.Number(value.String())
	default:
		return value.String()
	}
}
