package replay_test

import (
	"math"
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
	"github.com/gridsweep/gridsweep/simcore/replay"
)

func TestTheSeriesAreThoseOfTheJobsTakenOneByOne(t *testing.T) {
	const processors = 32
	for seed := range 24 {
		bins := []int{1, 7, 200, 2000}[seed%4]
		model, err := studytest.Prepare(t, replay.Study{}, simcore.Params{
			"jobs": simcore.Int(500), "processors": simcore.Int(processors), "bins": simcore.Int(bins),
			"load": simcore.Float([]float64{0.3, 0.9, 3}[seed%3]),
		})
		if err != nil {
			t.Fatal(err)
		}
		result, err := model.Run(t.Context(), simcore.Replication{Seed: uint64(seed), Records: []string{"jobs"}})
		if err != nil {
			t.Fatal(err)
		}
		column := func(name string) []float64 { return studytest.Numbers(result.Records["jobs"], name) }
		submits, starts, finishes, sizes := column("submit"), column("start"), column("finish"), column("processors")
		first, last := submits[0], submits[len(submits)-1]
		edges := slices.Concat(result.Series["mean_wait"].Time, []float64{math.Inf(1)})
		for bin := range bins {
			from, to := max(edges[bin], first), min(edges[bin+1], last)
			within := func(start, end float64) float64 { return max(0, min(end, to)-max(start, from)) }
			var queued, held, waits, arrivals float64
			for i, submit := range submits {
				queued += within(submit, starts[i])
				held += within(starts[i], finishes[i]) * sizes[i] / processors
				if edges[bin] <= submit && submit < edges[bin+1] {
					waits += starts[i] - submit
					arrivals++
				}
			}
			length := within(first, last)
			for name, want := range map[string]float64{"queue_length": queued / length, "utilization": held / length, "mean_wait": waits / arrivals} {
				got := result.Series[name].Value[bin]
				if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-9*want {
					t.Fatalf("seed %d: bin %d of %s is %v, want %v", seed, bin, name, got, want)
				}
			}
		}
	}
}

func TestTheRowsOfALargeRunOutliveTheRunsAfterIt(t *testing.T) {
	const jobs = 120_000
	model, err := studytest.Prepare(t, replay.Study{}, simcore.Params{"jobs": simcore.Int(jobs)})
	if err != nil {
		t.Fatal(err)
	}
	var results [2]simcore.Result
	for i := range results {
		results[i], err = model.Run(t.Context(), simcore.Replication{Seed: uint64(i), Records: []string{"jobs", "stints"}})
		if err != nil {
			t.Fatal(err)
		}
	}
	first := results[0]
	rows := first.Records["jobs"].Piece(0, jobs)
	var waits float64
	for _, wait := range studytest.Numbers(rows, "wait") {
		waits += wait
	}
	studytest.Expect(t, first, 1e-9, map[string]float64{"mean_wait": waits / jobs})
	if !slices.Equal(studytest.Numbers(first.Records["stints"], "start"), studytest.Numbers(rows, "start")) {
		t.Error("the stints do not start when the jobs do")
	}
}
