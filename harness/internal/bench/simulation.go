package main

import (
	"fmt"
	"strings"
)

func resampled(path string, replications int) string {
	return fmt.Sprintf("study = 'replay'\nreplications = %d\n[fixed]\ntrace = %q\nresample = 'weeks'\n", replications, path)
}

func (b *bench) replay() error {
	for _, log := range []struct {
		name         string
		replications int
	}{{"KTH-SP2-1996-2", 1500}, {"CTC-SP2-1996-3.1-cln", 500}} {
		ours, err := b.sweep(resampled(b.logPath(log.name), log.replications), "--workers", "1")
		if err != nil {
			return err
		}
		jobs, err := b.number("select sum(job_count) from b")
		if err != nil {
			return err
		}
		measured := fmt.Sprintf("%.2f million jobs per CPU-second", jobs/ours.cpu/1e6)
		if b.peer != "" {
			peer, err := b.runPeer(log.name)
			if err != nil {
				return err
			}
			measured += fmt.Sprintf("; %.0f times the peer's %.1f CPU-s a replay", peer.cpu/(ours.cpu/float64(log.replications)), peer.cpu)
		}
		b.row("EASY in a sweep with metrics and storage, "+strings.Split(log.name, "-1996")[0], "200 times pyss", "%s", measured)
	}
	return b.coldRun()
}

func (b *bench) coldRun() error {
	const name = "LANL-CM5-1994-4.1-cln"
	ours, err := best(3, func() (cost, error) {
		return b.sweep(fmt.Sprintf("study = 'replay'\n[fixed]\ntrace = %q\n", b.logPath(name)))
	})
	if err != nil {
		return err
	}
	measured := fmt.Sprintf("%.2f s", ours.wall)
	if b.peer != "" {
		peer, err := b.runPeer(name)
		if err != nil {
			return err
		}
		measured += fmt.Sprintf("; %.0f times the peer's %.1f s", peer.wall/ours.wall, peer.wall)
	}
	b.row("One cold run of LANL-CM5 from its gzip", "10 times pyss", "%s", measured)
	return nil
}

func (b *bench) queues() error {
	f, err := goBenchmarks("./simcore/internal/sched", "AgainstAPlainScan|Overload", "1s")
	if err != nil {
		return err
	}
	b.row("A deep queue: RICC", "10 times a plain scan", "%.0f times; %.0f ns a job", f["AgainstAPlainScan/deep times-plain"], f["AgainstAPlainScan/deep ns/job"])
	b.row("A wide machine: 90,000 processors", "2 times a plain scan", "%.1f times; %.0f ns a job", f["AgainstAPlainScan/wide times-plain"], f["AgainstAPlainScan/wide ns/job"])
	b.row("A queue that grows 100-fold, at load 2", "near flat", "%.0f ns a job at 20,000 jobs, %.0f at 2 million", f["Overload/short ns/job"], f["Overload/long ns/job"])
	if f, err = goBenchmarks("./simcore/internal/sched", "Conservative/KTH", "2s"); err != nil {
		return err
	}
	b.row("Conservative on KTH-SP2", "300,000 jobs per CPU-second", "%.0f,000", f["Conservative/KTH-SP2-1996-2 jobs/s"]/1000)
	ricc, err := b.sweep(fmt.Sprintf("study = 'replay'\n[fixed]\npolicy = 'conservative'\ntrace = %q\n", b.logPath("RICC-2010-2")))
	if err == nil {
		b.row("Conservative on RICC", "minutes", "%.0f s", ricc.wall)
	}
	return err
}

func (b *bench) ems() error {
	f, err := goBenchmarks("./simcore/ems", ".", "5x")
	if err == nil {
		b.row("EMS with the exact queue estimate", "a mean of 40 ms a run", "%.0f ms; the longest %.0f ms", f["ThePapersScenarios ms/run"], f["ThePapersScenarios worst-ms"])
	}
	return err
}
