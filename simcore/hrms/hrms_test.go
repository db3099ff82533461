package hrms

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/canceltest"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
)

type settings = simcore.Params

// shared spares the tests from building the same mesh and workload again.
var shared simcore.Shared

// small is an application that takes a millisecond, on an idle grid.
var small = settings{
	"trace":           simcore.Text("synthetic"),
	"synthetic_width": simcore.Int(8), "synthetic_levels": simcore.Int(3), "synthetic_regrids": simcore.Int(20),
	"local_load": simcore.Float(0), "lead_time": simcore.Float(day), "horizon": simcore.Float(5 * day),
}

func paramsWith(layers ...settings) simcore.Params { return studytest.Params(Study{}, layers...) }

func measure(tb testing.TB, layers ...settings) map[string]float64 {
	tb.Helper()
	model, err := Study{}.Prepare(tb.Context(), paramsWith(layers...), &shared)
	if err != nil {
		tb.Fatal(err)
	}
	result, err := model.Run(tb.Context(), simcore.Replication{Seed: 1})
	if err != nil {
		tb.Fatal(err)
	}
	return result.Metrics
}

func schemeNamed(name string) settings { return settings{"scheme": simcore.Text(name)} }

// swf writes jobs given as submit time, runtime and size.
func swf(tb testing.TB, jobs ...[3]int) simcore.Value {
	tb.Helper()
	var log strings.Builder
	for i, job := range jobs {
		fmt.Fprintf(&log, "%d %d -1 %d %d -1 -1 -1 -1 -1 1 -1 -1 -1 -1 -1 -1 -1\n", i+1, job[0], job[1], job[2])
	}
	return studytest.Log(tb, log.String())
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-6*max(math.Abs(a), math.Abs(b)) }

// If this fails, results have changed: raise Description.Version, and then pin the new ones.
func TestResultsArePinned(t *testing.T) {
	var got strings.Builder
	fmt.Fprintln(&got, Study{}.Describe().Version)
	for _, layers := range [][]settings{
		{}, {small, schemeNamed("baseline")}, {small, schemeNamed("static")}, {small, {"cliques": simcore.Text("segmentation")}},
	} {
		m := measure(t, append(layers, settings{"local_load": simcore.Float(0.7)})...)
		fmt.Fprintf(&got, "%.6g %.6g %.6g %.6g %.6g\n", m["wait"], m["execution"], m["processor_time"], m["local_delay"], m["utilization"])
	}
	const want = `1.1.1
0 31689 6.63866e+06 302.262 0.668578
144512 37372.1 9.56726e+06 16770.3 0.682923
144512 142568 3.64974e+07 8068.87 0.682923
0 38415.5 5.65693e+06 511.561 0.682923
`
	if got.String() != want {
		t.Errorf("got\n%swant\n%s", &got, want)
	}
}

func TestAnEvenLoadWithFreeCommunicationTakesTheIdealTime(t *testing.T) {
	even := settings{"trace": studytest.Log(t, "load\n1\n3\n"), "ideal_time": simcore.Float(1000), "data_size": simcore.Float(0.001)}
	even["sites"] = simcore.Data(grid{{256, 0.5, 1e12, 1e12, 1}, {256, 1.5, 1e12, 1e12, 1}})
	for scheme, want := range map[string][3]float64{
		"baseline": {1000, 256_000, 256},
		"static":   {2000, 512_000, 256}, // the slow site sets the pace
		"hrms":     {500, 256_000, 512},
	} {
		m := measure(t, small, even, schemeNamed(scheme))
		if m["wait"] != 0 || !near(m["execution"], want[0]) || !near(m["processor_time"], want[1]) || !near(m["mean_processors"], want[2]) {
			t.Errorf("%s: %v, want execution, processor time and mean processors of %v", scheme, m, want)
		}
	}
}

func TestEquation5(t *testing.T) {
	if deltaR(75, 100) != 0.25 || deltaR(150, 100) != 0.5 || deltaR(0, 0) != 0 || !math.IsInf(deltaR(1, 0), 1) {
		t.Error(deltaR(75, 100), deltaR(150, 100), deltaR(0, 0), deltaR(1, 0))
	}
}

