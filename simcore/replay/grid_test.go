package replay_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
	"github.com/gridsweep/gridsweep/simcore/replay"
)

// The figures are those of a plain loop that was written apart from this program.
func TestPreemptionOnKTHGivesTheKnownSums(t *testing.T) {
	trace, shared := studytest.Archive(t, "KTH-SP2-1996-2"), new(simcore.Shared)
	for _, known := range []struct {
		priority                    string
		restart, turnarounds, stops float64
	}{
		{"-submit", 0, 447_425_153, 6_041}, {"-remaining", 0, 296_096_389, 16_240},
		{"-remaining", 60, 297_986_512, 16_492}, {"-attained * processors", 60, 333_683_495, 23_589},
	} {
		m := replayed(t, shared, simcore.Params{
			"trace": trace, "policy": simcore.Text("preemptive"), "priority": simcore.Text(known.priority), "restart_cost": simcore.Float(known.restart),
		}).Metrics
		if sum := math.Round(m["mean_turnaround"] * m["job_count"]); sum != known.turnarounds || m["preemption_count"] != known.stops {
			t.Errorf("%+v: got %.0f s and %v stops", known, sum, m["preemption_count"])
		}
	}
}

// story lists a run's stints.
func story(result simcore.Result) string {
	rows := result.Records["stints"]
	var stints []string
	for i, job := range studytest.Numbers(rows, "job_id") {
		where := studytest.Texts(rows, "site")[i] + studytest.Texts(rows, "node_list")[i]
		stints = append(stints, fmt.Sprintf("%v %.0f-%.0f %s %s",
			job, studytest.Numbers(rows, "start")[i], studytest.Numbers(rows, "finish")[i], where, studytest.Texts(rows, "outcome")[i]))
	}
	return strings.Join(stints, "; ")
}

func TestJobsStopFailAndSplitOnNodes(t *testing.T) {
	number, text := simcore.Float, simcore.Text
	unannounced := tables(table{"start": 1000, "end": 5000, "nodes": []string{"c1"}, "announced": false})
	for name, c := range map[string]struct {
		policy  string
		rows    []string
		more    simcore.Params
		want    string
		metrics map[string]float64
	}{
		"nobody foresees an outage that is not announced": {
			"slurm", []string{"0,1800,3600,8,2"}, simcore.Params{"outages": unannounced},
			"1 0-1000 c[1-2] failed; 1 5000-6800 c[1-2] finished",
			map[string]float64{"mean_wait": 4000, "mean_turnaround": 6800, "lost_work": 1000.0 / 2800, "requeue_count": 1},
		},
		"a checkpoint saves work": {
			"easy", []string{"0,1800,3600,4,1"},
			simcore.Params{"outages": unannounced, "checkpoint_interval": number(600), "checkpoint_cost": number(50), "restart_cost": number(100)},
			"1 0-1000 c1 failed; 1 1000-2350 c2 finished",
			map[string]float64{"mean_wait": 0, "lost_work": 350.0 / 2350, "overhead": 200.0 / 2350},
		},
		"a partition's limit splits a job, whose parts queue anew": {
			"easy", []string{"0,250,300,8,2", "10,20,20,8,2"}, simcore.Params{"partitions": tables(table{"name": "cpu", "max_time": 100})},
			"1 0-100 c[1-2] capped; 2 100-120 c[1-2] finished; 1 120-220 c[1-2] capped; 1 220-270 c[1-2] finished",
			map[string]float64{"job_count": 2, "mean_wait": 55},
		},
		"so does an account's": {
			"slurm", []string{"0,100,100,1,1,0,,,a,x"}, simcore.Params{"limits": tables(table{"account": "x", "MaxWall": "1"})},
			"1 0-60 c1 capped; 1 60-100 c1 finished", map[string]float64{"dropped_count": 0},
		},
		"a job within its limit keeps its grace": {
			"slurm", []string{"0,110,100,1,1"},
			simcore.Params{"overrun": simcore.Text("allow"), "partitions": tables(table{"name": "cpu", "max_time": 100})},
			"1 0-110 c1 finished", nil,
		},
		"only the jobs that are in the way are stopped": {
			"preemptive", []string{"0,900,900,4,1,2,any", "0,999,999,4,1", "10,20,20,1,1,1,any"}, simcore.Params{"priority": text("-remaining")},
			"1 0-10 g1 stopped; 2 0-999 c1 finished; 3 10-30 g1 finished; 1 30-920 g1 finished", map[string]float64{"preemption_count": 1},
		},
		"equal shares keep to the partition": {
			"equipartition", []string{"0,100,100,4,1", "10,10,10,4,1,0,any"}, nil,
			"1 0-10 c[1-2] resized; 1 10-17 c[1-2] resized; 2 10-17 c2,g1 finished; 1 17-52 c[1-2] finished", map[string]float64{"resize_count": 2},
		},
		"conservative fills a hole that delays nobody": {
			"conservative", []string{"0,100,100,4,1", "1,50,50,8,2", "2,200,200,4,1", "3,90,90,4,1"}, nil,
			"1 0-100 c1 finished; 4 3-93 c2 finished; 2 100-150 c[1-2] finished; 3 150-350 c1 finished", map[string]float64{"late_count": 0},
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := studytest.Run(t, replay.Study{}, onSmallSite(t, c.policy, c.rows...), c.more)
			if got := story(result); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			studytest.Expect(t, result, 1e-12, c.metrics)
		})
	}
}

