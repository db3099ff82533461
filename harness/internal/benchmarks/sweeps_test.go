package benchmarks

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func BenchmarkTwoWorkers(b *testing.B) {
	p := newProgram(b)
	for unit, spec := range map[string]string{
		"mm1-speedup": "study = 'mm1'\nreplications = 400\n[fixed]\ncustomers = 200_000",
		"KTH-speedup": p.resampled("KTH", 1000),
	} {
		wall := func(workers string) float64 {
			return fastest(2, func() cost { return p.sweep(spec, "--workers", workers) }).wall
		}
		b.ReportMetric(wall("1")/wall("2"), unit)
	}
}

// hundredLoads has 100 scenarios. With one customer its runs do next to nothing, and with 200 they have full series.
func hundredLoads(runs, customers int) string {
	const loads = "[sweep]\nutilization = {from = 0.005, to = 0.5, count = 100}"
	return fmt.Sprintf("study = 'mm1'\nreplications = %d\n[fixed]\ncustomers = %d\n%s", runs/100, customers, loads)
}

// atTwoSizes runs a benchmark at a size and at ten times it.
func atTwoSizes(b *testing.B, size int, benchmark func(p program, size int)) {
	b.Helper()
	for _, size := range []int{size, 10 * size} {
		b.Run(fmt.Sprint(size), func(b *testing.B) { benchmark(newProgram(b), size) })
	}
}

func (p program) report(c cost) {
	p.ReportMetric(c.cpu, "cpu-s")
	p.ReportMetric(c.memory, "MB")
}

func BenchmarkTrivialRuns(b *testing.B) {
	atTwoSizes(b, 100_000, func(p program, runs int) { p.report(p.sweep(hundredLoads(runs, 1))) })
}

func BenchmarkFinishedSweep(b *testing.B) {
	p := newProgram(b)
	spec := hundredLoads(100_000, 200)
	p.sweep(spec)
	b.ReportMetric(fastest(3, func() cost { return p.run(spec) }).wall, "again-wall-s")
	b.ReportMetric(fastest(3, func() cost { return p.sql("select utilization, avg(mean_wait) from b group by all") }).wall, "query-wall-s")
}

// replayLong generates a log of that many jobs, and reports what a cold run of it costs.
func (p program) replayLong(jobs int, record string) {
	path := filepath.Join(p.dir, "long.swf")
	p.call("trace", "generate", "--jobs", fmt.Sprint(jobs), "--load", "0.8", "--output", path)
	spec := fmt.Sprintf("study = 'replay'\nrecord = %s\n[fixed]\ntrace = %q\n", record, path)
	p.report(fastest(2, func() cost { return p.sweep(spec) }))
}

func BenchmarkLongLog(b *testing.B) {
	atTwoSizes(b, 500_000, func(p program, jobs int) { p.replayLong(jobs, "[]") })
}

func BenchmarkLongLogWithRecords(b *testing.B) {
	atTwoSizes(b, 100_000, func(p program, jobs int) { p.replayLong(jobs, "['jobs']") })
}

func BenchmarkLargestLog(b *testing.B) { newProgram(b).replayLong(20_000_000, "[]") }

// BenchmarkExclusions plans a sweep of which a list leaves out half the levels.
func BenchmarkExclusions(b *testing.B) {
	atTwoSizes(b, 10_000, func(p program, levels int) {
		var excluded []string
		for level := range levels / 2 {
			excluded = append(excluded, fmt.Sprint(level+1))
		}
		const spec = "study = 'mm1'\n[sweep]\ncustomers = {from = 1, to = %d, step = 1}\n[[exclude]]\ncustomers = [%s]"
		p.report(p.sweep(fmt.Sprintf(spec, levels, strings.Join(excluded, ",")), "--dry-run"))
	})
}
