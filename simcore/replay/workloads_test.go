package replay

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
	"github.com/gridsweep/gridsweep/workloads"
)

// replicated returns a metric of each of the first replications.
func replicated(t *testing.T, shared *simcore.Shared, count int, metric string, layers ...simcore.Params) (values []float64) {
	t.Helper()
	params := studytest.Params(Study{}, layers...)
	model, err := Study{}.Prepare(t.Context(), params, shared)
	if err != nil {
		t.Fatal(err)
	}
	if model.SteadyState || model.Deterministic {
		t.Errorf("%v must have replications, and no warm-up", params)
	}
	for number := 1; number <= count; number++ {
		result, err := model.Run(t.Context(), simcore.Replication{Seed: uint64(number), Number: number})
		if err != nil {
			t.Fatal(err)
		}
		values = append(values, result.Metrics[metric])
	}
	return values
}

// The first figure is RLScheduler's own. The others are from another implementation of our rules.
func TestRLSchedulersWindowsGiveTheKnownSlowdowns(t *testing.T) {
	windows := simcore.Params{
		"trace": studytest.Archive(t, "lublin_256"), "overrun": simcore.Text("allow"), "resample": simcore.Text("windows"),
		"window_jobs": simcore.Int(1024), "window_starts": simcore.Data([]int{1981, 2756, 4299, 8850, 3316, 2714, 5228, 7762, 4022, 7085}),
	}
	var shared simcore.Shared
	for priority, want := range map[string][2]float64{
		"arrival": {7273.77, 271.40}, "shortest": {47.16, 42.08}, "wfp": {118.74, 80.33},
		"-(log10(predicted) * processors + 870 * log10(log_submit))": {34.53, 35.26},
	} {
		for i, policy := range []string{"fcfs", "easy"} {
			rules := simcore.Params{"policy": simcore.Text(policy), "priority": simcore.Text(priority)}
			got := stat.Mean(replicated(t, &shared, 10, "mean_bounded_slowdown", windows, rules), nil)
			if math.Abs(got-want[i]) > 0.005 {
				t.Errorf("%s by %s gives %v, want %v", policy, priority, got, want[i])
			}
		}
	}
}

// The figures are from 250 other weeks, drawn by another program, so both sides have the same sampling error.
func TestLelongsPairsOnKTHAreWithinSamplingError(t *testing.T) {
	if testing.Short() {
		t.Skip("replays 6,000 weeks")
	}
	const weeks = 250
	kth := simcore.Params{"trace": studytest.Archive(t, "KTH-SP2-1996-2.1-cln"), "resample": simcore.Text("user-weeks")}
	pairs := [][2]string{{"fcfs", "spf"}, {"spf", "spf"}, {"exp", "exp"}, {"sqf", "sqf"}, {"lcfs", "lcfs"}, {"lqf", "lqf"}, {"lpf", "lpf"}}
	check := func(what string, values []float64, want float64) {
		mean, deviation := stat.MeanStdDev(values, nil)
		if math.Abs(mean-want) > 3*deviation*math.Sqrt(2.0/weeks) {
			t.Errorf("%s: got %.0f ± %.0f, want %v", what, mean, deviation/math.Sqrt(weeks), want)
		}
	}
	var shared simcore.Shared
	for name, c := range map[string]struct {
		params  simcore.Params
		plain   float64
		changes []float64
	}{
		"first half":  {simcore.Params{"part_to": simcore.Float(0.5)}, 6607, []float64{-382, -2153, -1574, -773, -794, 1232, 1313}},
		"second half": {simcore.Params{"part_from": simcore.Float(0.5)}, 3837, []float64{-367, -1447, -1009, -1117, -1052, 594, 729}},
		"threshold": {
			simcore.Params{"part_to": simcore.Float(0.5), "threshold": simcore.Float(72_000)},
			6607, []float64{-382, -1111, -994, -714, -631, 451, 657},
		},
	} {
		plain := replicated(t, &shared, weeks, "mean_wait", kth, c.params)
		check(name, plain, c.plain)
		for i, pair := range pairs {
			orders := simcore.Params{"order": simcore.Text(pair[0]), "backfill_priority": simcore.Text(pair[1])}
			changes := replicated(t, &shared, weeks, "mean_wait", kth, c.params, orders)
			for week := range changes {
				changes[week] -= plain[week]
			}
			check(name+", "+pair[0]+"-"+pair[1], changes, c.changes[i])
		}
	}
}

