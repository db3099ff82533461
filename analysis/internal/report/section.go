package report

import (
	"cmp"
	"context"
	_ "embed" // the page
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/figure"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

const (
	// metricsAcross is the most that stand beside the scenarios on a printed page.
	metricsAcross = 4
	// sheetWidth and sheetHeight are the inches that a figure has on A4 and on Letter, inside the report's margins.
	sheetWidth, sheetHeight = 7, 9
	// maxSVG is the size past which a figure goes in as PNG, so that the page still scrolls.
	maxSVG = 1 << 20
)

//go:embed report.html
var pageText string

var page = template.Must(template.New("report").Funcs(template.FuncMap{
	"count":       plural.Count[int],
	"capitalised": capitalised,
	"fitToPage":   fitToPage,
	"isText":      isText,
	"hasLongWord": func(cell any) bool { return longestWord(fmt.Sprint(cell)) > wrappedCharacters },
	"isBold": func(cell any) bool {
		c, _ := cell.(Cell)
		return c.Bold
	},
}).Parse(pageText))

// A Section is all that a page shows of one experiment. The report's template reads its fields, and the server's page its JSON.
type Section struct {
	Conclusions
	// Finished counts runs, and Hidden the scenarios that the tables leave out.
	Finished int `json:"finished"`
	Hidden   int `json:"hidden"`
	// Warnings has the plan's, and then the Omissions: what is not drawn or tabulated, and why.
	Warnings  []string `json:"warnings"`
	Omissions []string `json:"-"`
	// Wrong has the errors of the figures' queries. They are among the warnings too.
	Wrong   error   `json:"-"`
	Figures []Image `json:"figures"`
	// Summary has the headline metrics.
	Summary Grid `json:"summary"`
	// Failed counts the failed runs, and Failures has their commonest causes.
	Failed   int       `json:"failed"`
	Failures []Failure `json:"failures"`

	Printed `json:"-"`
}

// Printed is what only the report has.
type Printed struct {
	Plan       *results.Plan
	Origin     Origin
	Confidence string
	Tables     []*Tabulation
	// Headlines and Others are the metrics, a few to a table.
	Headlines, Others []Grid
	Fixed, Runs       Grid
}

// An Image is a figure as a page holds it.
type Image struct {
	Name   string       `json:"name"`
	Source template.URL `json:"source"`
	// Footer is the figure's, if the figure itself leaves it out.
	Footer string `json:"footer"`

	rendering *figure.Rendering
}

// Sheets returns the figure in parts that each fit a printed page.
func (i Image) Sheets() (sources []template.URL, err error) {
	for _, sheet := range i.rendering.Sheets(sheetWidth, sheetHeight) {
		source, err := sourceOf(sheet)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// FigureNames lists the figures that were drawn.
func (s *Section) FigureNames() string {
	names := make([]string, len(s.Figures))
	for i, image := range s.Figures {
		names[i] = image.Name
	}
	return strings.Join(names, ", ")
}

// Write makes one self-contained page of the section, and of any that are to follow it.
func (s *Section) Write(w io.Writer, more ...*Section) error {
	return page.Execute(w, append([]*Section{s}, more...))
}

// Compose makes the experiment's section. With draw it also writes each figure into Dir, as NAME.png, .svg, .pdf and .csv.
// A figure or table that cannot be made does not stop the others.
func (e *Experiment) Compose(ctx context.Context, draw bool) (s *Section, err error) {
	s = &Section{
		Finished: e.finished(), Hidden: len(e.Plan.Scenarios) - min(len(design.Reported(e.Plan)), maxRows),
		Printed: Printed{Plan: e.Plan, Origin: e.Origin, Confidence: percent(e.Confidence)},
	}
	s.Conclusions, err = e.conclude()
	if err != nil {
		return nil, err
	}
	e.addTables(s)
	if err := cmp.Or(e.addProvenance(ctx, s), e.addFailures(ctx, s), e.addFigures(ctx, s, draw)); err != nil {
		return nil, err
	}
	s.Warnings = slices.Concat(e.Plan.Warnings, s.Omissions)
	if s.Wrong != nil {
		s.Warnings = append(s.Warnings, s.Wrong.Error())
	}
	return s, nil
}

func (e *Experiment) addTables(s *Section) {
	for _, table := range e.Tables {
		t, err := e.Tabulate(table)
		if err != nil {
			s.Omissions = append(s.Omissions, fmt.Sprintf("table %s is not made: %v", table.Name, err))
		} else {
			s.Tables = append(s.Tables, t)
		}
	}
	s.Fixed.Columns = []string{"parameter", "value", "unit"}
	for p, param := range e.Plan.Params {
		if param.Axis == 0 && p != e.lengthened() {
			s.Fixed.Rows = append(s.Fixed.Rows, []any{param.Name, design.Level(e.Plan, 0, p), param.Unit})
		}
	}
	if e.Plan.Question == results.Sensitivity {
		s.Summary = e.influenceGrid()
		s.Headlines = []Grid{s.Summary}
		return
	}
	headlines := e.summaryMetrics()
	others := slices.DeleteFunc(e.Metrics(), func(m int) bool { return slices.Contains(headlines, m) || !e.hasValue(m) })
	s.Summary = e.pageGrid(headlines)
	if len(s.Summary.Rows) == 0 && e.Search != nil && e.Search.Leaders != nil {
		s.Summary = e.leaderGrid(headlines)
		s.Headlines = []Grid{s.Summary}
		return
	}
	s.Headlines = e.printedGrids(headlines)
	s.Others = e.printedGrids(others)
}

// printedGrids shares metrics among tables that each fit a printed page.
func (e *Experiment) printedGrids(metrics []int) (grids []Grid) {
	for len(metrics) > 0 {
		count := min(len(metrics), metricsAcross)
		g := e.pageGrid(metrics[:count])
		for count > 1 && len(fitToPage(g)) > 1 {
			count--
			g = e.pageGrid(metrics[:count])
		}
		grids = append(grids, g)
		metrics = metrics[count:]
	}
	return grids
}

func (e *Experiment) addFigures(ctx context.Context, s *Section, draw bool) (err error) {
	var writers errgroup.Group
	writers.SetLimit(min(4, runtime.GOMAXPROCS(0)))
	defer func() { err = cmp.Or(writers.Wait(), err) }()
	for _, f := range e.Figures {
		if m := e.Plan.MetricIndex(f.OnlyWith); f.OnlyWith != "" && (m < 0 || !e.hasValue(m)) {
			continue
		}
		rendering, err := e.Render(ctx, f)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, figure.ErrNothingToDraw) && !draw && e.unfinished():
			continue // Someone is looking in on a sweep, and the figure's runs may yet come.
		case errors.Is(err, figure.ErrNothingToDraw):
			s.Omissions = append(s.Omissions, fmt.Sprintf("figure %s is not drawn: %v", f.Name, err))
			continue
		case errors.Is(err, invalid.Err):
			s.Wrong = errors.Join(s.Wrong, fmt.Errorf("figure %s: %w", f.Name, err))
			continue
		case err == nil:
			err = s.addFigure(rendering)
		}
		if err != nil {
			return fmt.Errorf("figure %s: %w", f.Name, err)
		}
		if draw {
			writers.Go(func() error { return rendering.Write(filepath.Join(e.Dir(), filepath.Base(f.Name))) })
		}
	}
	return nil
}

func (s *Section) addFigure(rendering *figure.Rendering) error {
	for _, warning := range rendering.Warnings {
		s.Omissions = append(s.Omissions, fmt.Sprintf("figure %s: %s", rendering.Name, warning))
	}
	source, err := sourceOf(rendering)
	s.Figures = append(s.Figures, Image{rendering.Name, source, rendering.OmittedFooter(), rendering})
	return err
}

func sourceOf(rendering *figure.Rendering) (template.URL, error) {
	kind := "svg+xml"
	image, err := rendering.File("svg")
	if len(image) > maxSVG {
		kind = "png"
		image, err = rendering.File("png")
	}
	// Base64 cannot leave the attribute, and an SVG in an img element runs no script.
	return template.URL("data:image/" + kind + ";base64," + base64.StdEncoding.EncodeToString(image)), err
}

// literalName is the experiment's name in SQL.
func (e *Experiment) literalName() string {
	return "'" + strings.ReplaceAll(e.Plan.Experiment, "'", "''") + "'"
}

// addProvenance finds where and when the runs were made.
func (e *Experiment) addProvenance(ctx context.Context, s *Section) error {
	const query = `select host, architecture, build_revision as build, model_version as model, count(*) as runs,
		round(sum(wall_seconds), 2) as seconds,
		strftime(min(finished_at) at time zone 'UTC', '%Y-%m-%d %H:%M') as "first (UTC)",
		strftime(max(finished_at) at time zone 'UTC', '%Y-%m-%d %H:%M') as "last (UTC)"
		from runs where experiment = $experiment group by all order by all limit 100`
	sql := strings.ReplaceAll(query, "$experiment", e.literalName())
	return e.outcomes.Warehouse().Query(ctx, results.Query{SQL: sql}, func(rows *results.Rows) error {
		s.Runs = Grid{Columns: rows.Columns}
		for cells, ok := rows.Next(); ok; cells, ok = rows.Next() {
			s.Runs.Rows = append(s.Runs.Rows, slices.Clone(cells))
		}
		return nil
	})
}
