package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The logs.
const (
	kth  = "KTH-SP2-1996-2"
	ctc  = "CTC-SP2-1996-3.1-cln"
	ricc = "RICC-2010-2"
)

func shortName(log string) string {
	name, _, _ := strings.Cut(log, "-")
	return name
}

func resampled(path string, replications int) string {
	return fmt.Sprintf("study = 'replay'\nreplications = %d\n[fixed]\ntrace = %q\nresample = 'weeks'\n", replications, path)
}

// asRecorded is a spec for one run of a log, with further lines for its table of fixed parameters.
func (b *bench) asRecorded(log string, fixed ...string) string {
	return fmt.Sprintf("study = 'replay'\n[fixed]\ntrace = %q\n%s\n", b.logPath(log), strings.Join(fixed, "\n"))
}

// sweeping is the job of running a spec on one worker.
func sweeping(spec string) func(*bench) (cost, error) {
	return func(build *bench) (cost, error) { return build.sweep(spec, "--workers", "1") }
}

// oneMore is the job of one more run in a sweep: what a sweep of that many costs beyond one of two, for each further run.
func oneMore(spec func(runs int) string, runs int) func(*bench) (cost, error) {
	const few = 2
	return func(build *bench) (cost, error) {
		short, err := sweeping(spec(few))(build)
		if err != nil {
			return cost{}, err
		}
		long, err := sweeping(spec(runs))(build)
		return cost{cpu: (long.cpu - short.cpu) / float64(runs-few)}, err
	}
}

func (b *bench) replay() error {
	for _, log := range []struct {
		name         string
		replications int
	}{{kth, 200}, {ctc, 80}, {ricc, 30}} {
		peers, err := b.peers(log.name)
		if err != nil {
			return err
		}
		weeks := func(runs int) string { return resampled(b.logPath(log.name), runs) }
		cpu, ratios, err := race(5, slices.Concat(b.builds(oneMore(weeks, log.replications)), peers))
		if err != nil {
			return err
		}
		b.row("One more EASY run in a sweep, "+shortName(log.name), "%.3g CPU-ms%s", 1000*cpu, ratios)
	}
	sizes := func(runs int) string {
		return b.asRecorded(kth, "[sweep]", fmt.Sprintf("processors = {from = 100, to = %d, step = 1}", 100+runs-1))
	}
	cpu, ratios, err := race(3, b.builds(oneMore(sizes, 300)))
	if err == nil {
		b.row("The same in a sweep over processors, KTH", "%.3g CPU-ms%s", 1000*cpu, ratios)
	}
	return err
}

func (b *bench) coldRun() error {
	for _, log := range []string{kth, ctc} {
		peers, err := b.peers(log)
		if err != nil {
			return err
		}
		cpu, ratios, err := race(15, slices.Concat(b.builds(sweeping(b.asRecorded(log))), peers))
		if err != nil {
			return err
		}
		b.row("One cold run from its gzip, "+shortName(log), "%.0f CPU-ms%s", 1000*cpu, ratios)
	}
	return nil
}

// policies has those that the release can finish.
func (b *bench) policies() error {
	for _, fixed := range []string{
		`policy = "easy-sjbf"`, `order = "wfp"`, `estimator = "last-two"`, `estimator = "best"`, `policy = "conservative"`,
	} {
		cpu, ratios, err := race(2, b.builds(sweeping(b.asRecorded(ricc, fixed))))
		if err != nil {
			return err
		}
		b.row("RICC with "+fixed, "%.3g CPU-s%s", cpu, ratios)
	}
	return nil
}

