package analysis

import (
	"fmt"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/figure"
	"github.com/gridsweep/gridsweep/results"
)

// defaultFigures shows each headline metric, and of the first also its spread and its course over time.
func (s Settings) defaultFigures(plan *results.Plan) (figures []Figure) {
	headlines := s.headlines(plan)
	for _, m := range headlines {
		figures = append(figures, Figure{Name: plan.Metrics[m].Name, Metrics: []string{plan.Metrics[m].Name}})
	}
	if len(figures) == 0 {
		return nil
	}
	first := plan.Metrics[headlines[0]]
	if plan.RunCount() > len(plan.Scenarios) && len(plan.Scenarios) <= 500 {
		figures = append(figures, Figure{Name: first.Name + "_distribution", Kind: figure.KindDistribution, Metrics: []string{first.Name}})
	}
	if first.Weight != "" {
		figures = append(figures, Figure{Name: first.Name + "_series", Kind: figure.KindSeries, Metrics: []string{first.Name}})
	}
	figures = append(figures, figure.Breakdowns(plan)...)
	return append(figures, loggedFigures(plan)...)
}

// The figures of a simulation beside its log have a panel for each of so many scenarios, and average so many runs in each.
const (
	maxLoggedPanels = 12
	maxLoggedRuns   = 100
)

// loggedFigures set simulated waits and queues beside those that the log itself shows, for a study that keeps both.
func loggedFigures(plan *results.Plan) []Figure {
	const needed = "logged_ranked_wait"
	if plan.MetricIndex(needed) < 0 {
		return nil
	}
	label := design.Labeller(plan)
	reported := len(design.Reported(plan))
	shown := min(reported, maxLoggedPanels)
	var runs []string
	for s, scenario := range plan.Scenarios[:shown] {
		name := strings.ReplaceAll(label(s), "'", "''")
		for _, run := range scenario.Runs[:min(len(scenario.Runs), maxLoggedRuns)] {
			runs = append(runs, fmt.Sprintf("(%d, '%s', '%s')", s, name, run.ID))
		}
	}
	var note string
	if shown < reported {
		note = fmt.Sprintf("The first %d of %d scenarios.", shown, reported)
	}
	// The query keeps only the runs that have the logged series, and gives x as an expression of time.
	query := func(metric, x string) string {
		return fmt.Sprintf(`with chosen(place, scenario, run_id) as (values %s),
			bins as (
				select * from series join chosen using (run_id)
				where experiment = '{experiment}' and metric in ('%[2]s', 'logged_%[2]s') and weight > 0
				qualify count(distinct metric) over (partition by run_id) = 2),
			means as (select place, scenario, metric, time, avg(value) as y from bins group by all)
			select %s as x, y, if(metric = '%[2]s', 'simulated', 'logged') as source, scenario
			from means order by place, source, time`,
			strings.Join(runs, ", "), metric, x)
	}
	beside := func(name string, q Query) Figure {
		q.Y = "y"
		q.Facet = "scenario"
		return Figure{Name: name, Kind: figure.KindSeries, X: "x", Group: "source", Query: q, OnlyWith: needed, Note: note, Scale: "linear"}
	}
	waits := beside("logged_waits", Query{SQL: query("ranked_wait", "time + 0.5"), XLabel: "percentile of jobs", YLabel: "wait (s)"})
	// Waits span several powers of ten. Those under a second, which a log cannot tell from none, are drawn as one.
	waits.Query.SQL = strings.Replace(waits.Query.SQL, "avg(value)", "greatest(1, avg(value))", 1)
	waits.Scale = "log"
	waits.Note = strings.TrimSpace(note + " Waits under 1 s are drawn as 1 s.")

	const hours = "(time - min(time) over (partition by place)) / 3600"
	queues := beside("logged_queue", Query{SQL: query("queue_length", hours), XLabel: "time (h)", YLabel: "jobs waiting"})
	return []Figure{waits, queues}
}
