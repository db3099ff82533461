package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/report"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
)

// printWinners gives each winner of a search as lines for a spec, under what its final test found.
func (a *app) printWinners(plan *results.Plan, optima []results.Optimum) {
	var searched []string
	settings, _ := analysis.SettingsOf(plan) // Settings that cannot be read give no optima.
	if settings.Search != nil {
		searched = settings.Search.Over
	}
	stageAxis := plan.Params[plan.ParamIndex(plan.Stage)].Axis
	for _, optimum := range optima {
		fmt.Fprintf(a.stdout, "\n# The winner: %s = %s", optimum.Metric, table.Rounded(optimum.Mean))
		if !math.IsNaN(optimum.Low) {
			fmt.Fprintf(a.stdout, " [%s, %s]", table.Rounded(optimum.Low), table.Rounded(optimum.High))
		}
		fmt.Fprintf(a.stdout, " in %d run(s) of the final test\n", optimum.N)
		if optimum.Note != "" {
			fmt.Fprintf(a.stdout, "# %s\n", oneLine(optimum.Note))
		}
		fmt.Fprintln(a.stdout, "[fixed]")
		for _, p := range plan.Swept() {
			param := plan.Params[p]
			if param.Axis != stageAxis || slices.Contains(searched, param.Name) {
				fmt.Fprintf(a.stdout, "%s = %s\n", param.Name, inTOML(plan.Scenarios[optimum.Scenario].Values[p], param.Unset))
			}
		}
	}
}

// oneLine escapes what would end a comment in TOML.
func oneLine(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

// printInfluences ranks the parameters of each metric by their total index.
func (a *app) printInfluences(influences []results.Influence, format table.Format) error {
	hasScenarios := slices.ContainsFunc(influences, func(i results.Influence) bool { return i.Scenario != "" })
	columns := []string{"metric", "parameter", "first_order", "total", "noise", "n"}
	if hasScenarios {
		columns = slices.Insert(columns, 0, "scenario")
	}
	share := func(s results.Share) any {
		if math.IsNaN(s.Value) {
			return nil
		}
		return report.ShareCell(s)
	}
	out := table.NewWriter(a.stdout, format, columns...)
	for _, i := range influences {
		cells := []any{i.Scenario, i.Metric, i.Parameter, share(i.FirstOrder), share(i.Total), share(i.Noise), i.N}
		out.Row(cells[len(cells)-len(columns):]...)
	}
	return out.Close()
}
