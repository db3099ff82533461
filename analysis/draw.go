package analysis

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/gridsweep/gridsweep/results"
)

// Drawn lists the figures that Draw wrote, and says why it skipped any.
type Drawn struct {
	Names    []string
	Warnings []string
}

// Draw writes the figures of the outcomes' plan into dir, each as NAME.png, .svg,
// .pdf and .csv. The same outcomes always give the same bytes.
func Draw(ctx context.Context, outcomes *results.Outcomes, summary *results.Summary, dir string) (Drawn, error) {
	plan := outcomes.Plan()
	settings, err := settingsOf(plan)
	if err != nil {
		return Drawn{}, err
	}
	if len(settings.Figures) == 0 {
		settings.Figures = defaultFigures(plan)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Drawn{}, err
	}
	var drawn Drawn
	var renderers errgroup.Group
	renderers.SetLimit(min(4, runtime.GOMAXPROCS(0)))
	for _, figure := range settings.Figures {
		scenarios := figure.Where.pick(plan)
		if len(scenarios) == 0 {
			drawn.Warnings = append(drawn.Warnings, fmt.Sprintf("figure %s is not drawn: no scenario matches its where", figure.Name))
			continue
		}
		d := &drawing{arrangement: arrange(plan, figure, scenarios), figure: figure, outcomes: outcomes, plan: plan, summary: summary}
		chart, err := d.chart()
		if errors.Is(err, errUnevenBins) {
			drawn.Warnings = append(drawn.Warnings, fmt.Sprintf("figure %s is not drawn: %v", figure.Name, err))
			continue
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return drawn, errors.Join(err, renderers.Wait())
		}
		drawn.Names = append(drawn.Names, figure.Name)
		renderers.Go(func() error {
			files, err := chart.Render()
			if err != nil {
				return fmt.Errorf("figure %s: %w", figure.Name, err)
			}
			if files["csv"], err = d.data.csv(); err != nil {
				return err
			}
			for extension, content := range files {
				err = errors.Join(err, replaceFile(filepath.Join(dir, filepath.Base(figure.Name)+"."+extension), content))
			}
			return err
		})
	}
	return drawn, renderers.Wait()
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
