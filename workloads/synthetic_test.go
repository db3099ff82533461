package workloads_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gridsweep/gridsweep/workloads"
)

func TestSyntheticLogsAreCleanAndNearTheirLoad(t *testing.T) {
	for _, processors := range []int{1, 128, 1000} {
		trace := workloads.Synthetic{Processors: processors}.Generate(50_000, rand.New(rand.NewPCG(1, 2)))
		w, err := trace.Clean(workloads.CleanOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if len(w.Jobs) != 50_000 || w.Unestimated+w.Overrun > 0 {
			t.Errorf("%d processors: %d jobs, %d with no request and %d past it", processors, len(w.Jobs), w.Unestimated, w.Overrun)
		}
		if load := workloads.OfferedLoad(w.Jobs, processors); math.Abs(load-0.7) > 0.07 {
			t.Errorf("%d processors: the offered load is %.3f", processors, load)
		}
	}
}
