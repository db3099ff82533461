package fit

import (
	"context"
	"maps"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/replay"
	"github.com/gridsweep/gridsweep/simcore/trust"
)

// A setting is the values of the parameters usable_share and start_delay.
type setting struct{ share, delay float64 }

// A trial is a model at one setting, on the part of the log that is fitted.
type trial struct {
	trust.Check
	setting
	// queueError is the mean distance between the simulated and the logged length of the queue, over equal periods.
	queueError float64
}

const (
	periods = 25
	// A model with randomness is run until it has simulated about enoughJobs, at most maxReplications times.
	enoughJobs      = 20_000
	maxReplications = 10
)

// simulate runs a model on the log between two shares of its time.
func (f *fitter) simulate(ctx context.Context, m *Model, at setting, from, to float64, records ...string) ([]simcore.Result, error) {
	params := simcore.Params{}
	for _, p := range (replay.Study{}).Describe().Params {
		params[p.Name] = p.Default
	}
	maps.Copy(params, f.site.Fixed)
	maps.Copy(params, m.Params)
	maps.Copy(params, simcore.Params{
		"usable_share": simcore.Float(at.share), "start_delay": simcore.Float(at.delay),
		"part_from": simcore.Float(from), "part_to": simcore.Float(to), "bins": simcore.Int(periods),
	})
	model, err := replay.Study{}.Prepare(ctx, params, f.shared)
	if err != nil {
		return nil, err
	}
	m.warnings = model.Warnings
	replications := 1
	if !model.Deterministic {
		f.site.IsRandom = true
		replications = min(1+enoughJobs/len(f.log.Jobs), maxReplications)
	}
	var results []simcore.Result
	for r := range replications {
		result, err := model.Run(ctx, simcore.Replication{Seed: uint64(r + 1), Records: records})
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

func (f *fitter) try(ctx context.Context, m *Model, at setting) (trial, error) {
	results, err := f.simulate(ctx, m, at, f.from, f.Until)
	if err != nil {
		return trial{}, err
	}
	t, n := trial{setting: at}, float64(len(results))
	for _, result := range results {
		t.Logged = result.Metrics["logged_mean_wait"]
		t.Simulated += result.Metrics["mean_wait"] / n
		t.Correlation += result.Metrics["wait_rank_correlation"] / n
		t.queueError += distance(result.Series["queue_length"], result.Series["logged_queue_length"]) / n
	}
	if f.Progress != nil {
		f.Progress(m.Name, at.share, at.delay, t.Check)
	}
	return t, nil
}

// tryUnseen simulates the whole log, so that the unseen jobs meet the queue that the earlier ones left, and measures only the unseen.
func (f *fitter) tryUnseen(ctx context.Context, m *Model) (check trust.Check, _ error) {
	results, err := f.simulate(ctx, m, m.seen.setting, 0, 1, "jobs")
	n := float64(len(results))
	for _, result := range results {
		jobs := result.Records["jobs"]
		column := func(name string) []float64 {
			return jobs.Numbers(slices.IndexFunc(jobs.Columns(), func(c simcore.Column) bool { return c.Name == name }))
		}
		submits, waits, loggedStarts := column("submit"), column("wait"), column("logged_start")
		var simulated, logged []float64
		for i, submit := range submits {
			if submit >= f.border && !math.IsNaN(loggedStarts[i]) {
				simulated = append(simulated, waits[i])
				logged = append(logged, loggedStarts[i]-submit)
			}
		}
		check.Logged = stat.Mean(logged, nil)
		check.Simulated += stat.Mean(simulated, nil) / n
		check.Correlation += stat.Correlation(ranks(simulated), ranks(logged), nil) / n
	}
	return check.Paired(), err
}

// ranks gives equal values the mean of their ranks.
func ranks(values []float64) []float64 {
	sorted := slices.Sorted(slices.Values(values))
	ranks := make([]float64, len(values))
	for i, x := range values {
		below := sort.SearchFloat64s(sorted, x)
		upTo := sort.SearchFloat64s(sorted, math.Nextafter(x, math.Inf(1)))
		ranks[i] = float64(below+upTo) / 2
	}
	return ranks
}

// distance is the mean absolute difference of two series. A bin that either has no value in adds nothing.
func distance(a, b simcore.Series) (mean float64) {
	for i := range b.Value {
		if gap := math.Abs(a.Value[i] - b.Value[i]); !math.IsNaN(gap) {
			mean += gap / float64(len(b.Value))
		}
	}
	return mean
}
