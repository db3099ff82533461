package benchmarks

import (
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gridsweep/gridsweep/simcore"
)

// The hold model: take the next of 1,000 events, and schedule it again after an
// exponential delay. Both sides draw their delays beforehand, and order ties by age.
const (
	pending = 1000
	delays  = 1 << 20
	holds   = 20_000_000
)

func BenchmarkKernel(b *testing.B) {
	p := newProgram(b)
	binary := filepath.Join(p.dir, "hold")
	measure(b, "c++", "-O2", "-o", binary, "testdata/hold.cpp")
	theirs := fastest(3, func() cost {
		// The program prints the seconds that its holds took.
		seconds, err := strconv.ParseFloat(strings.TrimSpace(measure(b, binary).output), 64)
		if err != nil {
			b.Fatal(err)
		}
		return cost{wall: seconds}
	})
	hold := newHoldModel()
	ours := fastest(3, func() cost {
		start := time.Now()
		hold(holds)
		return cost{wall: time.Since(start).Seconds()}
	})
	b.ReportMetric(holds/ours.wall/1e6, "Mevents/s")
	b.ReportMetric(theirs.wall/ours.wall, "x-c++")
	b.ReportMetric(testing.AllocsPerRun(1, func() { hold(delays) }), "allocs")
}

func newHoldModel() (hold func(times int)) {
	rng, delay := rand.New(rand.NewPCG(1, 2)), new([delays]float64)
	for i := range delay {
		delay[i] = rng.ExpFloat64()
	}
	var events simcore.Events[int32]
	for i := range pending {
		events.After(delay[i], int32(i))
	}
	return func(times int) {
		for i := range uint(times) {
			id, _ := events.Next()
			events.After(delay[i%delays], id)
		}
	}
}