func TestEveryPolicyMeetsTheSameFailures(t *testing.T) {
	var counts []float64
	for _, name := range []string{"fcfs", "easy", "conservative", "preemptive", "equipartition"} {
		m := studytest.Run(t, replay.Study{}, simcore.Params{
			"jobs": simcore.Int(300), "policy": simcore.Text(name),
			"node_mtbf": simcore.Float(1e6), "repair_time": simcore.Float(3600), "checkpoint_interval": simcore.Float(1000),
		}).Metrics
		counts = append(counts, m["failure_count"])
		if m["requeue_count"] == 0 || m["lost_work"] == 0 {
			t.Errorf("under %s no job fails", name)
		}
	}
	if counts[0] < 10 || slices.Min(counts) != slices.Max(counts) {
		t.Errorf("the policies meet %v failures", counts)
	}
}

func TestSitesOfEveryKindShareTheJobs(t *testing.T) {
	result := studytest.Run(t, replay.Study{}, simcore.Params{
		"trace": sixWeeks(t, ""), "load": simcore.Float(0.5), "move_after": simcore.Float(3000), "f_model": simcore.Float(1),
		"sites": tables(
			table{"name": "a", "processors": 16, "speed": 2, "price": 3600, "load": 0.2},
			table{"name": "b", "count": 2, "processors": 4, "policy": "conservative"},
			table{"name": "c", "nodes": []table{{"name": "n", "count": 2, "cores": 4}}, "policy": "slurm", "load": 0.2},
		),
	})
	sites, m := result.Records["sites"], result.Metrics
	var jobs, waits, cost float64
	for i, count := range studytest.Numbers(sites, "job_count") {
		jobs += count
		waits += count * studytest.Numbers(sites, "mean_wait")[i]
		cost += studytest.Numbers(sites, "cost")[i]
	}
	studytest.Expect(t, result, 1e-9, map[string]float64{"job_count": jobs, "mean_wait": waits / 400, "mean_cost": cost / 400, "offered_load": 0.5})
	local := studytest.Numbers(sites, "local_job_count")
	if names := fmt.Sprint(studytest.Texts(sites, "site")); names != "[a b-1 b-2 c]" || local[0] == 0 || local[1] != 0 || local[3] == 0 {
		t.Errorf("the sites %s have %v local jobs", names, local)
	}
	if m["move_count"] == 0 {
		t.Error("no job moves")
	}
}

func TestABadGridIsRefusedByCause(t *testing.T) {
	one := tables(table{"name": "a", "processors": 4})
	for want, params := range map[string]simcore.Params{
		"sites: the list is empty":                       {"sites": simcore.Data([]table{})},
		"a: a site needs either processors or nodes":     {"sites": tables(table{"name": "a"})},
		"site1: speed must be from 0.001":                {"sites": tables(table{"processors": 1, "speed": 0})},
		"two sites are named a":                          {"sites": tables(table{"name": "a", "processors": 1}, table{"name": "a", "processors": 1})},
		`a: policy: there is no policy named "esy"; did`: {"sites": tables(table{"name": "a", "processors": 1, "policy": "esy"})},
		"a: nodes: n: a group needs cores":               {"sites": tables(table{"name": "a", "nodes": []table{{"name": "n"}}})},
		"nodes: it describes one machine":                {"sites": one, "nodes": nodes(2)},
		`did you mean "site_jobs"`:                       {"sites": one, "routing": simcore.Text("-site_job")},
		`speedup: column 1 of "wait": unknown name`:      {"policy": simcore.Text("equipartition"), "speedup": simcore.Text("wait")},
		"node_mtbf: 128 nodes would fail":                {"node_mtbf": simcore.Float(0.01)},
	} {
		_, err := studytest.Prepare(t, replay.Study{}, params)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
