package resample

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/internal/reuse"
	"github.com/gridsweep/gridsweep/workloads"
)

// Shake moves each arrival, with a probability of share, by a uniform amount of up to bound seconds either
// way, but not to before time 0. The jobs keep their places, so they need Sort afterwards.
func Shake(jobs []workloads.Job, share, bound float64, rng *rand.Rand) {
	for i := range jobs {
		// Both are always drawn, so a larger share or bound moves the same jobs, the same way.
		isMoved := rng.Float64() < share
		move := bound * (2*rng.Float64() - 1)
		if isMoved {
			jobs[i].Submit = max(0, jobs[i].Submit+move)
		}
	}
}

// Sort puts jobs back in submit order.
func Sort(jobs []workloads.Job) {
	slices.SortStableFunc(jobs, func(a, b workloads.Job) int { return cmp.Compare(a.Submit, b.Submit) })
}

// FModel draws each job's request uniformly from its runtime to f + 1 times that. A record may stand
// for several jobs, so it returns a new one for each, in the memory of dst, and points the jobs at those.
func FModel(dst []workloads.Record, jobs []workloads.Job, records []workloads.Record, f float64, rng *rand.Rand) []workloads.Record {
	dst = reuse.Emptied(dst, len(jobs))
	for i := range jobs {
		job := &jobs[i]
		job.Estimate = job.Runtime * (1 + f*rng.Float64())
		dst = append(dst, records[job.Record])
		dst[i].RequestedTime = job.Estimate
		job.Record = i
	}
	return dst
}
