package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/results"
)

// ask runs a query with the experiment's name in it as it is: a stored name is only letters, digits and underscores.
func ask(ctx context.Context, outcomes *results.Outcomes, query string) (g Grid, err error) {
	name := outcomes.Plan().Experiment
	err = results.CheckName(name)
	if err != nil {
		return g, err
	}
	err = outcomes.Warehouse().Query(ctx, results.Query{SQL: fmt.Sprintf(query, name)}, func(rows *results.Rows) error {
		g = Grid{Columns: rows.Columns}
		for cells, ok := rows.Next(); ok; cells, ok = rows.Next() {
			g.Rows = append(g.Rows, slices.Clone(cells))
		}
		return nil
	})
	return g, err
}

// FailedRuns lists the first runs that failed, with their parameters and errors.
func FailedRuns(ctx context.Context, outcomes *results.Outcomes) (Grid, error) {
	return ask(ctx, outcomes, `select left(params::varchar, 500) as parameters, replication, seed, error[:2000] as error
		from runs where experiment = '%s' and status = 'failed' order by all limit 100`)
}

// askProvenance finds where and when the runs were made, and why any failed.
func (s *Section) askProvenance(ctx context.Context, outcomes *results.Outcomes) (err error) {
	s.Runs, err = ask(ctx, outcomes, `select host, architecture, build_revision as build, model_version as model, count(*) as runs,
		round(sum(wall_seconds), 2) as seconds,
		strftime(min(finished_at) at time zone 'UTC', '%%Y-%%m-%%d %%H:%%M') as "first (UTC)",
		strftime(max(finished_at) at time zone 'UTC', '%%Y-%%m-%%d %%H:%%M') as "last (UTC)"
		from runs where experiment = '%s' group by all order by all limit 100`)
	if err != nil || s.Finished == s.Plan.RunCount() {
		return err
	}
	s.Errors, err = ask(ctx, outcomes, `select count(*) as runs, min(seed) as "a seed", split_part(error, chr(10), 1)[:300] as error
		from runs where experiment = '%s' and status = 'failed' group by all order by 1 desc, 3 limit 20`)
	return err
}