func TestLocalLoadSetsUtilisationAlikeForAllSchemes(t *testing.T) {
	log := swf(t, [3]int{0, 500, 64}, [3]int{700, 900, 16}, [3]int{5000, 100, 100})
	for _, jobs := range []simcore.Value{simcore.Text("lublin"), log} {
		local := settings{"local_jobs": jobs, "local_load": simcore.Float(0.4), "horizon": simcore.Float(200 * day)}
		got := measure(t, small, local)["utilization"]
		if baseline := measure(t, small, local, schemeNamed("baseline"))["utilization"]; math.Abs(got-0.4) > 0.02 || baseline != got {
			t.Errorf("%s: utilisation is %v and %v, want 0.4", jobs, got, baseline)
		}
	}
}

func TestAFullSiteStopsTheBaselineButNotHRMS(t *testing.T) {
	full := swf(t, [3]int{0, 100 * day, 128}, [3]int{3600, 100 * day, 128})
	idle := swf(t, [3]int{0, 1, 1}, [3]int{100 * day, 1, 1})
	one := settings{"local_load": {}, "local_jobs": idle, "local_jobs_2": full}
	m := measure(t, small, one, schemeNamed("baseline"))
	if m["stopped"] != 1 || m["wait"] != 5*day || m["work"] != 0 || m["held_while_waiting"] != 192*5*day {
		t.Errorf("baseline: %v", m)
	}
	if m := measure(t, small, one); m["stopped"] != 0 || m["wait"] != 0 {
		t.Errorf("hrms: %v", m)
	}
	m = measure(t, small, one, settings{"local_jobs": full})
	if m["stopped"] != 1 || m["response"] != 5*day || !math.IsNaN(m["mean_processors"]) {
		t.Errorf("hrms on a full grid: %v", m)
	}
}

func TestTheHorizonCutsARunningApplication(t *testing.T) {
	for _, scheme := range []string{"baseline", "static", "hrms"} {
		whole, cut := measure(t, small, schemeNamed(scheme)), measure(t, small, schemeNamed(scheme), settings{"horizon": simcore.Float(5000)})
		didPart := cut["work"] > 0 && cut["work"] < whole["work"]
		if cut["stopped"] != 1 || cut["response"] != 5000 || !didPart || cut["mean_processors"] > 512.001 {
			t.Errorf("%s: %v", scheme, cut)
		}
	}
}

func TestABadScenarioBlamesItsParameter(t *testing.T) {
	for blamed, bad := range map[string]settings{
		"sites":               {"sites": simcore.Data([]map[string]int{{"processors": 8}})},
		"baseline_processors": {"scheme": simcore.Text("static"), "baseline_processors": simcore.Int(513)},
		"min_processors":      {"min_processors": simcore.Int(513)},
		"blocks":              {"synthetic_regrids": simcore.Int(600), "blocks": simcore.Int(65536)},
		"horizon":             {"horizon": simcore.Float(1e9), "local_load": simcore.Float(2)},
		"local_load":          {"local_load": simcore.Float(1e-9)},
		"local_jobs":          {"local_jobs": swf(t, [3]int{0, 1, 1}), "local_load": simcore.Float(0.5)},
		"local_jobs_2":        {"local_jobs_2": simcore.Text("lublin"), "sites": simcore.Data(defaultGrid[:1])},
	} {
		_, err := Study{}.Prepare(t.Context(), paramsWith(small, bad), &shared)
		if fault, ok := errors.AsType[*simcore.ParamError](err); !ok || fault.Param != blamed {
			t.Errorf("got %v, want %s blamed", err, blamed)
		}
	}
}

func TestACancelledScenarioStopsWhereverItIs(t *testing.T) {
	for _, scheme := range []string{"baseline", "hrms"} {
		set := paramsWith(small, schemeNamed(scheme), settings{"synthetic_width": simcore.Int(4), "synthetic_regrids": simcore.Int(5)})
		canceltest.StopsAnywhere(t, Study{}, set, 5*16) // A level has a box in each of 16 columns.
	}
	largest := settings{
		"trace": simcore.Text("synthetic"), "synthetic_width": simcore.Int(4096), "synthetic_levels": simcore.Int(10),
		"synthetic_regrids": simcore.Int(500), "blocks": simcore.Int(65536), "local_load": simcore.Float(0),
	}
	canceltest.Stops(t, Study{}, largest, 100)
}

func BenchmarkRM3D(b *testing.B) {
	for _, scheme := range []string{"baseline", "hrms"} {
		b.Run(scheme, func(b *testing.B) {
			measure(b, schemeNamed(scheme))
			for b.Loop() {
				measure(b, schemeNamed(scheme))
			}
		})
	}
}
