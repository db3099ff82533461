package server

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/report"
	"github.com/gridsweep/gridsweep/results"
)

// The methods with which the page explores results, here and in figures.go, work from the stored
// runs and write nothing, so they serve an experiment that was never drawn or is still running.

// analysisTime is how long one of them may take, with its wait for a turn.
const analysisTime = 100 * time.Second

type listedExperiment struct {
	Experiment string `json:"experiment"`
	Study      string `json:"study"`
	Plan       int    `json:"plan"`
	Scenarios  int    `json:"scenarios"`
	Runs       int    `json:"runs"`
}

func (s *server) experiments(context.Context, arguments) (any, error) {
	versions, err := s.warehouse.Experiments()
	listed := []listedExperiment{}
	for _, v := range versions {
		listed = append(listed, listedExperiment{v.Plan.Experiment, v.Plan.Study, v.Number, v.Scenarios, v.Runs})
	}
	// A damaged plan does not hide the others.
	if len(listed) > 0 {
		return listed, nil
	}
	return listed, err
}

// analysed passes an experiment to use, while no other request's is in memory.
func (s *server) analysed(ctx context.Context, name string, use func(context.Context, *analysis.Experiment) error) error {
	ctx, cancel := context.WithTimeout(ctx, analysisTime)
	defer cancel()
	select {
	case s.analyses <- struct{}{}:
		defer func() { <-s.analyses }()
	case <-ctx.Done():
		return failure{http.StatusServiceUnavailable, "other experiments are being analysed; try again"}
	}
	versions, err := s.warehouse.Experiments()
	i := slices.IndexFunc(versions, func(v *results.PlanVersion) bool { return v.Plan.Experiment == name })
	if i < 0 {
		return cmp.Or(err, notFound(fmt.Errorf("there is no experiment %.80q", name)))
	}
	plan, err := s.warehouse.LoadPlan(versions[i])
	if err != nil {
		return err
	}
	return report.Read(ctx, s.warehouse, plan, s.Studies, func(e *analysis.Experiment) error { return use(ctx, e) })
}

// An overview is all that the page shows of an experiment.
type overview struct {
	*analysis.Section
	// Metrics and Params are what a figure of one's own can show. The headline metrics come first.
	Metrics []string `json:"metrics"`
	Params  []string `json:"params"`
	// Levels has those of each parameter that can be filtered by, as figures name them.
	Levels map[string][]string `json:"levels"`
}

// maxLevels is the most that a filter offers.
const maxLevels = 1000

func (s *server) overview(ctx context.Context, args arguments) (any, error) {
	var o overview
	err := s.analysed(ctx, args.experiment, func(ctx context.Context, e *analysis.Experiment) error {
		section, err := e.Compose(ctx, false)
		o = overview{section, e.MetricNames(), e.SweptNames(), map[string][]string{}}
		for _, param := range o.Params {
			if levels := e.ShownLevels(param); len(levels) > 1 && len(levels) <= maxLevels {
				o.Levels[param] = levels
			}
		}
		return err
	})
	return o, err
}

// tables lists the views that SQL can ask, each with the names and types of its columns.
func (s *server) tables(ctx context.Context, _ arguments) (any, error) {
	const sql = `select {"table": table_name, columns: list({name: column_name, type: data_type} order by ordinal_position)}
		from information_schema.columns where table_schema = 'main' and table_catalog <> 'temp'
		group by table_name order by table_name`
	tables := []any{}
	err := s.warehouse.Query(ctx, results.Query{SQL: sql, Analyser: analysis.Analyser()}, func(rows *results.Rows) error {
		for cells, ok := rows.Next(); ok; cells, ok = rows.Next() {
			tables = append(tables, cells[0])
		}
		return nil
	})
	return tables, err
}
