package dispatch

import (
	"slices"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/workloads"
)

func BenchmarkConservative(b *testing.B) { onArchiveLogs(b, Conservative, func(*Setup) {}) }

func BenchmarkEASYPlusPlus(b *testing.B) {
	onArchiveLogs(b, EASYShortestFirst, func(s *Setup) { s.Estimator = estimate.LastTwo() })
}

func BenchmarkWFP(b *testing.B) { onArchiveLogs(b, EASY, func(s *Setup) { s.Order = WFP }) }

func onArchiveLogs(b *testing.B, rule func() Rule, adjust func(*Setup)) {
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
			for b.Loop() {
				setup := Setup{Jobs: slices.Clone(log.Jobs), Records: log.Records, Capacity: policy.Resources{Processors: log.Processors}}
				adjust(&setup)
				if _, err := Run(b.Context(), setup, rule()); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*len(log.Jobs))/b.Elapsed().Seconds(), "jobs/s")
		})
	}
}
