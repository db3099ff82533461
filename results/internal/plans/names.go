package plans

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
)

// An experiment's name with one of these after it is a view too, and a parameter's with NameSuffix is a column.
const (
	SteadySuffix  = "_steady"
	SummarySuffix = "_summary"
	NameSuffix    = "_name"
)

// The reserved names: the views and columns that the warehouse makes itself. docs/reference/tables.md lists them.
var (
	// SharedViews span all experiments.
	SharedViews = []string{"runs", "series", "files", "claims", "optima", "sensitivities"}
	// builtinRecords are kept by built-in studies, and any other study may keep them too.
	builtinRecords = []string{"jobs", "segments"}
	// runColumns stand beside parameters and metrics in an experiment's views, and summaryColumns beside parameters only.
	runColumns     = []string{"experiment", "run_id", "replication", "seed", "warmup_end", "settled"}
	summaryColumns = []string{
		"metric", "mean", "ci_low", "ci_high", "n", "n_failed", "n_missing", "n_planned", "warmup_method", "warmup_note", "diverges",
	}
	recordColumns = []string{"experiment", "run_id", "attempt_id", "batch_id"}
)

const maxNameLength = 64

// IsName reports whether text can name anything but a metric.
func IsName(text string) bool {
	return isMetricName(text) && !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// isMetricName allows any letter but an ASCII capital. Those are the only letters whose case DuckDB ignores.
func isMetricName(text string) bool {
	for i, r := range text {
		isLetter := unicode.IsLetter(r) && (r < 'A' || r > 'Z')
		mayFollow := r == '_' || unicode.IsNumber(r) || unicode.IsMark(r)
		if !isLetter && (i == 0 || !mayFollow) {
			return false
		}
	}
	return text != "" && utf8.RuneCountInString(text) <= maxNameLength
}

// CheckName refuses what cannot name an experiment.
func CheckName(experiment string) error {
	return checkViews("experiment", slices.Concat(SharedViews, builtinRecords), experiment)
}

func checkViews(what string, reserved []string, names ...string) error {
	for _, name := range names {
		if strings.HasSuffix(name, SteadySuffix) || strings.HasSuffix(name, SummarySuffix) {
			return invalid.Errorf("the %s name %q ends in %s or %s, as the views of other experiments do", what, name, SteadySuffix, SummarySuffix)
		}
	}
	return checkNames(what, IsName, reserved, names...)
}

func checkNames(what string, isValid func(string) bool, reserved []string, names ...string) error {
	for i, name := range names {
		switch {
		case !isValid(name):
			return invalid.Errorf("the %s name %q must be a lower-case letter, then up to 63 lower-case letters, digits or underscores", what, name)
		case slices.Contains(reserved, name):
			return invalid.Errorf("the %s name %q is taken by the warehouse, which keeps %s", what, name, strings.Join(reserved, ", "))
		case slices.Contains(names[:i], name):
			return invalid.Errorf("the %s name %q is used twice", what, name)
		}
	}
	return nil
}

// CheckStudy refuses a study whose names could not be stored or would clash in a view.
func CheckStudy(study simcore.Description) error {
	var params, metrics, records []string
	for _, param := range study.Params {
		params = append(params, param.Name)
	}
	for _, metric := range study.Metrics {
		metrics = append(metrics, metric.Name)
	}
	problems := []error{checkNames("study", IsName, nil, study.Name), cmp.Or(
		checkNames("parameter", IsName, slices.Concat(runColumns, summaryColumns), params...),
		checkNames("metric", isMetricName, runColumns, metrics...),
		checkNames("parameter or metric", isMetricName, nil, slices.Concat(params, metrics)...),
	)}
	for _, record := range study.Records {
		records = append(records, record.Name)
		var columns []string
		for _, column := range record.Columns {
			columns = append(columns, column.Name)
		}
		problems = append(problems, checkNames("column", IsName, recordColumns, columns...))
	}
	return errors.Join(append(problems, checkViews("record", SharedViews, records...))...)
}

// CheckColumns refuses a plan in which a parameter or metric has the name of a column that a search or the spec's names add.
func CheckColumns(plan *Plan) error {
	var columns []string
	for _, param := range plan.Params {
		columns = append(columns, param.Name)
	}
	for _, metric := range plan.Metrics {
		columns = append(columns, metric.Name)
	}
	if stage := plan.ParamIndex(plan.Stage); stage >= 0 && slices.Contains(columns[stage+1:], plan.Stage) {
		return invalid.Errorf("the name %q is taken by the column that tells a search's trials from its final tests", plan.Stage)
	}
	for _, name := range plan.Names {
		named := slices.Sorted(maps.Keys(name.Levels))
		if name.Metric != "" {
			named = append(named, "metric")
		}
		for _, column := range named {
			if slices.Contains(columns, column+NameSuffix) {
				return invalid.Errorf("the name %q is taken by the column of the spec's names for %s", column+NameSuffix, column)
			}
		}
	}
	return nil
}
