package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/report"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
)

// This file turns the parameters, levels and metrics that compare and table are given into those of a plan.

// withOne passes use the experiment that the arguments name, or with no name the only one.
func (a *app) withOne(ctx context.Context, names []string, use func(*analysis.Experiment) error) error {
	warehouse, err := a.openWarehouse()
	if err != nil {
		return err
	}
	plan, err := onePlan(warehouse, names...)
	if err != nil {
		return err
	}
	return report.Read(ctx, warehouse, plan, a.studies, use)
}

// measureFlags adds --measure and --geometric. The function that it returns combines them into an inquiry's measure.
func measureFlags(command *cobra.Command) func() (analysis.Inquiry, error) {
	q := analysis.Inquiry{Measure: "ratio"}
	choiceFlag(command, &q.Measure, "measure", "what to estimate", []string{"ratio", "difference"})
	geometric := command.Flags().Bool("geometric", false, "take the geometric mean of each replication's ratio, not the ratio of the means")
	return func() (analysis.Inquiry, error) {
		if !*geometric {
			return q, nil
		}
		if q.Measure != "ratio" {
			return q, invalid.Errorf("--geometric goes only with ratios")
		}
		return analysis.Inquiry{Measure: analysis.GeometricRatio}, nil
	}
}

// maximiseFlag adds --maximise. The function that it returns gives nil unless the flag was used.
func maximiseFlag(command *cobra.Command) func() *bool {
	maximise := command.Flags().Bool("maximise", false,
		"take the highest mean as the best, or with =false the lowest (default: as the metric declares)")
	return func() *bool {
		if !command.Flags().Changed("maximise") {
			return nil
		}
		return maximise
	}
}

// baselineOf reads assignments such as policy=easy, and is nil if there are none. A parameter with no level stands for its first.
func baselineOf(e *analysis.Experiment, assignments []string) (analysis.Selector, error) {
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
		if plan.Params[plan.ParamIndex(name)].Kind == simcore.KindFile {
			level = cmp.Or(spec.FileLevels(levels)[level], level)
		}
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

// metricsOf finds metrics by their own names or the spec's, each once. By default they are the headline metrics.
func metricsOf(e *analysis.Experiment, asked []string) (metrics []int, err error) {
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
