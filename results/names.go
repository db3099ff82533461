package results

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
)

const (
	steadySuffix  = "_steady"
	summarySuffix = "_summary"
)

var (
	namePattern = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)
	// metricPattern allows any letter but an ASCII capital, which are the only ones whose case DuckDB ignores.
	metricPattern = regexp.MustCompile(`^[^\PLA-Z](?:[^\PLA-Z]|[\pM\pN_]){0,63}$`)
	// fixedViews includes the names of the records that built-in studies keep.
	fixedViews = []string{"runs", "series", "jobs", "segments", "claims"}
	// runColumns stand beside parameters and metrics in an experiment's views, and summaryColumns beside parameters only.
	runColumns         = []string{"experiment", "run_id", "replication", "seed", "warmup_end", "settled"}
	summaryColumns     = []string{"metric", "mean", "ci_low", "ci_high", "n", "n_failed", "n_missing", "n_planned", "diverges", "warmup_method", "warmup_note"}
	fixedRecordColumns = []string{"experiment", "run_id", "attempt_id", "batch_id"}
)

// CheckName refuses what cannot name an experiment.
func CheckName(experiment string) error {
	return checkViewName("experiment", experiment, fixedViews)
}

func checkViewName(what, name string, taken []string) error {
	if strings.HasSuffix(name, steadySuffix) || strings.HasSuffix(name, summarySuffix) {
		return invalid.Errorf("the %s name %q ends in %s or %s, as the views of other experiments do", what, name, steadySuffix, summarySuffix)
	}
	return checkNames(what, taken, name)
}

func checkNames(what string, taken []string, names ...string) error {
	for i, name := range names {
		switch {
		case strings.HasSuffix(what, "metric") && metricPattern.MatchString(name) && !slices.Contains(taken, name) && !slices.Contains(names[:i], name):
		case !namePattern.MatchString(name):
			return invalid.Errorf("the %s name %q must be a lower-case letter, then up to 63 lower-case letters, digits or underscores", what, name)
		case slices.Contains(taken, name):
			return invalid.Errorf("the %s name %q is taken by the warehouse, which keeps %s", what, name, strings.Join(taken, ", "))
		case slices.Contains(names[:i], name):
			return invalid.Errorf("the %s name %q is used twice", what, name)
		}
	}
	return nil
}

// CheckStudy refuses a study whose names could not be stored or would clash in a view.
func CheckStudy(study simcore.Description) error {
	var params, metrics []string
	for _, param := range study.Params {
		params = append(params, param.Name)
	}
	for _, metric := range study.Metrics {
		metrics = append(metrics, metric.Name)
	}
	problems := []error{checkNames("study", nil, study.Name), cmp.Or(
		checkNames("parameter", slices.Concat(runColumns, summaryColumns), params...),
		checkNames("metric", runColumns, metrics...),
		checkNames("parameter or metric", nil, slices.Concat(params, metrics)...),
	)}
	var records []string
	for _, record := range study.Records {
		records = append(records, record.Name)
		var names []string
		for _, column := range record.Columns {
			names = append(names, column.Name)
		}
		problems = append(problems,
			checkViewName("record", record.Name, []string{runsTable, seriesTable, "claims"}),
			checkNames("column", fixedRecordColumns, names...))
	}
	return errors.Join(append(problems, checkNames("record", nil, records...))...)
}