func TestShakenAndFModelledKTHGiveTheKnownFigures(t *testing.T) {
	if testing.Short() {
		t.Skip("replays KTH 25 times")
	}
	kth := simcore.Params{"trace": studytest.Archive(t, "KTH-SP2-1996-2")}
	var shared simcore.Shared
	shaken := replicated(t, &shared, 5, "mean_bounded_slowdown", kth, simcore.Params{"shake": simcore.Float(60)})
	if mean := stat.Mean(shaken, nil); mean < 91 || mean > 93.2 || shaken[0] == shaken[1] {
		t.Errorf("shaking gives slowdowns of %v", shaken)
	}
	for f, minutes := range map[float64]float64{1: 97, 3: 96, 10: 102, 100: 103} {
		waits := replicated(t, &shared, 5, "mean_wait", kth, simcore.Params{"f_model": simcore.Float(f), "overrun": simcore.Text("allow")})
		if got := stat.Mean(waits, nil) / 60; math.Abs(got-minutes) > 3 {
			t.Errorf("f = %v gives a mean wait of %.1f minutes, want about %v", f, got, minutes)
		}
	}
}

// fourJobs run one after another, and the third names the first as its preceding job.
const fourJobs = `; MaxProcs: 16
1   0 0   100 16 -1 -1 16   100 -1 1 1 -1 -1 -1 -1 -1 -1
2   0 0  5000  8 -1 -1  8  5000 -1 1 2 -1 -1 -1 -1 -1 -1
3  50 0     5  9 -1 -1  9     5 -1 1 1 -1 -1 -1 -1  1 20
4 105 0    20  8 -1 -1  8  9000 -1 1 -1 -1 -1 -1 -1 -1 -1
`

func TestMetricsByClassAndByUser(t *testing.T) {
	// The waits are 0, 100, 5050 and 5000 s, and the slowdowns 1, 1.02, 101.1 and 100.4.
	result := studytest.Run(t, Study{Metrics: ClassMetrics()}, simcore.Params{"trace": studytest.Log(t, fourJobs), "slowdown_bound": simcore.Float(50)})
	first := (1 + 101.1) / 2
	studytest.Expect(t, result, 1e-12, map[string]float64{
		"short_wide_count": 2, "short_wide_wait": 2525, "short_wide_slowdown": first,
		"long_narrow_wait": 100, "short_narrow_slowdown": 100.4, "long_wide_count": 0, "long_wide_wait": math.NaN(),
		"user_count": 2, "worst_user_wait": 2525, "worst_user_slowdown": first,
		"user_fairness": (first + 1.02) * (first + 1.02) / (2 * (first*first + 1.02*1.02)),
	})
}

func TestDependenciesAreHonouredOnlyOnRequest(t *testing.T) {
	for honoured, want := range map[bool][]float64{false: {0, 0, 50, 105}, true: {0, 0, 105, 120}} {
		jobs := studytest.Run(t, Study{}, simcore.Params{"trace": studytest.Log(t, fourJobs), "dependencies": simcore.Bool(honoured)}).Records["jobs"]
		if got := studytest.Numbers(jobs, "submit"); !slices.Equal(got, want) {
			t.Errorf("with dependencies = %v the jobs come at %v", honoured, got)
		}
	}
}

func TestAWorkloadThatCannotBeMadeIsRefused(t *testing.T) {
	windows := simcore.Text("windows")
	for want, params := range map[string]simcore.Params{
		"part_from (0.5) must be below":     {"part_from": simcore.Float(0.5), "part_to": simcore.Float(0.5)},
		"no job is submitted in that part":  {"part_from": simcore.Float(0.1), "part_to": simcore.Float(0.2)},
		"either window_jobs or window_days": {"resample": windows},
		"has only 4 jobs":                   {"resample": windows, "window_jobs": simcore.Int(5)},
		"days to take 1 from":               {"resample": windows, "window_days": simcore.Float(1)},
		"no whole window opens with job 3":  {"resample": windows, "window_jobs": simcore.Int(2), "window_starts": simcore.Data([]int{0, 3})},
		"needs at least 2 weeks":            {"resample": simcore.Text("user-weeks")},
	} {
		_, err := studytest.Prepare(t, Study{}, params, simcore.Params{"trace": studytest.Log(t, fourJobs)})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestGeneratingJobsStopsWhenCancelled(t *testing.T) {
	model, err := studytest.Prepare(t, Study{}, simcore.Params{"jobs": simcore.Int(1_000_000)})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, generated := joblog.Generate(ctx, workloads.Lublin{Processors: 128}, 100_000, simcore.Replication{}.Stream("any"))
	_, ran := model.Run(ctx, simcore.Replication{Seed: 1})
	if !errors.Is(generated, context.Canceled) || !errors.Is(ran, context.Canceled) {
		t.Errorf("got %v and %v", generated, ran)
	}
}
