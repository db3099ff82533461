package experiment

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis"
)

// The figures of a search and of a study of sensitivity are queries, as a user's own could be.

// shownContexts bounds their panels.
const shownContexts = 12

// withFigures adds figures to a spec's own, which keep their names.
func withFigures(own, added []analysis.Figure) []analysis.Figure {
	added = slices.DeleteFunc(added, func(f analysis.Figure) bool {
		return slices.ContainsFunc(own, func(o analysis.Figure) bool { return strings.EqualFold(o.Name, f.Name) })
	})
	return slices.Concat(own, added)
}

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// panelled gives a figure of rows that have a column _panel, and says so if some panels are left out.
func (d *designer) panelled(figure analysis.Figure) analysis.Figure {
	figure.Query.Facet = "_panel"
	figure.FreeY = true
	if len(d.contexts) > shownContexts {
		figure.Query.SQL = fmt.Sprintf("with drawn as (%s) from drawn where _panel in (select distinct _panel from drawn order by 1 limit %d)",
			figure.Query.SQL, shownContexts)
		figure.Note += fmt.Sprintf(" Only %d of the sweep's %d scenarios are shown.", shownContexts, len(d.contexts))
	}
	if len(d.contexts) == 1 {
		figure.Query.Facet = ""
	}
	return figure
}

// panelSQL names a row's context. A file is shown without its folder. Stored names need no escaping inside quotes.
func (d *designer) panelSQL() string {
	parts := []string{"null"}
	for _, name := range d.sweptNames() {
		parts = append(parts, fmt.Sprintf(`'%s = ' || parse_filename("%[1]s"::varchar)`, name))
	}
	return "concat_ws(', ', " + strings.Join(parts, ", ") + ") as _panel"
}

func (d *designer) searchFigures(courses []*course) []analysis.Figure {
	goal := d.spec.Analysis.Search
	metric := strings.ReplaceAll(goal.Metric, "_", " ")
	rows := func(x, stage string) string {
		return fmt.Sprintf(`select "%s", mean, %s, %s from {experiment}_summary where metric = %s and "%s" %s %s and n > 0`,
			x, map[string]string{"=": "n", "<>": "ci_low, ci_high, settled"}[stage], d.panelSQL(),
			literal(goal.Metric), d.Plan.Stage, stage, literal(analysis.TrialStage))
	}
	figures := []analysis.Figure{d.panelled(analysis.Figure{
		Name: "search_final", Kind: "bars", X: d.Plan.Stage, Title: "The final test",
		Note:  "Means and intervals on seeds that the search never used.",
		Query: analysis.Query{SQL: rows(d.Plan.Stage, "<>"), XLabel: " ", YLabel: metric},
	})}
	if progress := progressSQL(courses, costSign(goal)); progress != "" {
		figures = append(figures, d.panelled(analysis.Figure{
			Name: "search_progress", Kind: "lines", X: "runs", Group: "candidate", Title: "Progress of the search",
			Note:  "Each generation has seeds of its own, so both lines share its luck. The champion was picked on these runs, and flatters itself.",
			Query: analysis.Query{SQL: progress, Y: "value", XLabel: "runs spent", YLabel: metric},
		}))
	}
	for _, dimension := range d.spec.Search.Over {
		figure := analysis.Figure{
			Name: "search_by_" + dimension.Param, Kind: "scatter", X: dimension.Param,
			Note:  "The mean of each candidate's runs. The other parameters and the seeds vary too, and later candidates gather near the winner.",
			Query: analysis.Query{SQL: rows(dimension.Param, "="), YLabel: metric},
		}
		if dimension.Choices != nil {
			figure.Kind = "distribution"
		}
		if dimension.Log {
			figure.XScale = "log"
		}
		figures = append(figures, d.panelled(figure))
	}
	return figures
}

// progressSQL lists the steps of the searches, which no view holds. It is empty if there are none yet.
func progressSQL(courses []*course, sign float64) string {
	var rows []string
	for _, c := range courses {
		add := func(runs int, candidate string, cost float64) {
			if !math.IsInf(cost, 0) && !math.IsNaN(cost) {
				rows = append(rows, fmt.Sprintf("(%d, '%s', %.6e, %s)", runs, candidate, sign*cost, literal(c.name)))
			}
		}
		for _, step := range c.Steps {
			add(step.Runs, "champion", step.Champion)
			add(step.Runs, "median", step.Median)
		}
	}
	if rows == nil {
		return ""
	}
	return "from (values " + strings.Join(rows, ", ") + ") steps(runs, candidate, value, _panel)"
}

func (d *designer) sensitivityFigures() (figures []analysis.Figure) {
	title := "What moves "
	if d.spec.Analysis.Sensitivity.Baseline != nil {
		title += "the ratio to the baseline in "
	}
	for _, metric := range d.spec.Analysis.Sensitivity.Metrics {
		query := `with s as (from sensitivities where experiment = '{experiment}' and metric = ` + literal(metric) + `)
			select source, part, mean, ci_low, ci_high, coalesce(scenario, '') as _panel from (
				select parameter as source, 'with interactions' as part, total as mean, total_low as ci_low, total_high as ci_high, total as rank, scenario from s
				union all select parameter, 'alone', first_order, first_order_low, first_order_high, total, scenario from s
				union all select distinct '(noise of the runs)', 'with interactions', noise, noise_low, noise_high, -1, scenario from s)
			where mean is not null order by _panel, rank desc, source, part desc`
		figures = append(figures, d.panelled(analysis.Figure{
			Name: "sensitivity_" + metric, Kind: "forest", X: "source", Group: "part", Title: title + strings.ReplaceAll(metric, "_", " "),
			Note:  "Sobol's first-order and total indices, with their intervals, over the ranges of [sample].",
			Query: analysis.Query{SQL: query, XLabel: " ", YLabel: "share of the variance"},
		}))
	}
	return figures
}
