package resample

import (
	"fmt"
	"math/rand/v2"
	"sort"

	"github.com/gridsweep/gridsweep/workloads"
)

// Weeks is a workload cut into whole weeks, counted from its first arrival.
// The days after the last whole week are left out, so that every draw keeps
// each job's weekday and hour.
type Weeks struct {
	jobs   []workloads.Job
	bounds []int // Week i holds jobs[bounds[i]:bounds[i+1]]
	block  int
}

// NewWeeks prepares to draw blocks of that many consecutive weeks.
func NewWeeks(jobs []workloads.Job, block int) (*Weeks, error) {
	count := int(workloads.Span(jobs) / Week)
	if block < 1 || count <= block {
		return nil, fmt.Errorf("drawing %d-week blocks needs at least %d whole weeks, and the log has %d", block, block+1, count)
	}
	weeks := &Weeks{jobs: jobs, bounds: make([]int, count+1), block: block}
	for i := range weeks.bounds {
		weeks.bounds[i] = sort.Search(len(jobs), func(j int) bool { return jobs[j].Submit-jobs[0].Submit >= float64(i)*Week })
	}
	return weeks, nil
}

// Duration is the length in seconds of every draw.
func (w *Weeks) Duration() float64 { return float64(len(w.bounds)-1) * Week }

// Draw appends to dst a workload of as many weeks as the original, on a clock
// that starts at 0. Blocks are drawn with replacement and may start at any week.
func (w *Weeks) Draw(dst []workloads.Job, rng *rand.Rand) []workloads.Job {
	count := len(w.bounds) - 1
	origin := w.jobs[0].Submit
	for placed := 0; placed < count; placed += w.block {
		first := rng.IntN(count - w.block + 1)
		last := first + min(w.block, count-placed)
		shift := float64(placed-first) * Week
		from := len(dst)
		dst = append(dst, w.jobs[w.bounds[first]:w.bounds[last]]...)
		for i := from; i < len(dst); i++ {
			dst[i].Submit = dst[i].Submit - origin + shift
		}
	}
	return dst
}
