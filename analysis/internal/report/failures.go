package report

import (
	"context"
	"fmt"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// A Failure is the runs that failed for one cause. Two have the same cause if the first lines
// of their errors differ only in numbers, other than an exit status.
type Failure struct {
	// Count is that of the runs, and Where says how many scenarios they are in.
	Count int    `json:"count"`
	Where string `json:"where"`
	// Error is all of one run's, and Cause its first line.
	Cause string `json:"cause"`
	Error string `json:"error"`
	// Runs names the first few, beginning with that one.
	Runs []string `json:"runs"`
}

const (
	maxCauses    = 50
	maxNamedRuns = 10
)

// addFailures finds the commonest causes of failed runs.
func (e *Experiment) addFailures(ctx context.Context, s *Section) error {
	type place struct{ scenario, run int }
	places := map[string]place{}
	for scenario := range e.Plan.Scenarios {
		for run, planned := range e.Plan.Scenarios[scenario].Runs {
			if e.outcomes.Run(scenario, run).Failed() {
				places[planned.ID] = place{scenario, run}
			}
		}
	}
	s.Failed = len(places)
	if s.Failed == 0 {
		return nil
	}
	query := fmt.Sprintf(`select list(run_id order by params, replication, run_id),
			first(cause order by params, replication, run_id), first(error order by params, replication, run_id)
		from (select *, split_part(error, chr(10), 1) as cause from runs where experiment = %s and status = 'failed')
		group by regexp_replace(cause, '0x[0-9a-f]+|-?\d+(\.\d+)?(e[+-]?\d+)?', '#', 'g'), regexp_extract(cause, 'status \d+')
		order by count(*) desc, 2 limit %d`, e.literalName(), maxCauses)
	return e.outcomes.Warehouse().Query(ctx, results.Query{SQL: query}, func(rows *results.Rows) error {
		for cells, ok := rows.Next(); ok; cells, ok = rows.Next() {
			ids, _ := cells[0].([]any)
			failure := Failure{Count: len(ids), Cause: fmt.Sprint(cells[1]), Error: fmt.Sprint(cells[2])}
			scenarios := map[int]bool{}
			for _, id := range ids {
				at, known := places[fmt.Sprint(id)]
				if !known {
					continue // It has failed since the outcomes were read.
				}
				scenarios[at.scenario] = true
				if len(failure.Runs) < maxNamedRuns {
					failure.Runs = append(failure.Runs, e.runName(at.scenario, at.run))
				}
			}
			failure.Where = "in " + plural.Count(len(scenarios), "scenario")
			s.Failures = append(s.Failures, failure)
		}
		return nil
	})
}

func (e *Experiment) runName(scenario, run int) string {
	name := design.Name(e.Plan, scenario)
	if seed := e.Plan.Scenarios[scenario].Runs[run].Seed; seed != 0 {
		return fmt.Sprintf("%s; seed %d", name, seed)
	}
	return name
}
