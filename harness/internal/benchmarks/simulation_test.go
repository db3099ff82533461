package benchmarks

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/workloads/datatest"
)

var logFiles = map[string]string{"KTH": "KTH-SP2-1996-2", "CTC": "CTC-SP2-1996-3.1-cln", "RICC": "RICC-2010-2"}

func (p program) logPath(log string) string {
	return datatest.Path(p.B, "swf/"+logFiles[log]+".swf.gz")
}

// asRecorded is a spec for one run of a log, with further lines for its table of fixed parameters.
func (p program) asRecorded(log string, fixed ...string) string {
	return fmt.Sprintf("study = 'replay'\n[fixed]\ntrace = %q\n%s\n", p.logPath(log), strings.Join(fixed, "\n"))
}

func (p program) resampled(log string, replications int) string {
	return fmt.Sprintf("replications = %d\n", replications) + p.asRecorded(log, "resample = 'weeks'")
}

// sweeping is the job of running a spec on one worker.
func sweeping(spec string) func(program) cost {
	return func(p program) cost { return p.sweep(spec, "--workers", "1") }
}

// oneMore is the job of one more run in a sweep: what a sweep of that many costs beyond one of two, for each further run.
func oneMore(spec func(runs int) string, runs int) func(program) cost {
	const few = 2
	return func(p program) cost {
		short := sweeping(spec(few))(p)
		long := sweeping(spec(runs))(p)
		return cost{cpu: (long.cpu - short.cpu) / float64(runs-few)}
	}
}

func BenchmarkOneMoreRun(b *testing.B) {
	for _, c := range []struct {
		log          string
		replications int
	}{{"KTH", 200}, {"CTC", 80}, {"RICC", 30}} {
		b.Run(c.log, func(b *testing.B) {
			p := newProgram(b)
			weeks := func(runs int) string { return p.resampled(c.log, runs) }
			p.race(5, oneMore(weeks, c.replications), p.peers(c.log)...)
		})
	}
	b.Run("sizes", func(b *testing.B) {
		p := newProgram(b)
		sizes := func(runs int) string {
			return p.asRecorded("KTH", "[sweep]", fmt.Sprintf("processors = {from = 100, to = %d, step = 1}", 100+runs-1))
		}
		p.race(3, oneMore(sizes, 300))
	})
}

func BenchmarkColdRun(b *testing.B) {
	for _, log := range []string{"KTH", "CTC"} {
		b.Run(log, func(b *testing.B) {
			p := newProgram(b)
			p.race(15, sweeping(p.asRecorded(log)), p.peers(log)...)
		})
	}
}

// onRICC runs a benchmark for each setting, such as "policy=fcfs,order=wfp".
func onRICC(b *testing.B, rounds int, settings ...string) {
	b.Helper()
	toTOML := strings.NewReplacer("=", " = '", ",", "'\n")
	for _, setting := range settings {
		b.Run(setting, func(b *testing.B) {
			p := newProgram(b)
			p.race(rounds, sweeping(p.asRecorded("RICC", toTOML.Replace(setting+","))))
		})
	}
}

func BenchmarkPolicies(b *testing.B) {
	onRICC(b, 2, "policy=easy-sjbf", "order=wfp", "estimator=last-two", "estimator=best", "policy=conservative", "policy=fcfs,order=wfp")
}

func BenchmarkConservative(b *testing.B) {
	for _, setting := range []string{
		"order=shortest", "order=longest", "order=smallest-area", "order=wfp",
		"estimator=exact", "estimator=last-two", "estimator=best", "estimator=gae", "estimator=gae-mean",
	} {
		onRICC(b, 1, setting+",policy=conservative")
	}
}

func BenchmarkSampledFormula(b *testing.B) {
	p := newProgram(b)
	p.race(1, sweeping("samples = 2000\n"+p.asRecorded("KTH", `priority = "(wait + predicted) / predicted * processors^alpha"`,
		"[sample]", "alpha = {from = 0, to = 2}", "threshold = {from = 3600, to = 360000, scale = 'log'}")))
}

// running is the job of `gridsweep run` with those arguments, into an empty warehouse.
func running(args string) func(program) cost {
	return func(p program) cost {
		p.remove(p.warehouse())
		return p.call(strings.Fields("run " + args)...)
	}
}

func BenchmarkEMS(b *testing.B) { newProgram(b).race(3, running("ems --replications 4 --no-plots")) }

func BenchmarkPapers(b *testing.B) { newProgram(b).race(1, running("papers")) }
