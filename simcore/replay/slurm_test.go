package replay_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
	"github.com/gridsweep/gridsweep/simcore/replay"
)

// recordedRun is the parameters that replay a run of real Slurm by its own files.
func recordedRun(t *testing.T, name string) simcore.Params {
	t.Helper()
	dir := filepath.Join("testdata", "slurm", name)
	if name == "a1" {
		dir = filepath.Join("..", "..", "docs", "examples", "cluster")
	}
	params := simcore.Params{"policy": simcore.Text("slurm")}
	for param, base := range map[string]string{"trace": "sacct.txt", "machine": "slurm.conf", "accounts": "assoc.txt",
		"qos": "qos.txt"} {
		file, err := simcore.HashFile(filepath.Join(dir, base))
		if err == nil {
			params[param] = simcore.FileValue(base, file)
		} else if !os.IsNotExist(err) {
			t.Fatal(err)
		}
	}
	return params
}

// meansOf averages each metric over some replications.
func meansOf(t *testing.T, replications int, layers ...simcore.Params) map[string]float64 {
	t.Helper()
	model, err := studytest.Prepare(t, replay.Study{}, layers...)
	if err != nil {
		t.Fatal(err)
	}
	means := map[string]float64{}
	for seed := range replications {
		result, err := model.Run(t.Context(), simcore.Replication{Seed: uint64(seed + 1)})
		if err != nil {
			t.Fatal(err)
		}
		for name, value := range result.Metrics {
			means[name] += value / float64(replications)
		}
	}
	return means
}

func TestThePolicySlurmComesCloseToRealSlurm(t *testing.T) {
	// In b1 and b2 over half the jobs waited under 4 s, so their ranks are largely the noise of whole seconds.
	for name, bounds := range map[string]struct{ error, correlation float64 }{
		"a1": {0.2, 0.72}, "a2": {0.2, 0.72}, "b1": {0.3, 0.7}, "b2": {0.2, 0.5},
	} {
		means := meansOf(t, 20, recordedRun(t, name))
		ratio, correlation := means["mean_wait"]/means["logged_mean_wait"], means["wait_rank_correlation"]
		t.Logf("%s: %.2f of the logged mean wait of %.1f s, rank correlation %.3f",
			name, ratio, means["logged_mean_wait"], correlation)
		if math.Abs(ratio-1) > bounds.error || correlation < bounds.correlation || means["dropped_count"] > 0 {
			t.Errorf("%s is too far from its log", name)
		}
	}
}
