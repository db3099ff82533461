package ems

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
)

// Table 3 and section 4.1.3.
const (
	leastWork, mostWork = 72 * 3600, 144 * 3600
	leastFactor         = 0.5
	mostFactor          = 0.85
	paperRate           = 18 // jobs an hour
	paperHorizon        = 200_000
	maxJobs             = 5_000_000
)

var sizes = []struct {
	name     string
	from, to float64 // GB
}{{"very-small", 0.5, 1}, {"small", 1, 4}, {"medium", 4, 8}, {"large", 8, 11}, {"very-large", 11, 14}}

func sizeNames() (names []string) {
	for _, size := range sizes {
		names = append(names, size.name)
	}
	return names
}

// An arrival is a job as the dispatcher makes it.
type arrival struct {
	id         int // 0 for one that stands for a class
	submit     float64
	work       float64 // s on one processor
	sequential float64 // KiB on one processor, at the peak
	factor     float64 // eq 8's MemScaleFactor
}

func (a *arrival) name() string {
	if a.id == 0 {
		return "the largest generated job"
	}
	return fmt.Sprintf("job %d", a.id)
}

type workload struct {
	size    int
	rate    float64 // per second
	horizon float64
	// log has a real log's jobs, without their factors, or is nil.
	log      []arrival
	warnings []string
	versions []string
}

func readWorkload(params simcore.Params, shared *simcore.Shared) (workload, error) {
	if _, isFile := params["trace"].File(); isFile {
		return readLog(params, shared)
	}
	w := workload{
		size: slices.Index(sizeNames(), params["size"].String()),
		rate: cmp.Or(params["arrival_rate"].Float(), paperRate) / 3600, horizon: cmp.Or(params["horizon"].Float(), paperHorizon),
	}
	if jobs := w.rate * w.horizon; jobs > maxJobs {
		return w, simcore.Errorf("horizon", "a run would have about %.0f jobs, past the limit of %d", jobs, maxJobs)
	}
	return w, nil
}

// hardest returns jobs such that every job can run if they can.
func (w *workload) hardest() []arrival {
	if w.log != nil {
		return w.log
	}
	return []arrival{{work: mostWork, sequential: sizes[len(sizes)-1].to * kibPerGB}}
}

func uniform(rng *rand.Rand, from, to float64) float64 { return from + rng.Float64()*(to-from) }

// dispatch draws a replication's jobs. Every attribute has its own stream, so that the
// n-th job has the same gap, work and factor, and the same place in its size class, in every scenario.
func (w *workload) dispatch(ctx context.Context, replication simcore.Replication) []arrival {
	jobs := slices.Clone(w.log)
	if w.log == nil {
		gaps, works, memories := replication.Stream("arrivals"), replication.Stream("work"), replication.Stream("memory")
		for now := gaps.ExpFloat64() / w.rate; now < w.horizon; now += gaps.ExpFloat64() / w.rate {
			if len(jobs)%checkEvery == 0 && ctx.Err() != nil {
				return nil
			}
			// Half of the jobs take any class alike and half the workload's own: 60% and 10%.
			class := memories.IntN(2 * len(sizes))
			if class >= len(sizes) {
				class = w.size
			}
			jobs = append(jobs, arrival{
				id: len(jobs) + 1, submit: now, work: uniform(works, leastWork, mostWork),
				sequential: uniform(memories, sizes[class].from, sizes[class].to) * kibPerGB,
			})
		}
	}
	factors := replication.Stream("factors")
	for i := range jobs {
		jobs[i].factor = uniform(factors, leastFactor, mostFactor)
	}
	return jobs
}
