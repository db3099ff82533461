package dispatch

import (
	"slices"

	"github.com/gridsweep/gridsweep/simcore/estimate"
)

// runners are the running jobs by expected end, the latest first: jobs mostly leave near the end, where removal moves little.
type runners []runner

type runner struct {
	end float64
	job int
}

func (r runners) find(x runner) int {
	low, high := 0, len(r)
	for low < high {
		if middle := int(uint(low+high) / 2); r[middle].end > x.end || r[middle].end == x.end && r[middle].job > x.job {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

func (r *runners) add(x runner) { *r = slices.Insert(*r, r.find(x), x) }

func (r *runners) remove(x runner) {
	i := r.find(x)
	*r = append((*r)[:i], (*r)[i+1:]...)
}

// correct extends the predictions that running jobs have outlived, and reports whether
// there were any. Unless pastLimit is set, one that has reached the job's request stays there.
func (m *machine) correct(pastLimit bool) (corrected bool) {
	for i := len(m.running) - 1; i >= 0 && m.running[i].end <= m.now; {
		old := m.running[i]
		if end := m.correctedEnd(old.job, pastLimit); end == old.end {
			i--
		} else {
			// The job moves towards the front, which brings another to place i.
			m.running.remove(old)
			m.running.add(runner{end, old.job})
			m.expected[old.job], corrected = end, true
		}
	}
	return corrected
}

func (m *machine) correctedEnd(job int, pastLimit bool) float64 {
	start, first, limit := m.Start[job], m.Jobs[job].Estimate, m.limit(job)
	if !pastLimit && limit > 0 && start+limit <= m.now {
		return after(start, limit)
	}
	predicted := estimate.Corrected(first, m.now-start, limit)
	// Rounding can make now - start fall short of a prediction that ends now.
	for start+predicted <= m.now {
		predicted = estimate.Corrected(first, predicted, limit)
	}
	return start + predicted
}