// deepQueues has those that take the release minutes.
func (b *bench) deepQueues() error {
	for _, row := range []struct {
		policy, param string
		levels        []string
	}{
		{"fcfs", "order", []string{"wfp"}},
		{"conservative", "order", []string{"shortest", "longest", "smallest-area", "wfp"}},
		{"conservative", "estimator", []string{"exact", "last-two", "best", "gae", "gae-mean"}},
	} {
		var times []string
		for _, level := range row.levels {
			spent, err := b.sweep(b.asRecorded(ricc, fmt.Sprintf("policy = %q\n%s = %q", row.policy, row.param, level)))
			if err != nil {
				return err
			}
			times = append(times, fmt.Sprintf("%.3g", spent.cpu))
		}
		what := fmt.Sprintf("RICC with %s and %s", row.policy, strings.Join(row.levels, ", "))
		b.row(what, "%s CPU-s", strings.Join(times, ", "))
	}
	return nil
}

func (b *bench) formulas() error {
	const priority = "(wait + predicted) / predicted * processors^alpha"
	search, err := b.sweep("samples = 2000\n" + b.asRecorded(kth, fmt.Sprintf("priority = %q", priority),
		"[sample]", "alpha = {from = 0, to = 2}", "threshold = {from = 3600, to = 360000, scale = 'log'}"))
	if err != nil {
		return err
	}
	b.row("2,000 runs of KTH, each with its own alpha and threshold", "%.0f CPU-s", search.cpu)

	f, err := goBenchmarks("./simcore/internal/sched", "Order/./KTH", "1s")
	if err != nil {
		return err
	}
	var ratios []string
	for _, order := range []string{"arrival", "shortest", "wfp", "exp"} {
		rate := func(variant string) float64 { return f["Order/"+order+variant+"/"+kth+" jobs/s"] }
		ratios = append(ratios, fmt.Sprintf("%.2f", rate("")/rate("-written")))
	}
	b.row("Another formula for arrival, shortest, wfp, exp", "%s times the time", strings.Join(ratios, ", "))

	example, err := filepath.Abs("docs/examples/program/easy.py")
	if err != nil {
		return err
	}
	python, err := b.sweep(b.asRecorded(kth, "policy = 'own'", "[policies]", fmt.Sprintf("own = ['python3', %q]", example)))
	if err == nil {
		b.row("KTH under the example policy in Python", "%.1f CPU-s, the program's included", python.cpu)
	}
	return err
}

func (b *bench) queues() error {
	f, err := goBenchmarks("./simcore/internal/sched", "AgainstAPlainScan|Overload", "1s")
	if err != nil {
		return err
	}
	const form = "%.0f ns a job; %.1f times as fast as a plain scan"
	b.row("A deep queue: RICC", form, f["AgainstAPlainScan/deep ns/job"], f["AgainstAPlainScan/deep times-plain"])
	b.row("A wide machine: 90,000 processors", form, f["AgainstAPlainScan/wide ns/job"], f["AgainstAPlainScan/wide times-plain"])
	b.row("A queue that grows 100-fold, at load 2", "%.0f ns a job at 20,000 jobs, %.0f at 2 million",
		f["Overload/short ns/job"], f["Overload/long ns/job"])
	return nil
}

// running is the job of `gridsweep run` with those arguments, into an empty warehouse.
func running(args ...string) func(*bench) (cost, error) {
	return func(build *bench) (cost, error) {
		if err := os.RemoveAll(build.warehouse()); err != nil {
			return cost{}, err
		}
		return measure(build.gridsweep, slices.Concat([]string{"run", "-w", build.warehouse()}, args)...)
	}
}

func (b *bench) ems() error {
	cpu, ratios, err := race(3, b.builds(running("ems", "--replications", "4", "--no-plots")))
	if err == nil {
		b.row("run ems --replications 4 --no-plots", "%.1f CPU-s%s", cpu, ratios)
	}
	return err
}

// papers runs those of the papers' experiments that the release has too.
func (b *bench) papers() error {
	cpu, ratios, err := race(1, b.builds(running(
		"ems", "ems_adaptive", "ems_arrival", "ems_outages", "ems_stale", "hrms", "hrms_ablation", "hrms_sensitivity",
		"gae_decision", "gae_queue", "gae_runtime", "gae_steering", "gae_workload", "memoir")))
	if err == nil {
		b.row("The release's 14 experiments of run papers", "%.0f CPU-s%s", cpu, ratios)
	}
	return err
}
