package workloads

import (
	"fmt"
	"math/rand/v2"
	"sort"
)

const week = 7 * 24 * 3600

// Weeks is a workload cut into whole weeks, counted from its first arrival.
// The days after the last whole week are left out, so that every draw keeps
// each job's weekday and hour.
type Weeks struct {
	jobs   []Job
	bounds []int // week i holds jobs[bounds[i]:bounds[i+1]]
	block  int
}

// Weeks prepares to draw blocks of that many consecutive weeks.
func (w *Workload) Weeks(block int) (*Weeks, error) {
	count := int(Span(w.Jobs) / week)
	if block < 1 || count <= block {
		return nil, fmt.Errorf("drawing blocks of %d week(s) needs at least %d whole weeks, and the log has %d", block, block+1, count)
	}
	weeks := &Weeks{jobs: w.Jobs, bounds: make([]int, count+1), block: block}
	for i := range weeks.bounds {
		weeks.bounds[i] = sort.Search(len(w.Jobs), func(j int) bool { return w.Jobs[j].Submit-w.Jobs[0].Submit >= float64(i)*week })
	}
	return weeks, nil
}

// Duration is the length in seconds of every draw.
func (w *Weeks) Duration() float64 { return float64(len(w.bounds)-1) * week }

// Draw appends to dst a workload of as many weeks as the original, on a clock
// that starts at 0. Blocks are drawn with replacement and may start at any week.
func (w *Weeks) Draw(dst []Job, rng *rand.Rand) []Job {
	count := len(w.bounds) - 1
	origin := w.jobs[0].Submit
	for placed := 0; placed < count; placed += w.block {
		first := rng.IntN(count - w.block + 1)
		last := first + min(w.block, count-placed)
		shift := float64(placed-first) * week
		from := len(dst)
		dst = append(dst, w.jobs[w.bounds[first]:w.bounds[last]]...)
		for i := from; i < len(dst); i++ {
			dst[i].Submit = dst[i].Submit - origin + shift
		}
	}
	return dst
}
