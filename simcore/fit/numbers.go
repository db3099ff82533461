package fit

import (
	"context"
	"maps"
	"math"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/resample"
)

const (
	// closeEnough is the factor between the mean waits at which nothing more is fitted.
	closeEnough = 1.1
	// slurmNoise takes its place where the site's own files are given. Two runs of one workload on a real Slurm differ by this much.
	slurmNoise = 1.17
	// hopeless is the factor at which even the best share explains too little to be kept.
	hopeless = 2

	// A share above 1 is for a site that gets more done than its model does.
	minShare, maxShare = 0.5, 1.25
	shareStep          = 0.05
	refinements        = 3
)

func (f *fitter) isClose(t trial) bool {
	return t.Factor() <= closeEnough || t.Factor() <= slurmNoise && f.site.Fixed["machine"].IsSet()
}

// fitNumbers explains as much of the logged mean wait as it can by the usable share, and the rest by a delay.
func (f *fitter) fitNumbers(ctx context.Context, m *Model) (err error) {
	if m.seen.share == 0 {
		m.seen, err = f.try(ctx, m, setting{share: 1})
	}
	if err == nil && !f.isClose(m.seen) {
		err = f.fitShare(ctx, m)
	}
	if err != nil {
		return err
	}
	return f.fitDelay(ctx, m)
}

// fitShare steps away from a share of 1 until the simulated mean wait crosses the logged one, and then interpolates. Waits do not
// quite rise steadily as the share falls, so this takes the crossing nearest to 1. It never simulates a far overloaded machine, which is slow.
func (f *fitter) fitShare(ctx context.Context, m *Model) (err error) {
	whole, best := m.seen, m.seen
	lowest := f.lowestShare()
	try := func(share float64) (t trial) {
		t, err = f.try(ctx, m, setting{share: min(max(rounded(share), lowest), maxShare)})
		if t.Factor() < best.Factor() {
			best = t
		}
		return t
	}
	hasCrossed := func(t trial) bool { return t.Ratio() > 1 != (whole.Ratio() > 1) }
	step, limit := shareStep, maxShare
	if whole.Ratio() < 1 {
		step, limit = -shareStep, lowest
	}
	near, far := whole, whole
	for err == nil && !hasCrossed(far) && far.share != limit {
		near, far = far, try(far.share+step)
	}
	for i := 0; i < refinements && err == nil && hasCrossed(far) && best.Factor() > 1.02; i++ {
		a, b := math.Log(near.Ratio()), math.Log(far.Ratio())
		if t := try(near.share + (far.share-near.share)*a/(a-b)); hasCrossed(t) {
			far = t
		} else {
			near = t
		}
	}
	if best.Factor() < hopeless {
		m.seen = best
	}
	return err
}

// lowestShare is the utilisation of the busiest week in the fitted part. The machine has shown that it can do so much,
// and a model that cannot would pile up a queue in every such week.
func (f *fitter) lowestShare() float64 {
	jobs := f.fitted()
	first, last := jobs[0].Submit, jobs[len(jobs)-1].Submit
	weeks := min(int((last-first)/resample.Week), 10_000)
	if weeks == 0 {
		return minShare
	}
	end := first + float64(weeks)*resample.Week
	busy := simcore.NewTally(first, end, weeks)
	busy.Spread(first, end, 0, 1)
	for _, job := range jobs {
		if wait := f.log.Records[job.Record].Wait; wait >= 0 && job.Submit+wait < end {
			busy.Spread(job.Submit+wait, min(job.Submit+wait+job.Runtime, end), float64(job.Size)/float64(f.log.Processors), 0)
		}
	}
	lowest := minShare
	for _, utilization := range busy.Series().Value {
		lowest = max(lowest, utilization)
	}
	return min(rounded(lowest), 1)
}

// fitDelay gives every job the wait that the model still lacks on average.
func (f *fitter) fitDelay(ctx context.Context, m *Model) (err error) {
	if m.seen.Ratio() < 1 && !f.isClose(m.seen) {
		m.seen, err = f.try(ctx, m, setting{share: m.seen.share, delay: math.Round(m.seen.Logged - m.seen.Simulated)})
	}
	return err
}

// delayedTwin explains a model's waits in the opposite way: by as large a share as is plausible, and so by a longer delay.
// A larger machine helps the twin less, so the two bound a what-if. There is none if the model needs no fitted share.
func (f *fitter) delayedTwin(ctx context.Context, m Model) (_ []Model, err error) {
	share := 1.0
	if m.seen.share > 1 {
		share = maxShare
	}
	if share == m.seen.share {
		return nil, nil
	}
	twin := Model{Name: m.Name + ", delayed", Params: maps.Clone(m.Params)}
	twin.seen, err = f.try(ctx, &twin, setting{share: share})
	if err == nil {
		err = f.fitDelay(ctx, &twin)
	}
	if err != nil || twin.seen.delay == 0 {
		return nil, err
	}
	return []Model{twin}, nil
}

// rounded leaves a share as a spec would write it.
func rounded(share float64) float64 { return math.Round(share*1000) / 1000 }
