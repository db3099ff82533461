package replay_test

import (
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
	"github.com/gridsweep/gridsweep/simcore/replay"
)

func BenchmarkResampledEASY(b *testing.B) {
	for _, name := range []string{"KTH-SP2-1996-2", "CTC-SP2-1996-3.1-cln"} {
		b.Run(name, func(b *testing.B) {
			model, err := studytest.Prepare(b, replay.Study{}, simcore.Params{"trace": studytest.Archive(b, name), "resample": simcore.Text("weeks")})
			jobs := 0.0
			for seed := uint64(1); b.Loop() && err == nil; seed++ {
				var result simcore.Result
				result, err = model.Run(b.Context(), simcore.Replication{Seed: seed})
				jobs += result.Metrics["job_count"]
			}
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(jobs/b.Elapsed().Seconds(), "jobs/s")
		})
	}
}

func BenchmarkPoliciesOnKTH(b *testing.B) {
	for name, settings := range map[string]simcore.Params{
		"easy":       {},
		"preemptive": {"policy": simcore.Text("preemptive")},
		"srpt":       {"policy": simcore.Text("preemptive"), "priority": simcore.Text("-remaining")},
	} {
		b.Run(name, func(b *testing.B) {
			model, err := studytest.Prepare(b, replay.Study{}, simcore.Params{"trace": studytest.Archive(b, "KTH-SP2-1996-2")}, settings)
			for b.Loop() && err == nil {
				_, err = model.Run(b.Context(), simcore.Replication{Seed: 1})
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}
