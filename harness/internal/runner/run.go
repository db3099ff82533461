package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/executor"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/shell"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// Options say how experiments are run.
type Options struct {
	// Request says where. Its settings also have the workers, and whether to stop at the first failed run.
	Request executor.Request
	// Rerun repeats finished runs too.
	Rerun bool
	// Detach leaves each sweep to a process of its own, and skips what would need its results.
	Detach bool
	// Analysed, if not nil, is given each experiment's summary, to show or to draw.
	// If a compaction elsewhere removes a file meanwhile, it is called again.
	Analysed func(*results.Outcomes, *analysis.Summary) error
}

// Run sweeps and analyses experiments in turn. What goes wrong with the files or the analysis of one does not stop
// the next, and nor does a failed run; the error then tells of them all.
func (r *Runner) Run(ctx context.Context, experiments []*experiment.Experiment, options Options) error {
	failed := 0
	var setbacks []error
	for _, e := range experiments {
		count, err := r.sweep(ctx, e, options)
		if errors.Is(err, errDetached) {
			continue
		}
		if err != nil && !errors.Is(err, results.ErrDamaged) {
			return errors.Join(append(setbacks, err)...)
		}
		failed += count
		if failed > 0 && options.Request.Settings.FailFast {
			break
		}
		if err == nil {
			err = r.analyse(ctx, e.Plan, options)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			setbacks = append(setbacks, fmt.Errorf("%s: %w", e.Plan.Experiment, err))
		}
	}
	// A sweep leaves the files that it has just replaced, and one with nothing to do does not compact.
	if err := r.Warehouse.Tidy(); err != nil {
		r.warn("tidying up failed, which harms no result: " + err.Error())
	}
	if failed > 0 {
		const query = `"select params, seed, error from runs where status = 'failed'"`
		setbacks = append(setbacks, fmt.Errorf("%s failed and will be tried again next time; see: gridsweep sql -w %s %s",
			plural.Count(failed, "run"), shell.Word(r.Warehouse.Dir()), query))
	}
	return errors.Join(setbacks...)
}

// worthKeeping is the fewest runs whose summary is stored. That of fewer is about as quick to derive again as to write.
const worthKeeping = 5

func (r *Runner) analyse(ctx context.Context, plan *results.Plan, options Options) error {
	return r.Warehouse.Read(plan, func(outcomes *results.Outcomes) error {
		summary, err := analysis.Summarise(ctx, outcomes)
		if err != nil {
			return err
		}
		if plan.RunCount() >= worthKeeping {
			if err := analysis.KeepSummary(outcomes, summary); err != nil {
				r.warn("the summary could not be stored, so queries will derive it again: " + err.Error())
			}
		}
		if options.Analysed == nil {
			return nil
		}
		return options.Analysed(outcomes, summary)
	})
}

// A Count says how much of an experiment is left.
type Count struct{ Scenarios, Planned, Done, ToDo int }

// Count says what Run would do, and writes nothing.
func (r *Runner) Count(ctx context.Context, e *experiment.Experiment, rerun bool) (Count, error) {
	if _, err := e.CatchUp(ctx, r.Warehouse); err != nil {
		return Count{}, err
	}
	backlog, err := e.Pending(r.Warehouse, redo(rerun))
	if err != nil {
		return Count{}, err
	}
	r.sayWhyRepeated(e.Plan.Experiment, backlog, r.changes(ctx, e))
	toCome := e.RunsToCome()
	return Count{
		Scenarios: len(e.Plan.Scenarios),
		Planned:   backlog.Planned + toCome,
		Done:      backlog.Done(),
		ToDo:      len(backlog.Runs) + toCome,
	}, nil
}

func redo(rerun bool) experiment.Redo {
	if rerun {
		return experiment.RedoAll
	}
	return experiment.RedoFailed
}
