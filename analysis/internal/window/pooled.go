package window

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/steady"
	"github.com/gridsweep/gridsweep/simcore"
)

// ErrUnevenBins says that a study broke its contract, so its series cannot be pooled.
var ErrUnevenBins = errors.New("the replications do not share bin edges")

// A pooled is one metric's series over the finished runs of a scenario.
type pooled struct {
	steady.Pool
	// times is the clock: that of the longest run, if they are uneven. It is nil if no run has a series.
	times  []float64
	uneven bool
}

func (p *pooled) add(series simcore.Series) {
	if len(series.Time) == 0 {
		return
	}
	if p.times != nil && !slices.Equal(p.times, series.Time) {
		p.uneven = true
	}
	if len(series.Time) > len(p.times) {
		p.times = slices.Clone(series.Time)
	}
	if !p.uneven {
		p.Add(series.Value, series.Weight)
	}
}

func (p *pooled) series() simcore.Series {
	values, weights := p.Mean()
	return simcore.Series{Time: p.times, Value: values, Weight: weights}
}

// poolAll pools each metric's series.
func poolAll(source Source, scenario int) ([]pooled, error) {
	plan := source.Plan()
	pools := make([]pooled, len(plan.Metrics))
	for r := range plan.Scenarios[scenario].Runs {
		all, err := source.Run(scenario, r).Series()
		if err != nil {
			return nil, err
		}
		for m, series := range all {
			pools[m].add(series)
		}
	}
	return pools, nil
}

// MeanSeries averages a metric's series over a scenario's finished runs, by weight.
func MeanSeries(source Source, scenario, metric int) (simcore.Series, error) {
	pools, err := poolAll(source, scenario)
	if err != nil {
		return simcore.Series{}, err
	}
	pool := &pools[metric]
	if pool.uneven {
		return simcore.Series{}, fmt.Errorf("%w of %s", ErrUnevenBins, source.Plan().Metrics[metric].Name)
	}
	return pool.series(), nil
}

// clocks groups the metrics that have a series by their bin edges. One whose runs are uneven is on no other's clock.
func clocks(metrics []*metric) (groups [][]*metric) {
	for _, m := range metrics {
		if m.times == nil {
			continue
		}
		place := slices.IndexFunc(groups, func(clock []*metric) bool {
			return !clock[0].uneven && !m.uneven && slices.Equal(clock[0].times, m.times)
		})
		if place < 0 {
			groups = append(groups, []*metric{m})
		} else {
			groups[place] = append(groups[place], m)
		}
	}
	return groups
}
