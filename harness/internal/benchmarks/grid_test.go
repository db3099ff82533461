package benchmarks

import (
	"fmt"
	"testing"
)

// against has two jobs done in turn, and reports the first's CPU time and how many times the second's that is.
func (p program) against(rounds int, name string, job, baseline func(program) cost) {
	var ours, theirs float64
	for range rounds {
		ours += job(p).cpu
		theirs += baseline(p).cpu
	}
	p.ReportMetric(ours/float64(rounds), "cpu-s")
	p.ReportMetric(ours/theirs, "times-"+name)
}

func BenchmarkPreemption(b *testing.B) {
	for _, c := range []struct{ name, priority string }{{"oldest", "-submit"}, {"shortest", "-remaining"}} {
		b.Run(c.name, func(b *testing.B) {
			p := newProgram(b)
			weeks := func(fixed string) func(runs int) string {
				return func(runs int) string { return p.resampled("KTH", runs) + fixed }
			}
			preemptive := fmt.Sprintf("policy = 'preemptive'\npriority = %q\n", c.priority)
			p.against(2, "easy", oneMore(weeks(preemptive), 100), oneMore(weeks(""), 100))
		})
	}
}

// The same million jobs offer the same load to a hundred machines of 128 processors, and to one.
func BenchmarkHundredSites(b *testing.B) {
	const jobs = "study = 'replay'\nreplications = 1\n[fixed]\njobs = 1000000\nload = 0.7\n"
	for _, routing := range []string{"least-backlog", "round-robin", "shortest-queue", "fastest"} {
		b.Run(routing, func(b *testing.B) {
			grid := jobs + fmt.Sprintf("sites = [{count = 100, processors = 128}]\nrouting = %q\n", routing)
			newProgram(b).against(2, "one", sweeping(grid), sweeping(jobs))
		})
	}
}
