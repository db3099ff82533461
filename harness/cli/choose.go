package cli

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
)

// This file turns the parameters, levels and metrics that compare and table are given into those of a plan.

func sweptNames(plan *results.Plan) (names []string) {
	for _, p := range plan.Swept() {
		names = append(names, plan.Params[p].Name)
	}
	return names
}

// baselineOf reads assignments such as policy=easy. A parameter with no level stands for its first.
func baselineOf(plan *results.Plan, assignments []string) (analysis.Selector, error) {
	names := sweptNames(plan)
	if len(names) == 0 {
		return nil, invalid.Errorf("%s sweeps no parameter, so there is nothing to compare", plan.Experiment)
	}
	if len(assignments) == 0 {
		baseline := analysis.DefaultBaseline(plan)
		if baseline == nil {
			return nil, invalid.Errorf("%s sweeps only its inputs, and one is no baseline for another; "+
				"to compare them all the same, say --baseline %s=FILE", plan.Experiment, names[0])
		}
		return baseline, nil
	}
	baseline := analysis.Selector{}
	for _, assignment := range assignments {
		key, level, given := strings.Cut(assignment, "=")
		if named := namedLevels(plan, key, level, given); named != nil {
			maps.Copy(baseline, named)
			continue
		}
		name, err := suggest.Choose("swept parameter", key, names)
		if err != nil {
			return nil, err
		}
		levels := levelsOf(plan, plan.ParamIndex(name))
		level = spec.FileLevel(plan.Params[plan.ParamIndex(name)].Kind, level, levels)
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

// levelsOf lists a parameter's levels, each once, in plan order.
func levelsOf(plan *results.Plan, param int) (levels []string) {
	seen := map[string]bool{}
	for _, scenario := range plan.Scenarios {
		level := plan.Params[param].Level(scenario.Values[param])
		if !seen[level] {
			seen[level] = true
			levels = append(levels, level)
		}
	}
	return levels
}

// metricsOf finds metrics by their own names or the spec's, each once. By default they are the headline metrics.
func metricsOf(plan *results.Plan, asked []string) (metrics []int, err error) {
	if len(asked) == 0 {
		return analysis.Headlines(plan), nil
	}
	var names []string
	for _, metric := range plan.Metrics {
		names = append(names, metric.Name)
	}
	for _, text := range asked {
		i := slices.IndexFunc(plan.Names, func(n results.PlanName) bool { return n.Name == text && n.Metric != "" })
		if i >= 0 {
			text = plan.Names[i].Metric
		}
		name, err := suggest.Choose("metric", text, names)
		if err != nil {
			return nil, err
		}
		if m := plan.MetricIndex(name); !slices.Contains(metrics, m) {
			metrics = append(metrics, m)
		}
	}
	return metrics, nil
}
