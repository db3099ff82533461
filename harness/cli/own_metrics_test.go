package cli_test

import (
	"fmt"
	"strings"
	"testing"
)

// Each definition is held to the same thing in SQL, for whole runs and for each user, where jobs are stopped and where they are not.
func TestOwnMetricsEqualTheSameSQLOverJobs(t *testing.T) {
	t.Parallel()
	const slowdown = "greatest(1, (finish - submit) / greatest(runtime, 10))"
	cases := []struct{ name, keys, sql string }{
		{"late_share", `value = "wait > patience ? 1 : 0", where = "processors >= 32"`, "avg((wait > 3600)::int) filter (processors >= 32)"},
		{"area", `value = "runtime * processors", take = "sum"`, "sum(runtime * processors)"},
		{"tail", `value = "turnaround", take = "p99.5", where = "backfilled == 0"`, "quantile_cont(finish - submit, 0.995) filter (not backfilled)"},
		{"middle", `value = "requested - predicted + stint_count", take = "median"`, "median(requested_time - predicted_time + stint_count)"},
		{"spread", `value = "finish - start", take = "stddev"`, "stddev(finish - start)"},
		{"least", `value = "sqrt(wait - 60)", take = "min"`, "min(sqrt(if(wait >= 60, wait - 60, null)))"},
		{"waited", `where = "wait > 0", take = "count"`, "count(*) filter (wait > 0)"},
		{"nobody", `value = "wait", where = "processors > 1000"`, "avg(wait) filter (processors > 1000)"},
		{"max_wait", "", "max(wait)"},
		{"mean_bounded_slowdown", "", "avg(" + slowdown + ")"},
		{"short_wide_slowdown", "", "avg(" + slowdown + ") filter (runtime <= 3600 and processors > 8)"},
	}
	spec := `study = "replay"
		replications = 2
		record = ["jobs"]
		fixed = {trace = "synthetic", jobs = 700, load = 0.9, patience = 3600, order = "spf"}
		sweep = {policy = ["easy", "preemptive"]}
		[metrics]`
	var names, columns []string
	for _, c := range cases {
		spec += fmt.Sprintf("\n%s = {%s}", c.name, strings.TrimPrefix(c.keys+`, by = "user"`, ", "))
		names = append(names, c.name)
		columns = append(columns, fmt.Sprintf("(%s)::double as %s", c.sql, c.name))
	}
	p := newProject(t, map[string]string{"own.toml": spec})
	p.run("run", "own.toml", "--no-plots")
	query := fmt.Sprintf(`with wide as (
			select run_id, if(grouping(user_id) = 1, 'all', user_id::varchar) as member, %s
			from jobs group by grouping sets ((run_id), (run_id, user_id))),
		wanted as (from wide unpivot (want for metric in (%s))),
		given as (
			select run_id, member, metric, value from breakdown where value is not null
			union all select run_id, 'all', metric, value
			from (select run_id, columns('^(%s)$')::double from own) unpivot (value for metric in (%[2]s)))
		select if(count(*) < 500, -1, count(*) filter (not coalesce(abs(value - want) <= 1e-9 * greatest(1, abs(want)), false)))
		from wanted full join given using (run_id, member, metric)`,
		strings.Join(columns, ", "), strings.Join(names, ", "), strings.Join(names, "|"))
	if wrong := p.number(query); wrong != 0 {
		t.Errorf("%v values differ from SQL's; -1 says that too few were compared", wrong)
	}
}
