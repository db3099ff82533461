package sched

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// The twin is a slice that is sorted by time and then by age. Each round fills past mostFew, drains, and is followed by a reset.
func TestFinishesComeOutAsFromASortedList(t *testing.T) {
	var fast finishes
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		unit := rapid.SampledFrom([]float64{5e-324, 0.1, 1, 3600, 1e300}).Draw(t, "unit of time")
		longest := rapid.SampledFrom([]int{1, 5, 100_000}).Draw(t, "longest runtime")
		left := rapid.IntRange(0, 3).Draw(t, "finishes left at the reset")

		fast.reset()
		var twin []finish
		now := 0.0
		for job := 0; job < 4*mostFew || len(twin) > left; job++ {
			next := math.Inf(1)
			if len(twin) > 0 {
				next = twin[0].time
			}
			if fast.next != next {
				t.Fatalf("the next finish is at %v, want %v", fast.next, next)
			}
			isFilling := job < 4*mostFew && (len(twin) == 0 || random.IntN(4) > 0)
			if isFilling {
				added := finish{now + unit*float64(random.IntN(longest+1)), int32(job)}
				fast.add(added.time, job)
				twin = append(twin, added)
				slices.SortStableFunc(twin, func(a, b finish) int { return cmp.Compare(a.time, b.time) })
				continue
			}
			if got := fast.pop(); got != int(twin[0].job) {
				t.Fatalf("job %d ended at %v, want job %d", got, next, twin[0].job)
			}
			now = next
			twin = twin[1:]
		}
		if !fast.usesMany {
			t.Fatal("the heap was never reached")
		}
	})
}
