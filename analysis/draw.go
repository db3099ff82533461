package analysis

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gridsweep/gridsweep/analysis/internal/chart"
	"github.com/gridsweep/gridsweep/results"
)

// Drawn lists the figures that Draw wrote, and says why it skipped any.
type Drawn struct {
	Names    []string
	Warnings []string
}

// errNothingToDraw is wrapped by the reason why a figure has no data.
var errNothingToDraw = errors.New("nothing to draw")

// A picture is a chart and the rows behind it.
type picture struct {
	chart *chart.Chart
	rows  [][]string
}

// Draw writes the figures of the outcomes' plan into dir, each as NAME.png, .svg,
// .pdf and .csv. The same outcomes always give the same bytes. A figure whose query
// is wrong does not keep the others from being drawn; the error wraps results.ErrInvalid.
func Draw(ctx context.Context, outcomes *results.Outcomes, summary *results.Summary, dir string) (Drawn, error) {
	plan := outcomes.Plan()
	settings, err := settingsOf(plan)
	if err != nil {
		return Drawn{}, err
	}
	if len(settings.Figures) == 0 {
		settings.Figures = defaultFigures(plan)
	}
	var drawn Drawn
	var failures []error
	var renderers errgroup.Group
	renderers.SetLimit(min(4, runtime.GOMAXPROCS(0)))
	for _, figure := range settings.Figures {
		var p picture
		if figure.Query.SQL == "" {
			p, err = metricPicture(outcomes, summary, figure)
		} else {
			figure.Query.SQL = strings.ReplaceAll(figure.Query.SQL, "{experiment}", plan.Experiment)
			p, err = queryPicture(ctx, outcomes.Warehouse(), figure)
		}
		switch {
		case ctx.Err() != nil:
			return drawn, cmp.Or(renderers.Wait(), ctx.Err())
		case errors.Is(err, errUnevenBins), errors.Is(err, errNothingToDraw):
			drawn.Warnings = append(drawn.Warnings, fmt.Sprintf("figure %s is not drawn: %v", figure.Name, err))
		case err != nil:
			failures = append(failures, fmt.Errorf("figure %s: %w", figure.Name, err))
		default:
			drawn.Names = append(drawn.Names, figure.Name)
			renderers.Go(func() error { return p.write(filepath.Join(dir, filepath.Base(figure.Name))) })
		}
	}
	return drawn, errors.Join(append(failures, renderers.Wait())...)
}

func metricPicture(outcomes *results.Outcomes, summary *results.Summary, figure Figure) (p picture, err error) {
	d := &drawing{figure: figure, outcomes: outcomes, plan: outcomes.Plan(), summary: summary}
	if i := slices.IndexFunc(figure.Metrics, func(name string) bool { return d.plan.MetricIndex(name) < 0 }); i >= 0 {
		return p, fmt.Errorf("%w: the stored runs have no metric %s", errNothingToDraw, figure.Metrics[i])
	}
	scenarios := figure.Where.pick(d.plan)
	if len(figure.Baseline) > 0 {
		if scenarios, err = d.toBaseline(scenarios); err != nil {
			return p, err
		}
	}
	if len(scenarios) == 0 {
		return p, fmt.Errorf("%w: the plan has none of its scenarios", errNothingToDraw)
	}
	d.arrangement = arrange(d.plan, figure, scenarios)
	p.chart, err = d.chart()
	p.rows = d.data.rows
	return p, err
}

// write makes a file for each format, by adding its extension to stem.
func (p picture) write(stem string) error {
	files, err := p.chart.Render()
	if err != nil {
		return fmt.Errorf("figure %s: %w", filepath.Base(stem), err)
	}
	if files["csv"], err = csvText(p.rows); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(stem), 0o777); err != nil {
		return err
	}
	for extension, content := range files {
		err = cmp.Or(err, replaceFile(stem+"."+extension, content))
	}
	return err
}

// replaceFile never leaves half a file, and leaves an equal one untouched.
func replaceFile(path string, content []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content) {
		return nil
	}
	temporary := filepath.Join(filepath.Dir(path), "."+rand.Text()+".tmp")
	defer os.Remove(temporary)
	if err := os.WriteFile(temporary, content, 0o666); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}
