package experiment

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/buildinfo"
	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// Execute simulates one run. A panic or an error makes a failed attempt, and the error is returned too.
func (e *Experiment) Execute(ctx context.Context, run Run) (results.Attempt, error) {
	s := &e.scenarios[run.Scenario]
	planned := e.Plan.Scenarios[run.Scenario].Runs[run.Index]
	attempt := results.Attempt{
		RunID: planned.ID, Generation: run.Generation, Seed: planned.Seed, Params: s.params, InputHashes: s.inputHashes,
	}
	start := time.Now()
	result, err := runSafely(ctx, s.model, simcore.Replication{Seed: planned.Seed, Records: run.Records, Number: s.number(run.Index)})
	attempt.FinishedAt = time.Now()
	attempt.Wall = attempt.FinishedAt.Sub(start)
	if e.RunsPrograms() {
		attempt.Texts, attempt.Files = command.Detach(&result)
	} else if err == nil {
		// A study in Go gives NaN for a mean of nothing, which is a missing value.
		maps.DeleteFunc(result.Metrics, func(_ string, value float64) bool { return math.IsNaN(value) })
		err = e.check(result, run.Records)
	}
	if err != nil {
		attempt.Error = cmp.Or(err.Error(), "the run failed and gave no reason")
		return attempt, err
	}
	attempt.Result = result
	return attempt, nil
}

// RunsPrograms reports whether each run is an outside program, which can be made to wait for memory.
func (e *Experiment) RunsPrograms() bool { return e.Plan.OpenMetrics }

func runSafely(ctx context.Context, model simcore.Model, replication simcore.Replication) (result simcore.Result, err error) {
	defer catch(&err)
	return model.Run(ctx, replication)
}

func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}

// check holds a result to what its study declared, since the warehouse would otherwise drop or misfile it.
func (e *Experiment) check(result simcore.Result, records []string) error {
	for name := range result.Metrics {
		if !slices.ContainsFunc(e.description.Metrics, func(m simcore.Metric) bool { return m.Name == name }) {
			return fmt.Errorf("the study gave the metric %q, which it does not declare", name)
		}
	}
	for name, series := range result.Series {
		if !slices.ContainsFunc(e.description.Metrics, func(m simcore.Metric) bool { return m.Name == name && m.Weight != "" }) {
			return fmt.Errorf("the study gave a series for %q, which is not a metric with a weight", name)
		}
		if n := len(series.Time); len(series.Value) != n || len(series.Weight) != n || !slices.IsSorted(series.Time) {
			return fmt.Errorf("the series of %s needs rising times, and a value and a weight for each", name)
		}
	}
	for name := range result.Records {
		if !slices.Contains(records, name) {
			delete(result.Records, name)
		}
	}
	for _, record := range e.description.Records {
		rows := result.Records[record.Name]
		if slices.Contains(records, record.Name) && (rows == nil || !slices.Equal(rows.Columns(), record.Columns)) {
			return fmt.Errorf("the study did not give the record %s with the columns that it declares", record.Name)
		}
	}
	return nil
}

// Producer describes this process as the maker of the experiment's attempts.
func (e *Experiment) Producer() results.Producer {
	host, _ := os.Hostname() // An unknown host is stored as NULL.
	return results.Producer{
		Experiment: e.Plan.Experiment, Study: e.Plan.Study, ModelVersion: e.Plan.ModelVersion,
		Host: host, Architecture: runtime.GOOS + "/" + runtime.GOARCH, BuildRevision: buildinfo.Revision(),
	}
}
