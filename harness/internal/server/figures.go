package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/report"
	"github.com/gridsweep/gridsweep/harness/internal/shell"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/lazy"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/results/invalid"
)

type drawnFigure struct {
	// Content is the file, which JSON has in base 64.
	Content []byte `json:"content"`
	// Spec is the lines that declare the figure, and Command draws it without them. Both are empty for one of the spec's.
	Spec     string   `json:"spec"`
	Command  string   `json:"command"`
	Warnings []string `json:"warnings"`
}

// figure draws one of the spec's figures by its name, or the one that the arguments describe.
func (s *server) figure(ctx context.Context, args arguments) (any, error) {
	var drawn drawnFigure
	err := s.analysed(ctx, args.experiment, func(ctx context.Context, e *analysis.Experiment) error {
		f, err := figureAskedFor(e, args.figure, args.where)
		if err != nil {
			return invalid.Errorf("%w", err)
		}
		f.Width = cmp.Or(args.width, f.Width)
		rendering, err := e.Render(ctx, f)
		if err != nil {
			return err
		}
		drawn.Warnings = rendering.Warnings
		if args.figure["name"] == "" {
			drawn.Spec = declaration(e.Plan, f, args.where)
			drawn.Command = s.plotCommand(e.Plan, f, args.where)
		}
		drawn.Content, err = rendering.File(cmp.Or(args.figure["format"], "svg"))
		return err
	})
	return drawn, err
}

// figureKeys are the arguments that say what to draw.
var figureKeys = []string{"format", "name", "metric", "x", "group", "kind", "scale"}

func figureAskedFor(e *analysis.Experiment, given map[string]string, where url.Values) (analysis.Figure, error) {
	if name := given["name"]; name != "" {
		i := slices.IndexFunc(e.Figures, func(f analysis.Figure) bool { return f.Name == name })
		if i < 0 {
			return analysis.Figure{}, fmt.Errorf("%s has no figure %.80q", e.Plan.Experiment, name)
		}
		return e.Figures[i], nil
	}
	f := analysis.Figure{X: given["x"], Group: given["group"], Kind: given["kind"], Scale: given["scale"]}
	return report.Figure(e, f, given["metric"], assignments(where))
}

func assignments(where url.Values) (all []string) {
	for _, param := range slices.Sorted(maps.Keys(where)) {
		for _, level := range where[param] {
			all = append(all, param+"="+level)
		}
	}
	return all
}

// choices are the keys that describe a figure, with their values. The keys are the same in a spec and as flags of plot.
func choices(f analysis.Figure) [][2]string {
	all := [][2]string{{"metric", f.Metrics[0]}, {"kind", f.Kind}, {"x", f.X}, {"group", f.Group}, {"scale", f.Scale}}
	return slices.DeleteFunc(all, func(choice [2]string) bool { return choice[1] == "" })
}

func declaration(plan *results.Plan, f analysis.Figure, where url.Values) string {
	text := "[[figure]]\nname = " + tomlText(f.Name) + "\n"
	for _, choice := range choices(f) {
		text += choice[0] + " = " + tomlText(choice[1]) + "\n"
	}
	var filters []string
	for _, param := range slices.Sorted(maps.Keys(where)) {
		var levels []string
		for _, level := range where[param] {
			levels = append(levels, tomlLevel(plan, param, level))
		}
		value := strings.Join(levels, ", ")
		if len(levels) > 1 {
			value = "[" + value + "]"
		}
		filters = append(filters, param+" = "+value)
	}
	if filters != nil {
		text += "where = {" + strings.Join(filters, ", ") + "}\n"
	}
	return text
}

// tomlText relies on TOML having JSON's escapes.
func tomlText(text string) string {
	quoted, _ := json.Marshal(text) // Any text can be encoded.
	return string(quoted)
}

// tomlLevel leaves numbers and booleans bare, and quotes the names that can stand for them.
func tomlLevel(plan *results.Plan, param, level string) string {
	p := plan.ParamIndex(param)
	scalars := []simcore.Kind{simcore.KindInt, simcore.KindFloat, simcore.KindBool}
	if p >= 0 && slices.Contains(scalars, plan.Params[p].Kind) && json.Valid([]byte(level)) {
		return level
	}
	return tomlText(level)
}

// plotCommand names the warehouse in full, so that it works from any folder.
func (s *server) plotCommand(plan *results.Plan, f analysis.Figure, where url.Values) string {
	dir, err := filepath.Abs(s.warehouse.Dir())
	if err != nil {
		dir = s.warehouse.Dir()
	}
	words := []string{"gridsweep", "plot", plan.Experiment, "-w", dir}
	for _, choice := range choices(f) {
		words = append(words, "--"+choice[0], choice[1])
	}
	for _, assignment := range assignments(where) {
		words = append(words, "--where", assignment)
	}
	for i, word := range words {
		words[i] = shell.Word(word)
	}
	return strings.Join(words, " ")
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
			if info, err := file.Info(); err == nil && isPNG && figureFile().MatchString(file.Name()) {
				path := "/figures/" + experiment + "/" + url.PathEscape(file.Name())
				found = append(found, storedFigure{experiment, name, path, info.ModTime().UTC()})
			}
		}
	}
	return found, err
}

var figureFile = lazy.Regexp(`^[\pL\pN_-][\pL\pM\pN_.-]*\.(png|svg|pdf|csv)$`)

func (s *server) serveFigure(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("file")
	file, err := os.OpenInRoot(filepath.Join(s.warehouse.Dir(), "figures"), filepath.Join(r.PathValue("experiment"), name))
	if err == nil {
		defer file.Close()
	}
	if err != nil || !figureFile().MatchString(name) {
		refuse(w, failure{http.StatusNotFound, "there is no such figure"})
		return
	}
	http.ServeContent(w, r, name, time.Time{}, file)
}
