package batch

import (
	"math"

	"github.com/gridsweep/gridsweep/workloads"
)

// A need is what backfilling asks of a job. An estimate is positive, so its
// bits are in the same order as it is, and the lesser of two takes no branch.
type need struct {
	estimateBits uint64
	size         int
}

func needOf(job *workloads.Job) need { return need{math.Float64bits(job.Estimate), job.Size} }

// nothing is the need of an empty place: no opening admits it.
var nothing = need{math.Float64bits(math.Inf(1)), math.MaxInt}

func least(a, b need) need { return need{min(a.estimateBits, b.estimateBits), min(a.size, b.size)} }

// An opening is the room that the head's reservation leaves.
type opening struct {
	now, shadow float64
	free, spare int
}

// admits is EASY's test: the job fits now, and either ends by the shadow time or uses only spare processors.
func (o opening) admits(n need) bool {
	return n.size <= o.free && (n.size <= o.spare || o.now+math.Float64frombits(n.estimateBits) <= o.shadow)
}
