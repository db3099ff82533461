package sched_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
	"github.com/gridsweep/gridsweep/workloads"
)

func BenchmarkEASY(b *testing.B) { onArchiveLogs(b, func(*sched.Setup) {}) }

func BenchmarkConservative(b *testing.B) {
	onArchiveLogs(b, func(s *sched.Setup) { s.Rule = sched.Conservative })
}

func BenchmarkEASYPlusPlus(b *testing.B) {
	onArchiveLogs(b, func(s *sched.Setup) {
		s.ShortestFirst = true
		s.Estimator = lastTwo()
	})
}

func BenchmarkMemoryThatNeverBinds(b *testing.B) {
	onArchiveLogs(b, func(s *sched.Setup) { s.Capacity.Memory = 1 << 62 })
}

// BenchmarkOrder has each ready-made order beside a formula that a user might write for it.
func BenchmarkOrder(b *testing.B) {
	for _, order := range []struct{ name, text string }{
		{"arrival", "arrival"}, {"arrival-written", "wait"},
		{"shortest", "shortest"}, {"shortest-written", "1 / predicted"},
		{"wfp", "wfp"}, {"wfp-written", "processors * wait * wait * wait / (predicted * predicted * predicted)"},
		{"exp", "exp"}, {"exp-written", "(wait + predicted) / predicted * processors^0"},
	} {
		b.Run(order.name, func(b *testing.B) {
			f := parsed(b, order.text)
			onArchiveLogs(b, func(s *sched.Setup) {
				s.Order = f
				s.BackfillOrder = f
			})
		})
	}
}

func onArchiveLogs(b *testing.B, adjust func(*sched.Setup)) {
	b.Helper()
	for _, name := range []string{"KTH-SP2-1996-2", "CTC-SP2-1996-3.1-cln", "RICC-2010-2"} {
		b.Run(name, func(b *testing.B) {
			if testing.Short() && strings.HasPrefix(name, "RICC") {
				b.Skip("its deep queue takes long")
			}
			log, err := joblog.Read(simcore.Params{"trace": studytest.Archive(b, name)}, workloads.CleanOptions{}, new(simcore.Shared))
			if err != nil {
				b.Fatal(err)
			}
			var simulation sched.Simulation
			jobs := slices.Clone(log.Jobs)
			for b.Loop() {
				copy(jobs, log.Jobs)
				setup := sched.Plain(jobs, log.Processors)
				setup.Records = log.Records
				adjust(&setup)
				if _, err := simulation.Run(b.Context(), setup); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*len(log.Jobs))/b.Elapsed().Seconds(), "jobs/s")
		})
	}
}
