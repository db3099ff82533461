package report

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// This file turns the parameters, levels and metrics that a command or the page is given into those of a plan.

// Baseline reads assignments such as policy=easy, and is nil if there are none. A parameter with no level stands for its first.
func Baseline(e *analysis.Experiment, assignments []string) (analysis.Selector, error) {
	plan := e.Plan
	if len(assignments) == 0 {
		return nil, nil
	}
	baseline := analysis.Selector{}
	for _, assignment := range assignments {
		key, level, given := strings.Cut(assignment, "=")
		if named := namedLevels(plan, key, level, given); named != nil {
			maps.Copy(baseline, named)
			continue
		}
		name, err := suggest.Choose("swept parameter", key, e.SweptNames())
		if err != nil {
			return nil, err
		}
		levels := e.Levels(name)
		level = cmp.Or(spec.ShownLevels(name, plan.Params[plan.ParamIndex(name)].Kind, levels)[level], level)
		number, notNumber := strconv.ParseFloat(strings.TrimSpace(level), 64)
		switch {
		case !given:
			level = levels[0]
		case notNumber == nil && !slices.Contains(levels, level):
			level = strconv.FormatFloat(number, 'f', -1, 64)
		}
		level, err = suggest.Choose("level of "+name, level, levels)
		if err != nil {
			return nil, err
		}
		baseline[name] = []string{level}
	}
	return baseline, nil
}

// namedLevels finds the spec's name that is given alone, as in EASY++, or as a level, as in policy=EASY++.
func namedLevels(plan *results.Plan, key, level string, given bool) analysis.Selector {
	for _, name := range plan.Names {
		_, ofKey := name.Levels[key]
		if name.Levels != nil && (!given && name.Name == key || ofKey && name.Name == level) {
			return spec.SelectorOf(name)
		}
	}
	return nil
}

// Metrics finds metrics by their own names or the spec's, each once. By default they are the headline metrics.
func Metrics(e *analysis.Experiment, asked []string) (metrics []int, err error) {
	if len(asked) == 0 {
		return slices.Clone(e.Headlines), nil
	}
	plan := e.Plan
	for _, text := range asked {
		i := slices.IndexFunc(plan.Names, func(n results.PlanName) bool { return n.Name == text && n.Metric != "" })
		if i >= 0 {
			text = plan.Names[i].Metric
		}
		name, err := suggest.Choose("metric", text, e.MetricNames())
		if err != nil {
			return nil, err
		}
		if m := plan.MetricIndex(name); !slices.Contains(metrics, m) {
			metrics = append(metrics, m)
		}
	}
	return metrics, nil
}

// Where reads assignments as Baseline does, and allows every level that they give a parameter.
func Where(e *analysis.Experiment, assignments []string) (analysis.Selector, error) {
	where := analysis.Selector{}
	for _, assignment := range assignments {
		levels, err := Baseline(e, []string{assignment})
		if err != nil {
			return nil, err
		}
		for name := range levels {
			where[name] = append(where[name], levels[name]...)
		}
	}
	return where, nil
}

// ChosenKinds are the kinds of figure that Figure makes.
func ChosenKinds() []string {
	return []string{"bars", "lines", "scatter", "distribution", "cdf", "series"}
}

// notInName matches what a figure's name cannot have.
var notInName = lazy.Regexp(`[^\pL\pN]+`)

// Figure completes a figure of one metric that no spec declares: it checks its names against the plan, and names it after what it shows.
func Figure(e *analysis.Experiment, f analysis.Figure, metric string, where []string) (analysis.Figure, error) {
	var failures []error
	choose := func(key, given string, choices []string) string {
		if given == "" {
			return ""
		}
		chosen, err := suggest.Choose(key, given, choices)
		failures = append(failures, err)
		return chosen
	}
	f.X = choose("x", f.X, e.SweptNames())
	f.Group = choose("group", f.Group, e.SweptNames())
	f.Kind = choose("kind", f.Kind, ChosenKinds())
	f.Scale = choose("scale", f.Scale, []string{"linear", "log"})
	metrics, noMetric := Metrics(e, []string{metric})
	selector, noLevel := Where(e, where)
	if err := errors.Join(noMetric, errors.Join(failures...), noLevel); err != nil {
		return f, err
	}
	shown := e.Plan.Metrics[metrics[0]]
	switch {
	case f.X != "" && f.X == f.Group:
		return f, fmt.Errorf("%s cannot be both the axis and the group", f.X)
	case f.X != "" && (f.Kind == "series" || f.Kind == "cdf"):
		return f, fmt.Errorf("a figure of kind %s has no parameter along its axis", f.Kind)
	case f.Kind == "series" && shown.Weight == "":
		return f, fmt.Errorf("%s has no series", shown.Name)
	}
	f.Metrics = []string{shown.Name}
	f.Where = selector
	words := []string{shown.Name, f.Kind}
	if f.X != "" || f.Group != "" {
		words = append(words, "by", f.X, f.Group)
	}
	name := notInName().ReplaceAllString(strings.Join(append(words, where...), "_"), "_")
	f.Name = fmt.Sprintf("%.100s", strings.Trim(name, "_"))
	return f, nil
}
