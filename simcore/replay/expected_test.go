package replay_test

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/replay"
	"github.com/gridsweep/gridsweep/workloads/datatest"
)

func replayed(t *testing.T, shared *simcore.Shared, set simcore.Params) simcore.Result {
	t.Helper()
	for _, param := range (replay.Study{}).Describe().Params {
		if _, given := set[param.Name]; !given {
			set[param.Name] = param.Default
		}
	}
	model, err := replay.Study{}.Prepare(context.Background(), set, shared)
	if err != nil {
		t.Fatal(err)
	}
	result, err := model.Run(context.Background(), simcore.Replication{Seed: 1, Records: []string{"jobs"}})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func logAt(t *testing.T, path string) simcore.Value {
	t.Helper()
	file, err := simcore.HashFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return simcore.FileValue(path, file)
}

// The figures are those of pyss and of an independent implementation of the same rules.
func TestArchiveLogsGiveTheKnownWaits(t *testing.T) {
	if testing.Short() {
		t.Skip("replays 700,000 jobs twice")
	}
	for _, known := range []struct {
		log                        string
		jobs, fcfs, easy, slowdown float64
	}{
		{"KTH-SP2-1996-2", 28_481, 10_075_905_909, 194_655_880, 92.687654},
		{"CTC-SP2-1996-3.1-cln", 77_205, 50_611_618_661, 1_076_389_438, 48.833811},
		{"NASA-iPSC-1993-3.1-cln", 18_066, 145_997, 73_468, 1.011872},
		{"SDSC-Par-1996-3.1-cln", 32_128, 967_405_691, 284_200_132, 123.028190},
		{"LANL-CM5-1994-4.1-cln", 122_055, 457_867_985, 169_117_539, 16.747942},
		{"RICC-2010-2", 447_784, 78_194_962_766, 9_933_125_027, 207.335124},
	} {
		var shared simcore.Shared
		trace := logAt(t, datatest.Path(t, "swf/"+known.log+".swf.gz"))
		for policy, want := range map[string]float64{"fcfs": known.fcfs, "easy": known.easy} {
			m := replayed(t, &shared, simcore.Params{"trace": trace, "policy": simcore.Text(policy)}).Metrics
			if sum := math.Round(m["mean_wait"] * m["job_count"]); m["job_count"] != known.jobs || sum != want {
				t.Errorf("%s, %s: %v jobs wait %.0f s, want %v and %.0f", known.log, policy, m["job_count"], sum, known.jobs, want)
			}
			if got := m["mean_bounded_slowdown"]; policy == "easy" && math.Abs(got-known.slowdown) > 5e-7 {
				t.Errorf("%s: slowdown %.6f, want %v", known.log, got, known.slowdown)
			}
		}
	}
}

func TestBackToBackJobsUseTheMachineExactlyFully(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log.swf")
	text := "; MaxProcs: 3\n"
	for _, job := range []string{"1 0 -1 10 3", "2 10 -1 10 3", "3 10 -1 10 3", "4 20 -1 0 1", "5 20 -1 5 4", "6 25 -1 10 3"} {
		text += job + " -1 -1 -1 -1 -1 1 1 1 1 1 1 -1 -1\n"
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	got := replayed(t, new(simcore.Shared), simcore.Params{"trace": logAt(t, path)}).Metrics
	for name, want := range map[string]float64{
		"utilization": 1, "job_count": 4, "dropped_count": 2, "makespan": 40, "offered_load": 1.6,
		"mean_wait": 3.75, "median_wait": 2.5, "max_wait": 10, "mean_bounded_slowdown": 1.375, "queue_length": 0.4,
	} {
		if math.Abs(got[name]-want) > 1e-12 {
			t.Errorf("%s is %v, want %v", name, got[name], want)
		}
	}
}

func TestTailsAndSeriesAgreeWithTheJobRows(t *testing.T) {
	for _, jobs := range []int{2, 17, 3001} {
		result := replayed(t, new(simcore.Shared), simcore.Params{"jobs": simcore.Int(jobs), "load": simcore.Float(0.8)})
		rows := result.Records["jobs"]
		waits, sum := make([]float64, rows.Len()), 0.0
		for i := range waits {
			waits[i] = rows.Numbers(2)[i] - rows.Numbers(1)[i]
			sum += waits[i]
		}
		slices.Sort(waits)
		for name, probability := range map[string]float64{"median_wait": 0.5, "p95_wait": 0.95, "p99_wait": 0.99, "max_wait": 1} {
			rank, fraction := math.Modf(probability * float64(jobs-1))
			if want := waits[int(rank)] + fraction*(waits[min(int(rank)+1, jobs-1)]-waits[int(rank)]); result.Metrics[name] != want {
				t.Errorf("%d jobs: %s is %v, want %v", jobs, name, result.Metrics[name], want)
			}
		}
		if got := result.Series["mean_wait"].MeanFrom(0); math.Abs(got-sum/float64(jobs)) > 1e-6 {
			t.Errorf("%d jobs: the series averages %v, and the rows %v", jobs, got, sum/float64(jobs))
		}
		if got := result.Metrics["offered_load"]; math.Abs(got-0.8) > 1e-9 {
			t.Errorf("%d jobs: the offered load is %v, want 0.8", jobs, got)
		}
	}
}

func TestGeneratedResultsArePinned(t *testing.T) {
	got := replayed(t, new(simcore.Shared), simcore.Params{"jobs": simcore.Int(2000)}).Metrics["mean_wait"]
	if math.Abs(got-8178.147) > 1e-6 {
		t.Errorf("the mean wait is %v", got)
	}
}
