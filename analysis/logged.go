package analysis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results"
)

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
	label, shown := Labeller(plan), min(len(Reported(plan)), maxLoggedPanels)
	var runs []string
	for s, scenario := range plan.Scenarios[:shown] {
		name := strings.ReplaceAll(label(s), "'", "''")
		for _, run := range scenario.Runs[:min(len(scenario.Runs), maxLoggedRuns)] {
			runs = append(runs, fmt.Sprintf("(%d, '%s', '%s')", s, name, run.ID))
		}
	}
	var note string
	if shown < len(Reported(plan)) {
		note = fmt.Sprintf("The first %d of %d scenarios.", shown, len(Reported(plan)))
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
	figure := func(name string, q Query) Figure {
		q.Y, q.Facet = "y", "scenario"
		return Figure{
			Name: name, Kind: KindSeries, X: "x", Group: "source", Query: q, OnlyWith: needed, Note: note, Scale: "linear",
		}
	}
	waits := figure("logged_waits", Query{
		SQL: query("ranked_wait", "time + 0.5"), XLabel: "percentile of jobs", YLabel: "wait (s)",
	})
	// Waits span several powers of ten. Those under a second, which a log cannot tell from none, are drawn as one.
	waits.Query.SQL = strings.Replace(waits.Query.SQL, "avg(value)", "greatest(1, avg(value))", 1)
	waits.Scale, waits.Note = "log", strings.TrimSpace(note+" Waits under 1 s are drawn as 1 s.")
	queues := figure("logged_queue", Query{
		SQL: query("queue_length", "(time - min(time) over (partition by place)) / 3600"), XLabel: "time (h)",
		YLabel: "jobs waiting",
	})
	return []Figure{waits, queues}
}

// applies reports whether the figure has the metric that it is only to be drawn with.
func (f Figure) applies(plan *results.Plan, summary *results.Summary) bool {
	m := plan.MetricIndex(f.OnlyWith)
	hasValue := func(s results.ScenarioSummary) bool { return s.Estimates[m].N > 0 }
	return f.OnlyWith == "" || m >= 0 && slices.ContainsFunc(summary.Scenarios, hasValue)
}
