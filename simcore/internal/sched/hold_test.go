package sched_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/workloads"
)

func holding(t rapid.TB, text string) *formula.Formula {
	t.Helper()
	f, err := formula.Hold.Parse(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// The twin is a user's EASY that is never told of a hold, and itself passes over the jobs of which the condition is true.
func TestHoldingAgreesWithAPolicyThatSkipsJobs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		setup := drawSetup(t, sched.EASY, false)
		setup.Threshold = nil
		// Only these orders are the same whenever a pass is made, and the twin makes more.
		setup.Order = reorder(t, rapid.SampledFrom([]string{"arrival", "spf", "wait", "queue - free_gpus"}).Draw(t, "order"))
		setup.BackfillOrder = setup.Order
		twin := setup
		setup.Hold = holding(t, "hour % 2 == 1 and processors > 2 or queue == 1 and wait < 300")
		twin.Rule = sched.Custom
		twin.Quantum = 30
		twin.Policy = scripted(func(m policy.Machine) {
			queue := slices.DeleteFunc(m.Waiting(), func(job policy.Job) bool {
				return m.Clock().Hour%2 == 1 && job.Need.Processors > 2 || job.Queue == 1 && m.Now()-job.Submit < 300
			})
			for ; len(queue) > 0 && m.Fits(queue[0]); queue = queue[1:] {
				m.Start(queue[0])
			}
			if len(queue) > 0 && setup.Rule == sched.EASY {
				m.Backfill(queue[0], queue)
			}
		})
		if rapid.Bool().Draw(t, "is strict") {
			setup.Rule = sched.FCFS
		}
		if got, want := mustRun(t, setup).Start, mustRun(t, twin).Start; !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAJobThatIsHeldForEverEndsItsRun(t *testing.T) {
	for condition, want := range map[string]string{
		"processors > 0": "nothing that hold reads changes it", "wait >= 0": "nothing that hold reads changes it",
		"hour < 24": "for 8 days", "hour < 24 and wait >= 0": "for 400 days",
	} {
		setup := sched.Plain([]workloads.Job{{Runtime: 1, Estimate: 1, Size: 1}}, 1)
		setup.Hold = holding(t, condition)
		if _, err := new(sched.Simulation).Run(t.Context(), setup); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", condition, err, want)
		}
	}
}
