package sched_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/workloads"
	"github.com/gridsweep/gridsweep/workloads/datatest"
)

func archived(b *testing.B, name string) *workloads.Workload {
	b.Helper()
	file, err := os.Open(datatest.Path(b, "swf/"+name+".swf.gz"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	trace, err := workloads.Read(name, file, workloads.ReadOptions{})
	if err != nil {
		b.Fatal(err)
	}
	w, err := trace.Clean(workloads.CleanOptions{})
	if err != nil {
		b.Fatal(err)
	}
	return w
}

// generated has jobs sized for one machine arrive at another, which may be larger. They request up to four times their runtime.
func generated(b *testing.B, jobs, sizedFor, processors int, load float64) *workloads.Workload {
	b.Helper()
	rng := rand.New(rand.NewPCG(1, 1))
	w, err := workloads.Lublin{Processors: sizedFor}.Generate(jobs, rng).Clean(workloads.CleanOptions{Processors: processors})
	if err != nil {
		b.Fatal(err)
	}
	factor, _ := w.StretchFor(load)
	workloads.Stretch(w.Jobs, 0, factor)
	for i := range w.Jobs {
		w.Jobs[i].Estimate *= 1 + 3*rng.Float64()
	}
	return w
}

// BenchmarkAgainstAPlainScan also checks that the two agree on every start.
func BenchmarkAgainstAPlainScan(b *testing.B) {
	for name, workload := range map[string]func(*testing.B) *workloads.Workload{
		"deep": func(b *testing.B) *workloads.Workload { b.Helper(); return archived(b, "RICC-2010-2") },
		"wide": func(b *testing.B) *workloads.Workload { b.Helper(); return generated(b, 500_000, 1024, 90_000, 0.95) },
	} {
		b.Run(name, func(b *testing.B) {
			w, start := workload(b), time.Now()
			want := plainStarts(w.Jobs, w.Processors, true)
			plain := time.Since(start)
			if !slices.Equal(measure(b, w), want) {
				b.Error("the schedules differ")
			}
			b.ReportMetric(plain.Seconds()*float64(b.N)/b.Elapsed().Seconds(), "times-plain")
		})
	}
}

// BenchmarkOverload lets the queue grow with the length of the log.
func BenchmarkOverload(b *testing.B) {
	for name, jobs := range map[string]int{"short": 20_000, "long": 2_000_000} {
		b.Run(name, func(b *testing.B) { measure(b, generated(b, jobs, 128, 128, 2)) })
	}
}

func measure(b *testing.B, w *workloads.Workload) []float64 {
	b.Helper()
	var simulation sched.Simulation
	var schedule sched.Schedule
	for b.Loop() {
		var err error
		schedule, err = simulation.Run(b.Context(), sched.Plain(w.Jobs, w.Processors))
		if err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(w.Jobs)), "ns/job")
	return schedule.Start
}
