package workloads

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gridsweep/gridsweep/workloads/datatest"
)

// lublinTolerance is the standard deviation of each statistic between runs of 10,000 jobs.
var lublinTolerance = map[string]float64{
	"serial": 0.005, "power of two": 0.005, "mean log2 size": 0.021, "mean ln runtime": 0.03, "sd ln runtime": 0.014,
	"mean runtime": 85, "median runtime": 7, "median gap": 4.3, "by day": 0.021,
}

func lublinStatistics(records []Record) map[string]float64 {
	n, s := float64(len(records)), map[string]float64{}
	var runtimes, logs, gaps []float64
	share := func(name string, counts bool) {
		if counts {
			s[name] += 1 / n
		}
	}
	for i, r := range records {
		share("serial", r.Processors == 1)
		share("power of two", r.Processors > 1 && r.Processors&(r.Processors-1) == 0)
		hour := math.Mod(r.Submit, 86400) / 3600
		share("by day", hour >= 8 && hour < 18)
		s["mean log2 size"] += math.Log2(float64(r.Processors)) / n
		runtimes, logs = append(runtimes, r.Runtime), append(logs, math.Log(r.Runtime))
		gaps = append(gaps, r.Submit-records[max(0, i-1)].Submit)
	}
	slices.Sort(runtimes)
	slices.Sort(gaps)
	s["mean ln runtime"], s["sd ln runtime"] = stat.MeanStdDev(logs, nil)
	s["mean runtime"], s["median runtime"], s["median gap"] = stat.Mean(runtimes, nil), runtimes[len(runtimes)/2], gaps[len(gaps)/2]
	return s
}

func checkLublin(t *testing.T, processors int, want map[string]float64, deviations float64) {
	t.Helper()
	const runs = 10
	got := map[string]float64{}
	for seed := range uint64(runs) {
		for name, value := range lublinStatistics(Lublin{Processors: processors}.Generate(10_000, rand.New(rand.NewPCG(seed, 1))).Records) {
			got[name] += value / runs
		}
	}
	for name, deviation := range lublinTolerance {
		if math.Abs(got[name]-want[name]) > deviations*deviation {
			t.Errorf("%s is %.4f, want %.4f ± %.4f", name, got[name], want[name], deviations*deviation)
		}
	}
}

func TestLublinMatchesAnIndependentImplementation(t *testing.T) {
	checkLublin(t, 128, map[string]float64{
		"serial": 0.245, "power of two": 0.624, "mean log2 size": 2.319, "mean ln runtime": 5.453, "sd ln runtime": 2.965,
		"mean runtime": 4341, "median runtime": 107, "median gap": 115.8, "by day": 0.659,
	}, 1.2)
}

func TestLublinMatchesTheAuthorsOwnOutput(t *testing.T) {
	file, err := os.Open(datatest.Path(t, "swf/lublin_256.swf.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	trace, err := Read("lublin_256", file, ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	checkLublin(t, 256, lublinStatistics(trace.Records), 3)
}

func TestTheDailyCycleHasThePublishedShape(t *testing.T) {
	weights := newArrivals(&typeless).weights
	for bucket, want := range map[int]float64{0: 0.5078, 9: 0.1758, 10: 0.1649, 27: 1.8331, 47: 0.5637} {
		if math.Abs(weights[bucket]-want) > 1e-4 {
			t.Errorf("half hour %d weighs %v, want %v", bucket, weights[bucket], want)
		}
	}
}

func TestGeneratedJobsFitAnyMachine(t *testing.T) {
	for _, processors := range []int{1, 3, 100, 90_000} {
		w, err := Lublin{Processors: processors, Typed: true}.Generate(2000, rand.New(rand.NewPCG(1, 1))).Clean(CleanOptions{})
		if err != nil || w.Dropped.Total() > 0 {
			t.Errorf("on %d processors: %v, %+v", processors, err, w.Dropped)
		}
	}
}
