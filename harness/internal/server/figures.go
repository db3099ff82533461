package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/results/invalid"
)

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
	err := s.analysed(ctx, args.experiment, func(ctx context.Context, e *analysis.Experiment) error {
		f, err := figureAskedFor(e, args.figure)
		if err != nil {
			return invalid.Errorf("%w", err)
		}
		rendering, err := e.Render(ctx, f)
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

func figureAskedFor(e *analysis.Experiment, given map[string]string) (analysis.Figure, error) {
	plan := e.Plan
	if name := given["name"]; name != "" {
		i := slices.IndexFunc(e.Figures, func(f analysis.Figure) bool { return f.Name == name })
		if i < 0 {
			return analysis.Figure{}, fmt.Errorf("%s has no figure %.80q", plan.Experiment, name)
		}
		return e.Figures[i], nil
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
		Metrics: []string{choose("metric", e.MetricNames())}, X: choose("x", e.SweptNames()),
		Group: choose("group", e.SweptNames()),
		Kind:  choose("kind", []string{"bars", "lines", "scatter", "distribution", "cdf", "series"}),
		Scale: choose("scale", []string{"linear", "log"}),
	}
	err := errors.Join(failures...)
	switch {
	case err != nil:
		return f, err
	case f.X != "" && f.X == f.Group:
		return f, fmt.Errorf("%s cannot be both the axis and the group", f.X)
	case f.X != "" && (f.Kind == "series" || f.Kind == "cdf"):
		return f, fmt.Errorf("a figure of kind %s has no parameter along its axis", f.Kind)
	case f.Kind == "series" && plan.Metrics[plan.MetricIndex(f.Metrics[0])].Weight == "":
		return f, fmt.Errorf("%s has no series", f.Metrics[0])
	}
	words := slices.DeleteFunc([]string{f.Metrics[0], f.Kind, "by", f.X, f.Group}, func(word string) bool { return word == "" })
	f.Name = fmt.Sprintf("%.100s", strings.TrimSuffix(strings.Join(words, "_"), "_by"))
	return f, nil
}

// declaration needs no escapes: every value is a name of letters, digits and underscores.
func declaration(f analysis.Figure) string {
	text := "[[figure]]\n"
	lines := [][2]string{{"name", f.Name}, {"metric", f.Metrics[0]}, {"kind", f.Kind}, {"x", f.X}, {"group", f.Group}, {"scale", f.Scale}}
	for _, line := range lines {
		if line[1] != "" {
			text += fmt.Sprintf("%s = %q\n", line[0], line[1])
		}
	}
	return text
}

// A storedFigure is one that a run has drawn into the warehouse.
type storedFigure struct {
	Experiment string    `json:"experiment"`
	Name       string    `json:"name"`
	Path       string    `json:"path"`
	Drawn      time.Time `json:"drawn"`
}

func (s *server) figures(context.Context, arguments) (any, error) {
	experiments, err := s.warehouse.Names()
	found := []storedFigure{}
	for _, experiment := range experiments {
		files, _ := os.ReadDir(s.warehouse.FigureDir(experiment)) // It may have none yet.
		for _, file := range files {
			name, isPNG := strings.CutSuffix(file.Name(), ".png")
			if info, err := file.Info(); err == nil && isPNG && figureFile.MatchString(file.Name()) {
				path := "/figures/" + experiment + "/" + url.PathEscape(file.Name())
				found = append(found, storedFigure{experiment, name, path, info.ModTime().UTC()})
			}
		}
	}
	return found, err
}

var figureFile = regexp.MustCompile(`^[\pL\pN_-][\pL\pM\pN_.-]*\.(png|svg|pdf|csv)$`)

func (s *server) serveFigure(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("file")
	file, err := os.OpenInRoot(filepath.Join(s.warehouse.Dir(), "figures"), filepath.Join(r.PathValue("experiment"), name))
	if err == nil {
		defer file.Close()
	}
	if err != nil || !figureFile.MatchString(name) {
		refuse(w, failure{http.StatusNotFound, "there is no such figure"})
		return
	}
	http.ServeContent(w, r, name, time.Time{}, file)
}
