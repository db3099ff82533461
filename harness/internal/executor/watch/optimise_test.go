package watch

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/simcore/estimate"
)

// grid has four tasks of an hour at a, which is dear and has one core. b is cheap, and its two cores are busy for 90 minutes.
func grid(objective estimate.Objective) (*sweep.State, *Cluster) {
	state := &sweep.State{Header: sweep.Header{
		Settings: sweep.Settings{Workers: 1, TaskWorkers: 1, Objective: objective}, Informed: true, Payload: 600, Bandwidth: 10,
		Sites: []sweep.Site{{Name: "a", Price: 2}, {Name: "b", Price: 1}},
	}}
	for id := range 4 {
		state.Tasks = append(state.Tasks, sweep.Task{ID: id + 1, Runs: 10, Weight: 3600, Site: "a", Phase: sweep.Queued})
	}
	return state, &Cluster{
		Partitions: []slurm.Partition{{Name: "a", State: "up", Nodes: true, CPUs: 1, Idle: 1}, {Name: "b", State: "up", Nodes: true, CPUs: 2}},
		Jobs:       []slurm.Job{{State: "RUNNING", Partition: "b", CPUs: 2, Elapsed: 30 * time.Minute, Limit: 2 * time.Hour}},
	}
}

func TestTheOptimiserGoesByTimePriceQuotaAndTrouble(t *testing.T) {
	for name, c := range map[string]struct {
		objective estimate.Objective
		change    func(*sweep.State, *Cluster)
		want      string
	}{
		"no objective":        {"", func(*sweep.State, *Cluster) {}, "aaaa"},
		"fast":                {estimate.Fast, func(*sweep.State, *Cluster) {}, "aabb"},
		"cheap":               {estimate.Cheap, func(*sweep.State, *Cluster) {}, "bbbb"},
		"cheap within quota":  {estimate.Cheap, func(s *sweep.State, _ *Cluster) { s.Sites[1].Quota = 2.5 }, "bbaa"},
		"a user's move holds": {estimate.Cheap, func(s *sweep.State, _ *Cluster) { s.Tasks[0].Pinned = true }, "abbb"},
		"no way back":         {estimate.Cheap, func(s *sweep.State, _ *Cluster) { s.Tasks[3].Left = []string{"b"} }, "bbba"},
		"priority goes first": {estimate.Fast, func(s *sweep.State, _ *Cluster) { s.Tasks[3].Priority = 1 }, "abba"},
		"a partition is down": {"", func(_ *sweep.State, c *Cluster) { c.Partitions[0].State = "down" }, "bbbb"},
		"a quota is spent":    {"", func(s *sweep.State, _ *Cluster) { s.Sites[0].Quota, s.Sites[0].Spent = 1, 3600 }, "bbbb"},
		"transfer costs time": {estimate.Fast, func(s *sweep.State, _ *Cluster) {
			s.Sites[1].Name, s.Bandwidth = sweep.Local, 600.0/9000
		}, "locallocallocala"},
	} {
		state, cluster := grid(c.objective)
		c.change(state, cluster)
		trouble := map[string]string{}
		for i := range state.Sites {
			trouble[state.Sites[i].Name] = Trouble(state, cluster, &state.Sites[i])
		}
		NewForecast(state, Survey{Cluster: cluster}, time.Now()).Optimise(trouble)
		var got strings.Builder
		for _, task := range state.Tasks {
			got.WriteString(task.Site)
		}
		if got.String() != c.want {
			t.Errorf("%s: the tasks go to %s, want %s", name, &got, c.want)
		}
	}
}

func TestTimeLeftLearnsFromTheRunsThatHaveEnded(t *testing.T) {
	state, cluster := grid("")
	if _, all := NewForecast(state, Survey{Cluster: cluster}, time.Now()).Left(); all != 4*3600+60 {
		t.Errorf("by history, %v s are left", all)
	}
	// Half of the first task has taken what all of it was to.
	first := &state.Tasks[0]
	first.Agent, first.At, first.Try = "x_0", "a", sweep.Progress{Started: time.Now(), Ran: 5, Busy: 3600, Elapsed: 3600}
	cluster.Jobs = []slurm.Job{{State: "RUNNING", Partition: "a", CPUs: 1}}
	cluster.Partitions[0].Idle = 0
	survey := Survey{cluster, map[string]TryStatus{"x_0": {Job: &cluster.Jobs[0]}}}
	if tasks, all := NewForecast(state, survey, time.Now()).Left(); tasks[1] != 3600 || all != 3600+3*7200+60 {
		t.Errorf("at half the pace, %v s are left of the first and %v of all", tasks[1], all)
	}
	state.Informed, first.Try = false, sweep.Progress{}
	if _, all := NewForecast(state, Survey{Cluster: cluster}, time.Now()).Left(); !math.IsNaN(all) {
		t.Errorf("with nothing to go by, %v s are left", all)
	}
}
