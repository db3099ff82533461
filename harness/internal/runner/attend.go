package runner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gridsweep/gridsweep/harness/internal/executor"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// attend conducts sweeps to their end, under one meter.
func (r *Runner) attend(ctx context.Context, e *experiment.Experiment, executors []*executor.Executor) (failed int, err error) {
	name := e.Plan.Experiment
	defer r.Listener.Protect()()
	runs := 0
	for _, x := range executors {
		state, err := x.Folder().Journal().Read()
		if err != nil {
			return 0, err
		}
		count, _, _ := state.Counts()
		runs += count + state.Rounds.RunsToCome
	}
	meter := r.Listener.Follow(name, runs)
	speakThrough(meter, executors)
	states := make([]*sweep.State, len(executors))
	var group errgroup.Group
	for i, x := range executors {
		group.Go(func() (err error) {
			states[i], err = x.Run(ctx)
			return err
		})
	}
	err = group.Wait()
	elapsed := meter.Stop()
	if err != nil {
		return 0, err
	}
	runs = 0
	finished := 0
	open := false
	for i, state := range states {
		planned, ended, count := state.Counts()
		runs += planned
		finished += ended - count
		failed += count
		open = open || state.Outcome == ""
		err = errors.Join(err, r.handOver(executors[i].Folder(), state))
	}
	switch {
	case ctx.Err() != nil && !open:
		r.say("%s: %d finished runs are stored; run again for the other %d", name, finished, runs-finished)
	case ctx.Err() != nil:
	case err != nil && failed > 0 && finished == 0:
		r.sayCommonestFailure(ctx, name)
	case err != nil:
	case e.Plan.Question == results.Search:
		r.say("%s: the search took up %d runs in %s", name, runs, elapsed.Round(10*time.Millisecond))
	default:
		r.say("%s: %s finished in %s", name, plural.Count(finished, "run"), elapsed.Round(10*time.Millisecond))
	}
	return failed, errors.Join(err, ctx.Err())
}

// sayCommonestFailure shows in full the error that most of an experiment's runs have failed with.
func (r *Runner) sayCommonestFailure(ctx context.Context, name string) {
	// The name needs no escaping.
	query := `select min(error), count(*) from runs where experiment = '` + name + `' and status = 'failed'
		group by regexp_replace(split_part(error, chr(10), 1), '[0-9]+', '', 'g') order by 2 desc, 1 limit 1`
	// If the query fails, the closing message still says where the errors are.
	_ = r.Warehouse.Query(ctx, results.Query{SQL: query}, func(rows *results.Rows) error {
		if cells, ok := rows.Next(); ok {
			count, _ := cells[1].(int64)
			r.say("%s: %s failed like this:", name, plural.Count(count, "run"))
			for line := range strings.Lines(fmt.Sprint(cells[0])) {
				r.say("  %s", table.Printable(strings.TrimRight(line, "\r\n")))
			}
		}
		return nil
	})
}

// maxCauses bounds the failed runs that are described as they happen. The runs view has them all.
const maxCauses = 10

// speakThrough gives a meter the news of executors.
func speakThrough(meter Meter, executors []*executor.Executor) {
	type tally struct {
		runs, ended, failed int
		left                float64
	}
	var mu sync.Mutex
	tallies := make([]tally, len(executors))
	causes := map[string]bool{}
	for i, x := range executors {
		x.Say = meter.Println
		x.Finished = func(e *experiment.Experiment, run experiment.Run, attempt *results.Attempt) {
			meter.Add(attempt.Error != "")
			if attempt.Error == "" {
				return
			}
			mu.Lock()
			defer mu.Unlock()
			if cause, _, _ := strings.Cut(attempt.Error, "\n"); !causes[cause] && len(causes) < maxCauses {
				causes[cause] = true
				meter.Println(fmt.Sprintf("failed: %s: %.300s", e.Describe(run), table.Printable(cause)))
			}
		}
		x.Progress = func(state *sweep.State, left float64) {
			mu.Lock()
			defer mu.Unlock()
			runs, ended, failed := state.Counts()
			if state.Rounds.Open {
				left = math.NaN()
			}
			tallies[i] = tally{runs + state.Rounds.RunsToCome, ended, failed, left}
			var sum tally
			for _, t := range tallies {
				sum = tally{sum.runs + t.runs, sum.ended + t.ended, sum.failed + t.failed, math.Max(sum.left, t.left)}
			}
			meter.Resize(sum.runs)
			// Only a frozen sweep has runs that end in other processes.
			if state.Frozen {
				meter.Set(sum.ended, sum.failed, sum.left)
			}
		}
	}
}
