package replay_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
	"github.com/gridsweep/gridsweep/simcore/replay"
)

// loggedWait is that of the job with an id in sixWeeks. It grows along the log, so that no part has the waits of the whole.
func loggedWait(id float64) float64 { return id * math.Mod(id, 7) }

// sixWeeks is a log of 400 jobs of up to 16 processors. Its first and last jobs have all 16.
func sixWeeks(t *testing.T, header string) simcore.Value {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	text := header + "\n"
	for id := 1; id <= 400; id++ {
		size := 1 << rng.IntN(5)
		if id == 1 || id == 400 {
			size = 16
		}
		text += fmt.Sprintf("%d %d %v %d %d -1 -1 %[5]d 30000 %d 1 %d 1 1 1 1 -1 -1\n",
			id, id*9500+rng.IntN(9000), loggedWait(float64(id)), 1+rng.IntN(20_000), size, 1024*size, 1+rng.IntN(5))
	}
	return studytest.Log(t, text)
}

func nodes(count int) simcore.Value { return tables(table{"name": "n", "count": count, "cores": 4}) }

// runNumber runs one replication, of a scenario that may number them.
func runNumber(t *testing.T, number int, layers ...simcore.Params) simcore.Result {
	t.Helper()
	model, err := studytest.Prepare(t, replay.Study{}, layers...)
	if err != nil {
		t.Fatal(err)
	}
	result, err := model.Run(t.Context(), simcore.Replication{Seed: uint64(number), Number: number, Records: []string{"jobs"}})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// ranks gives equal values the mean of their ranks.
func ranks(values []float64) []float64 {
	ranks := make([]float64, len(values))
	for i, x := range values {
		for _, y := range values {
			ranks[i] += float64(cmp.Compare(x, y)) / 2
		}
	}
	return ranks
}

func TestLoggedWaitsAreThoseOfTheRunsOwnJobs(t *testing.T) {
	log := simcore.Params{"trace": sixWeeks(t, "; MaxProcs: 16")}
	windows := simcore.Text("windows")
	for name, c := range map[string]struct {
		params   simcore.Params
		isPaired bool
	}{
		"a part":         {simcore.Params{"part_from": simcore.Float(0.6)}, true},
		"a window":       {simcore.Params{"resample": windows, "window_days": simcore.Float(9)}, true},
		"a drawn window": {simcore.Params{"resample": windows, "window_jobs": simcore.Int(90), "windows": simcore.Text("drawn")}, true},
		"shaken":         {simcore.Params{"shake": simcore.Float(50_000), "f_model": simcore.Float(1)}, true},
		"fewer nodes":    {simcore.Params{"nodes": nodes(2), "resample": windows, "window_jobs": simcore.Int(90)}, true},
		"weeks":          {simcore.Params{"resample": simcore.Text("weeks")}, false},
		"user-weeks":     {simcore.Params{"resample": simcore.Text("user-weeks")}, false},
	} {
		t.Run(name, func(t *testing.T) {
			result := runNumber(t, 2, log, c.params)
			rows := result.Records["jobs"]
			var logged, simulated []float64
			for i, id := range studytest.Numbers(rows, "source_id") {
				submit := studytest.Numbers(rows, "submit")[i]
				logged = append(logged, loggedWait(id))
				simulated = append(simulated, studytest.Numbers(rows, "start")[i]-submit)
				if start := studytest.Numbers(rows, "logged_start")[i]; c.isPaired && name != "shaken" && start != submit+logged[i] {
					t.Fatalf("job %v has a logged start of %v, want %v", id, start, submit+logged[i])
				}
			}
			want := map[string]float64{"logged_mean_wait": stat.Mean(logged, nil), "wait_rank_correlation": math.NaN()}
			if c.isPaired {
				want["wait_rank_correlation"] = stat.Correlation(ranks(logged), ranks(simulated), nil)
				want["logged_ranked_wait"] = want["logged_mean_wait"]
			}
			slices.Sort(logged)
			for name, probability := range map[string]float64{"logged_median_wait": 0.5, "logged_p95_wait": 0.95} {
				rank, fraction := math.Modf(probability * float64(len(logged)-1))
				want[name] = logged[int(rank)]*(1-fraction) + logged[int(rank)+1]*fraction
			}
			studytest.Expect(t, result, 1e-9, want)
		})
	}
}

func TestEveryMachineOfAWhatIfGetsTheSameArrivals(t *testing.T) {
	conf := studytest.Log(t, "NodeName=n[1-4] CPUs=4")
	bare, headed := sixWeeks(t, ""), sixWeeks(t, "; MaxProcs: 16")
	inFile := simcore.Params{"trace": bare, "machine": conf}
	for name, c := range map[string]struct{ base, change simcore.Params }{
		"more nodes":          {simcore.Params{"trace": bare, "nodes": nodes(4)}, simcore.Params{"node_count": simcore.Int(6)}},
		"fewer nodes":         {inFile, simcore.Params{"node_count": simcore.Int(2)}},
		"nodes over a file":   {inFile, simcore.Params{"nodes": tables(table{"name": "n", "cores": 8})}},
		"nodes in slurm_conf": {inFile, simcore.Params{"slurm_conf": simcore.Text("NodeName=x[1-3] CPUs=4")}},
		"nodes that are down": {inFile, simcore.Params{"slurm_conf": simcore.Text("DownNodes=n4")}},
		"an outage":           {inFile, simcore.Params{"outages": tables(table{"start": 0, "end": 500_000})}},
		"other nodes":         {simcore.Params{"trace": headed, "nodes": nodes(4)}, simcore.Params{"nodes": nodes(9)}},
		"other nodes, and no header": {
			simcore.Params{"trace": bare, "processors": simcore.Int(16), "nodes": nodes(4)}, simcore.Params{"nodes": nodes(9)},
		},
		"a limit": {
			simcore.Params{"trace": headed, "policy": simcore.Text("slurm")}, simcore.Params{"max_processors_per_user": simcore.Int(8)},
		},
		"less memory": {simcore.Params{"trace": headed}, simcore.Params{"memory_per_processor": simcore.Float(8)}},
		"generated jobs": {
			simcore.Params{"trace": simcore.Text("synthetic"), "jobs": simcore.Int(300), "nodes": nodes(4)},
			simcore.Params{"node_count": simcore.Int(2)},
		},
	} {
		for _, resampling := range []simcore.Params{
			nil, {"resample": simcore.Text("weeks"), "shake": simcore.Float(600)}, {"part_from": simcore.Float(0.5)},
		} {
			load := simcore.Params{"load": simcore.Float(0.7)}
			arrivals := func(result simcore.Result) map[[2]float64]bool {
				set, rows := map[[2]float64]bool{}, result.Records["jobs"]
				for i, id := range studytest.Numbers(rows, "source_id") {
					set[[2]float64{id, studytest.Numbers(rows, "submit")[i]}] = true
				}
				return set
			}
			before, after := runNumber(t, 1, c.base, load, resampling), runNumber(t, 1, c.base, load, resampling, c.change)
			if resampling == nil {
				studytest.Expect(t, before, 1e-9, map[string]float64{"offered_load": 0.7})
			}
			moved, had := arrivals(after), arrivals(before)
			maps.DeleteFunc(moved, func(arrival [2]float64, _ bool) bool { return had[arrival] })
			if len(moved) > 0 {
				t.Errorf("%s, with %v: %d jobs arrive at other times", name, resampling, len(moved))
			}
			isWhole := after.Metrics["job_count"] == before.Metrics["job_count"]
			for _, checksum := range []string{"jobs_checksum", "arrivals_checksum"} {
				if (after.Metrics[checksum] == before.Metrics[checksum]) != isWhole {
					t.Errorf("%s, with %v: %s does not tell whether jobs were dropped", name, resampling, checksum)
				}
			}
		}
	}
}

func TestChecksumsTellJobsFromArrivals(t *testing.T) {
	log := simcore.Params{"trace": sixWeeks(t, "; MaxProcs: 16")}
	base := runNumber(t, 1, log).Metrics
	for want, change := range map[[2]bool]simcore.Params{
		{true, true}:   {"policy": simcore.Text("conservative"), "f_model": simcore.Float(3)},
		{true, false}:  {"shake": simcore.Float(90_000)},
		{false, false}: {"processors": simcore.Int(8)},
	} {
		got := runNumber(t, 1, log, change).Metrics
		if [2]bool{got["jobs_checksum"] == base["jobs_checksum"], got["arrivals_checksum"] == base["arrivals_checksum"]} != want {
			t.Errorf("with %v the sameness of jobs and arrivals is not %v", change, want)
		}
	}
}
