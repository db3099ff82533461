// Package report lays results out for people: as the table that run prints, and as one self-contained page.
package report

import (
	"context"
	_ "embed" // the page
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/buildinfo"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
)

const (
	maxRows = 500
	// maxSVG is the size past which a figure goes in as PNG, so that the page still scrolls.
	maxSVG = 1 << 20
)

//go:embed report.html
var pageText string

var page = template.Must(template.New("report").Funcs(template.FuncMap{
	"cell": table.Rounded, "isNumber": table.IsNumber, "words": func(name string) []string { return strings.SplitAfter(name, "_") },
}).Parse(pageText))

type section struct {
	*results.PlanVersion
	Confidence                              string
	Finished, Hidden                        int
	Warnings                                []string
	Caveats                                 []analysis.Caveat
	Figures                                 []figure
	Verdicts                                []results.Verdict
	Headlines, Metrics, Fixed, Runs, Errors grid
}

type figure struct {
	Name   string
	Source template.URL
}

type grid struct {
	Columns []string
	Rows    [][]any
}

// Write makes the page for these experiments. It draws their figures afresh, and changes nothing in the warehouse.
func Write(ctx context.Context, w io.Writer, warehouse *results.Warehouse, versions []*results.PlanVersion) error {
	sections := make([]*section, len(versions))
	for i, version := range versions {
		plan, err := warehouse.LoadPlan(version)
		if err != nil {
			return err
		}
		err = warehouse.Read(plan, func(outcomes *results.Outcomes) error {
			sections[i] = &section{PlanVersion: version, Warnings: slices.Clone(plan.Warnings)}
			return sections[i].fill(ctx, outcomes)
		})
		if err != nil {
			return fmt.Errorf("%s: %w", plan.Experiment, err)
		}
	}
	return page.Execute(w, struct {
		Revision string
		Sections []*section
	}{buildinfo.Revision(), sections})
}

func (s *section) fill(ctx context.Context, outcomes *results.Outcomes) error {
	plan := outcomes.Plan()
	summary, err := outcomes.Summary(ctx, analysis.Analyser())
	if err != nil {
		return err
	}
	s.Caveats, s.Verdicts, s.Hidden = analysis.Caveats(outcomes, summary), summary.Verdicts, max(0, len(plan.Scenarios)-maxRows)
	s.Confidence = fmt.Sprintf("%.6g%%", 100*analysis.ConfidenceOf(plan))
	all := make([]int, len(plan.Metrics))
	for m := range all {
		all[m] = m
	}
	s.Headlines.Columns, s.Headlines.Rows = Headlines(plan, summary, maxRows)
	s.Metrics.Columns, s.Metrics.Rows = wide(plan, summary, all, maxRows)
	s.Fixed.Columns = []string{"parameter", "value", "unit"}
	for p, param := range plan.Params {
		if param.Axis == 0 {
			s.Fixed.Rows = append(s.Fixed.Rows, []any{param.Name, param.Level(plan.Scenarios[0].Values[p]), param.Unit})
		}
	}
	for i := range plan.Scenarios {
		s.Finished += outcomes.Finished(i)
	}
	return errors.Join(s.draw(ctx, outcomes, summary), s.askProvenance(ctx, outcomes.Warehouse()))
}

func (s *section) draw(ctx context.Context, outcomes *results.Outcomes, summary *results.Summary) error {
	dir, err := os.MkdirTemp("", "gridsweep-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	drawn, err := analysis.Draw(ctx, outcomes, summary, dir)
	if s.Warnings = append(s.Warnings, drawn.Warnings...); errors.Is(err, results.ErrInvalid) {
		s.Warnings = append(s.Warnings, err.Error())
	} else if err != nil {
		return err
	}
	for _, name := range drawn.Names {
		kind := "svg+xml"
		image, err := os.ReadFile(filepath.Join(dir, name+".svg"))
		if len(image) > maxSVG {
			kind = "png"
			image, err = os.ReadFile(filepath.Join(dir, name+".png"))
		}
		if err != nil {
			return err
		}
		// Base64 cannot leave the attribute, and an SVG in an img element runs no script.
		s.Figures = append(s.Figures, figure{name, template.URL("data:image/" + kind + ";base64," + base64.StdEncoding.EncodeToString(image))})
	}
	return nil
}

// askProvenance puts the experiment's name into SQL as it is: a stored name is only letters, digits and underscores.
func (s *section) askProvenance(ctx context.Context, warehouse *results.Warehouse) error {
	if err := results.CheckName(s.Plan.Experiment); err != nil {
		return err
	}
	ask := func(into *grid, query string) error {
		return warehouse.Query(ctx, results.Query{SQL: fmt.Sprintf(query, s.Plan.Experiment)}, func(rows *results.Rows) error {
			*into = grid{Columns: rows.Columns}
			for cells, ok := rows.Next(); ok; cells, ok = rows.Next() {
				into.Rows = append(into.Rows, slices.Clone(cells))
			}
			return nil
		})
	}
	return errors.Join(
		ask(&s.Runs, `select host, architecture, build_revision, model_version, count(*) as runs, round(sum(wall_seconds), 2) as run_seconds,
			strftime(min(finished_at) at time zone 'UTC', '%%Y-%%m-%%d %%H:%%M') as "first (UTC)",
			strftime(max(finished_at) at time zone 'UTC', '%%Y-%%m-%%d %%H:%%M') as "last (UTC)",
			string_agg(distinct nullif(input_hashes, '{}'), ' ' order by nullif(input_hashes, '{}'))[:2000] as input_hashes
			from runs where experiment = '%s' group by all order by all limit 100`),
		ask(&s.Errors, `select count(*) as runs, min(seed) as a_seed, split_part(error, chr(10), 1)[:300] as error
			from runs where experiment = '%s' and status = 'failed' group by all order by 1 desc, 3 limit 20`))
}
