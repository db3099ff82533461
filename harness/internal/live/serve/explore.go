package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/report"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/results"
)

// This file has the methods with which the page explores results. They draw from the stored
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

// analysed passes an experiment's outcomes to use, while no other request's are in memory.
func (s *server) analysed(ctx context.Context, name string, use func(context.Context, *results.Outcomes, *results.Summary) error) error {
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
	return s.warehouse.Read(plan, func(outcomes *results.Outcomes) error {
		summary, err := outcomes.Summary(ctx, analysis.Analyser())
		if err != nil {
			return err
		}
		return use(ctx, outcomes, summary)
	})
}

// An overview is all that the page shows of an experiment.
type overview struct {
	report.Conclusions
	Finished int      `json:"finished"`
	Warnings []string `json:"warnings"`
	// Summary has the first scenarios, Hidden counts the others, and Failures the first failed runs.
	Summary  report.Grid    `json:"summary"`
	Hidden   int            `json:"hidden"`
	Failures report.Grid    `json:"failures"`
	Figures  []report.Image `json:"figures"`
	// Metrics and Params are what a figure of one's own can show. The headline metrics come first.
	Metrics []string `json:"metrics"`
	Params  []string `json:"params"`
}

func (s *server) overview(ctx context.Context, args arguments) (any, error) {
	var o overview
	err := s.analysed(ctx, args.experiment, func(ctx context.Context, outcomes *results.Outcomes, summary *results.Summary) error {
		section, _, err := report.Compose(ctx, outcomes, summary, nil, func(*analysis.Rendering) {})
		if section == nil {
			return err
		}
		plan := outcomes.Plan()
		o = overview{
			Conclusions: section.Conclusions, Finished: section.Finished, Hidden: section.Hidden, Warnings: section.Warnings,
			Summary: report.Overview(plan, summary), Figures: section.Figures, Metrics: metricNames(plan), Params: sweptNames(plan),
		}
		o.Failures, err = report.FailedRuns(ctx, outcomes)
		return err
	})
	return o, err
}

func metricNames(plan *results.Plan) (names []string) {
	for _, m := range analysis.Headlines(plan) {
		names = append(names, plan.Metrics[m].Name)
	}
	for _, metric := range plan.Metrics {
		if !slices.Contains(names, metric.Name) {
			names = append(names, metric.Name)
		}
	}
	return names
}

func sweptNames(plan *results.Plan) (names []string) {
	for _, p := range plan.Swept() {
		names = append(names, plan.Params[p].Name)
	}
	return names
}

type drawnFigure struct {
	// Content is the file, which JSON has in base 64.
	Content []byte `json:"content"`
	// Spec is the lines that declare the figure, unless it is one of the spec's.
	Spec     string   `json:"spec"`
	Warnings []string `json:"warnings"`
}

// figure draws one of the spec's figures by its name, or the one that the arguments describe.
func (s *server) figure(ctx context.Context, args arguments) (any, error) {
	var drawn drawnFigure
	err := s.analysed(ctx, args.experiment, func(ctx context.Context, outcomes *results.Outcomes, summary *results.Summary) error {
		f, err := figureAskedFor(outcomes.Plan(), args.figure)
		if err != nil {
			return results.Invalidf("%w", err)
		}
		rendering, err := analysis.Render(ctx, outcomes, summary, f)
		if errors.Is(err, analysis.ErrNothingToDraw) {
			return results.Invalidf("%w", err)
		}
		if err != nil {
			return err
		}
		drawn.Warnings = rendering.Warnings
		if args.figure["name"] == "" {
			drawn.Spec = declaration(f)
		}
		drawn.Content, err = rendering.File(cmp.Or(args.figure["format"], "svg"))
		return err
	})
	return drawn, err
}

// figureKeys are the arguments that say what to draw.
var figureKeys = []string{"format", "name", "metric", "x", "group", "kind", "scale"}

func figureAskedFor(plan *results.Plan, given map[string]string) (analysis.Figure, error) {
	if name := given["name"]; name != "" {
		settings, err := analysis.SettingsOf(plan)
		i := slices.IndexFunc(settings.Figures, func(f analysis.Figure) bool { return f.Name == name })
		if i < 0 {
			return analysis.Figure{}, cmp.Or(err, fmt.Errorf("%s has no figure %.80q", plan.Experiment, name))
		}
		return settings.Figures[i], nil
	}
	var failures []error
	choose := func(key string, choices []string) string {
		if given[key] == "" && key != "metric" {
			return ""
		}
		chosen, err := suggest.Choose(key, given[key], choices)
		failures = append(failures, err)
		return chosen
	}
	f := analysis.Figure{
		Metrics: []string{choose("metric", metricNames(plan))}, X: choose("x", sweptNames(plan)),
		Group: choose("group", sweptNames(plan)),
		Kind:  choose("kind", []string{"bars", "lines", "scatter", "distribution", analysis.KindCDF, analysis.KindSeries}),
		Scale: choose("scale", []string{"linear", "log"}),
	}
	err := errors.Join(failures...)
	switch {
	case err != nil:
		return f, err
	case f.X != "" && f.X == f.Group:
		return f, fmt.Errorf("%s cannot be both the axis and the group", f.X)
	case f.X != "" && (f.Kind == analysis.KindSeries || f.Kind == analysis.KindCDF):
		return f, fmt.Errorf("a figure of kind %s has no parameter along its axis", f.Kind)
	case f.Kind == analysis.KindSeries && plan.Metrics[plan.MetricIndex(f.Metrics[0])].Weight == "":
		return f, fmt.Errorf("%s has no series", f.Metrics[0])
	}
	words := slices.DeleteFunc([]string{f.Metrics[0], f.Kind, "by", f.X, f.Group}, func(word string) bool { return word == "" })
	f.Name = fmt.Sprintf("%.100s", strings.TrimSuffix(strings.Join(words, "_"), "_by"))
	return f, nil
}

// declaration needs no escapes: every value is a name of letters, digits and underscores.
func declaration(f analysis.Figure) string {
	text := "[[figure]]\n"
	for _, line := range [][2]string{{"name", f.Name}, {"metric", f.Metrics[0]}, {"kind", f.Kind}, {"x", f.X},
		{"group", f.Group}, {"scale", f.Scale}} {
		if line[1] != "" {
			text += fmt.Sprintf("%s = %q\n", line[0], line[1])
		}
	}
	return text
}

type listedTable struct {
	Table   string         `json:"table"`
	Columns []listedColumn `json:"columns"`
}

type listedColumn struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// tables lists the views that SQL can ask.
func (s *server) tables(ctx context.Context, _ arguments) (any, error) {
	const sql = `select table_name, column_name, data_type from information_schema.columns
		where table_schema = 'main' order by table_name, ordinal_position`
	tables := []listedTable{}
	err := s.warehouse.Query(ctx, results.Query{SQL: sql, Analyser: analysis.Analyser()}, func(rows *results.Rows) error {
		for cells, ok := rows.Next(); ok; cells, ok = rows.Next() {
			if name := fmt.Sprint(cells[0]); len(tables) == 0 || tables[len(tables)-1].Table != name {
				tables = append(tables, listedTable{Table: name})
			}
			last := &tables[len(tables)-1]
			last.Columns = append(last.Columns, listedColumn{fmt.Sprint(cells[1]), fmt.Sprint(cells[2])})
		}
		return nil
	})
	return tables, err
}
