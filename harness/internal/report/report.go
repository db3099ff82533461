// Package report lays results out for people: the conclusions and tables that the commands print, and one self-contained page.
package report

import (
	"context"
	_ "embed" // the page
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/buildinfo"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
)

const (
	// maxRows is the most scenarios that a table lists.
	maxRows = 500
	// metricsAcross is how many fit beside the scenarios on a printed page.
	metricsAcross = 4
	// maxSVG is the size past which a figure goes in as PNG, so that the page still scrolls.
	maxSVG = 1 << 20
)

//go:embed report.html
var pageText string

var page = template.Must(template.New("report").Funcs(template.FuncMap{
	"cell": table.Rounded, "isNumber": table.IsNumber, "capitalised": capitalised,
	"marked": func(cell any) table.Marked {
		m, _ := cell.(table.Marked)
		return m
	},
}).Parse(pageText))

// A Section is the part of the page about one experiment. Its fields are the template's.
type Section struct {
	Conclusions
	Plan             *results.Plan
	Confidence       string
	Finished, Hidden int
	Warnings         []string
	Figures          []Image
	// Grids are the spec's tables, and Tables the same as they are printed.
	Grids  []*analysis.Grid
	Tables []Paper
	// Headlines and Others are the metrics, a few to a table.
	Headlines, Others   []Grid
	Fixed, Runs, Errors Grid
	Recipe              recipe
}

// An Image is a figure as a page holds it.
type Image struct {
	Name   string       `json:"name"`
	Source template.URL `json:"source"`
}

// A Grid is a plain table.
type Grid struct {
	Columns []string `json:"columns"`
	Rows    [][]any  `json:"rows"`
}

// Write makes the page.
func Write(w io.Writer, sections ...*Section) error {
	return page.Execute(w, struct {
		Revision string
		Sections []*Section
	}{buildinfo.Revision(), sections})
}

// Compose makes an experiment's section, and passes each figure to use as well. It changes nothing in the warehouse.
// If a figure's query is wrong it returns both that error and the section, which warns of it.
func Compose(
	ctx context.Context, outcomes *results.Outcomes, summary *results.Summary, studies []simcore.Study,
	use func(*analysis.Rendering),
) (*Section, analysis.Drawn, error) {
	s, err := newSection(ctx, outcomes, summary, studies)
	if err != nil {
		return nil, analysis.Drawn{}, err
	}
	var failures []error
	drawn, wrong := analysis.RenderAll(ctx, outcomes, summary, func(r *analysis.Rendering) {
		failures = append(failures, s.addFigure(r))
		use(r)
	})
	drawn.Warnings = append(drawn.Warnings, s.addTables(outcomes, summary)...)
	s.Warnings = append(s.Warnings, drawn.Warnings...)
	if errors.Is(wrong, invalid.Err) {
		s.Warnings = append(s.Warnings, wrong.Error())
	} else {
		failures = append(failures, wrong)
	}
	err = errors.Join(failures...)
	if err != nil {
		return nil, drawn, err
	}
	return s, drawn, wrong
}

func newSection(ctx context.Context, outcomes *results.Outcomes, summary *results.Summary, studies []simcore.Study) (*Section, error) {
	plan := outcomes.Plan()
	s := &Section{
		Plan: plan, Confidence: percent(analysis.ConfidenceOf(plan)),
		Hidden:   len(plan.Scenarios) - min(len(analysis.Reported(plan)), maxRows),
		Warnings: slices.Clone(plan.Warnings), Recipe: recipeOf(plan, studies),
	}
	var err error
	s.Conclusions, err = Conclude(outcomes, summary)
	if err != nil {
		return nil, err
	}
	s.tabulateMetrics(summary)
	s.Fixed.Columns = []string{"parameter", "value", "unit"}
	for p, param := range plan.Params {
		if param.Axis == 0 {
			s.Fixed.Rows = append(s.Fixed.Rows, []any{param.Name, param.Level(plan.Scenarios[0].Values[p]), param.Unit})
		}
	}
	for i := range plan.Scenarios {
		s.Finished += outcomes.Finished(i)
	}
	return s, s.askProvenance(ctx, outcomes)
}

// addTables fills in the spec's tables, and warns of any that the plan cannot give.
func (s *Section) addTables(outcomes *results.Outcomes, summary *results.Summary) (warnings []string) {
	settings, _ := analysis.SettingsOf(outcomes.Plan()) // Settings that cannot be read give no summary.
	for _, t := range settings.Tables {
		g, err := analysis.Tabulate(outcomes, summary, t)
		if err != nil {
			warnings = append(warnings, fmt.Sprintf("table %s is not made: %v", t.Name, err))
		} else {
			s.Grids = append(s.Grids, g)
			s.Tables = append(s.Tables, paperOf(s.Plan, g))
		}
	}
	return warnings
}

func (s *Section) tabulateMetrics(summary *results.Summary) {
	if s.Plan.Question == results.Sensitivity {
		s.Headlines = []Grid{influences(summary)}
		return
	}
	headlines := headlineMetrics(s.Plan, summary)
	var others []int
	for m := range s.Plan.Metrics {
		if !slices.Contains(headlines, m) && hasValue(summary, m) {
			others = append(others, m)
		}
	}
	for metrics := range slices.Chunk(headlines, metricsAcross) {
		s.Headlines = append(s.Headlines, byScenario(s.Plan, summary, metrics))
	}
	for metrics := range slices.Chunk(others, metricsAcross) {
		s.Others = append(s.Others, byScenario(s.Plan, summary, metrics))
	}
}

func (s *Section) addFigure(rendering *analysis.Rendering) error {
	kind := "svg+xml"
	image, err := rendering.File("svg")
	if len(image) > maxSVG {
		kind = "png"
		image, err = rendering.File("png")
	}
	// Base64 cannot leave the attribute, and an SVG in an img element runs no script.
	source := template.URL("data:image/" + kind + ";base64," + base64.StdEncoding.EncodeToString(image))
	s.Figures = append(s.Figures, Image{rendering.Name, source})
	return err
}
