package slurm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/simcore/internal/machine/machinetest"
)

// A stint is a time for which a job ran.
type stint struct {
	id         int
	start, end float64
	// mode is empty for one that the job finished in.
	mode machine.PreemptMode
}

// A driver runs jobs through a scheduler, and fails the test if a node is ever given more than it has.
type driver struct {
	t     *testing.T
	m     *machine.Machine
	state *machine.State
	jobs  []machinetest.Job
	now   float64
	// done is each job's work so far, and kept what it holds while suspended.
	done     []float64
	kept     map[int][]machine.Share
	running  map[int]*stint
	stints   []*stint
	finished int
}

func (d *driver) Start(id int) {
	if before := d.kept[id]; before != nil && !slices.Equal(before, d.state.Shares(id)) {
		d.t.Fatalf("job %d was suspended on %v and resumes on %v", id, before, d.state.Shares(id))
	}
	delete(d.kept, id)
	d.running[id] = &stint{id: id, start: d.now, end: d.now + d.jobs[id].Runtime - d.done[id]}
	d.stints = append(d.stints, d.running[id])
	used := make([]machine.Amount, len(d.m.Nodes))
	for other := range d.jobs {
		_, kept := split(d.kept[other])
		for _, share := range append(kept, d.state.Shares(other)...) {
			// An exclusive job holds all that it finds, whatever it needs.
			if d.m.Partitions[d.jobs[other].Partition].Exclusive {
				share.Memory, share.GPUs = 0, 0
			}
			used[share.Node] = used[share.Node].Plus(share.Amount)
		}
	}
	for i, u := range used {
		if has := d.m.Nodes[i].Has; u.Cores > has.Cores || u.GPUs > has.GPUs || u.Memory > has.Memory {
			d.t.Fatalf("node %d has %v and gives %v", i, has, u)
		}
	}
}

func (d *driver) Preempt(id int, mode machine.PreemptMode) float64 {
	s := d.running[id]
	s.end, s.mode = d.now, mode
	switch mode {
	case machine.PreemptSuspend:
		d.done[id] += s.end - s.start
		d.kept[id] = d.state.Shares(id)
	case machine.PreemptCancel:
		d.finished++
	}
	delete(d.running, id)
	d.state.Finish(id)
	return max(1, d.jobs[id].Limit-d.done[id])
}

// drive returns the stints, which are nil if the scheduler stalls, and the number of passes.
func drive(t *testing.T, config *Config, m *machine.Machine, jobs []machinetest.Job, submitted []Job, thorough bool) (_ []*stint, passes int) {
	t.Helper()
	d := &driver{
		t: t, m: m, state: machine.NewState(m), jobs: jobs,
		done: make([]float64, len(jobs)), kept: map[int][]machine.Share{}, running: map[int]*stint{},
	}
	s := NewScheduler(config, m, d.state, d)
	s.thorough = thorough
	for next, wake := 0, math.Inf(1); d.finished < len(jobs); passes++ {
		d.now = wake
		if next < len(jobs) {
			d.now = min(d.now, jobs[next].Submit)
		}
		for _, r := range d.running {
			d.now = min(d.now, r.end)
		}
		if d.now > 1e7 {
			return nil, passes
		}
		for id := range next {
			if r := d.running[id]; r != nil && r.end <= d.now {
				delete(d.running, id)
				d.finished++
				d.state.Finish(id)
				s.Finish(d.now, id)
			}
		}
		for ; next < len(jobs) && jobs[next].Submit <= d.now; next++ {
			s.Submit(d.now, next, submitted[next])
		}
		wake = s.Pass(d.now)
	}
	return d.stints, passes
}

func drawSettings(t *testing.T, rng *rand.Rand) Settings {
	t.Helper()
	const form = "PriorityWeightAge=%d PriorityWeightFairshare=%d PriorityWeightJobSize=%d PriorityMaxAge=20 PriorityCalcPeriod=2\n"
	lines := fmt.Sprintf(form, 100*rng.IntN(2), 100*rng.IntN(2), 100*rng.IntN(2))
	lines += fmt.Sprintf("SchedulerParameters=bf_window=%d,bf_resolution=%d", 5+rng.IntN(40), 1+rng.IntN(90))
	for _, item := range []string{
		"bf_max_job_test=6", "bf_max_job_user=2", "bf_max_job_part=4", "bf_max_job_start=1", "bf_job_part_count_reserve=1",
		"default_queue_depth=2", "partition_job_depth=2", "bf_min_age_reserve=200", "bf_min_prio_reserve=80", "assoc_limit_stop",
		"batch_sched_delay=0", "bf_interval=-1", "bf_max_job_array_resv=2",
	} {
		if rng.IntN(7) == 0 {
			lines += "," + item
		}
	}
	lines += []string{"", "", "\nPreemptType=preempt/partition_prio", "\nPreemptType=preempt/qos"}[rng.IntN(4)]
	lines += "\nPreemptMode=" + []string{"cancel", "requeue", "suspend"}[rng.IntN(3)]
	settings, err := mustParse(t, lines).Settings()
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

// drawSubmissions makes some of the jobs tasks of arrays, which are alike but for their runtimes.
func drawSubmissions(rng *rand.Rand, jobs []machinetest.Job) (submitted []Job, owners []*Owner) {
	for i := range jobs {
		owner := &Owner{User: fmt.Sprint(rng.IntN(5)), Account: fmt.Sprint(rng.IntN(2)), QOS: fmt.Sprint(rng.IntN(3))}
		owner.Partition = int(jobs[i].Partition)
		j := Job{Job: jobs[i].Job, Owner: owner, RequestedCPUs: jobs[i].Total.Cores, Submit: jobs[i].Submit, Array: int32(i * rng.IntN(2))}
		if i > 0 && submitted[i-1].Array > 0 && rng.IntN(3) > 0 {
			j = submitted[i-1]
			jobs[i].Job, jobs[i].Submit = j.Job, j.Submit
		}
		submitted, owners = append(submitted, j), append(owners, j.Owner)
	}
	return submitted, owners
}

func TestSkippingWorkChangesNoStint(t *testing.T) {
	var quickPasses, thoroughPasses int
	modes := map[machine.PreemptMode]int{}
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 0))
		m := machinetest.Machine(rng)
		if seed%3 == 0 {
			m = machinetest.Divided(rng)
		}
		jobs := machinetest.Jobs(rng, m, 50)
		submitted, owners := drawSubmissions(rng, jobs)
		config := &Config{Settings: drawSettings(t, rng), Accounts: &Accounts{}, Phases: DrawPhases(rng)}
		config.Accounts.Include(owners, m)
		most := 2 + rng.IntN(6)
		config.Accounts.LimitUsers(UserJobs, float64(most))
		mostNodes := slices.MaxFunc(jobs, func(a, b machinetest.Job) int { return int(a.Nodes - b.Nodes) }).Nodes
		for _, changes := range []map[string]string{
			{"qos": "0", "GrpTRES": []string{"cpu=-1", fmt.Sprint("node=", mostNodes)}[rng.IntN(2)]},
			{"qos": "1", "Priority": "1", "Preempt": "0", "PreemptMode": "suspend"}, {"qos": "2", "Preempt": "0,1"},
		} {
			if err := config.Accounts.Override("test", changes); err != nil {
				t.Fatal(err)
			}
		}

		got, quick := drive(t, config, m, jobs, submitted, false)
		want, thorough := drive(t, config, m, jobs, submitted, true)
		if got == nil || !slices.EqualFunc(got, want, func(a, b *stint) bool { return *a == *b }) {
			t.Fatalf("seed %d, %+v: the %d stints differ from the %d wanted", seed, config.Settings, len(got), len(want))
		}
		quickPasses, thoroughPasses = quickPasses+quick, thoroughPasses+thorough
		for _, s := range got {
			modes[s.mode]++
			running := 0
			for _, other := range got {
				if owners[other.id].User == owners[s.id].User && other.start <= s.start && s.start < other.end {
					running++
				}
			}
			if running > most {
				t.Fatalf("seed %d: a user runs %d jobs, past the limit of %d", seed, running, most)
			}
		}
	}
	if quickPasses >= thoroughPasses || len(modes) != 4 {
		t.Errorf("%d passes against %d, and the stints ended by %v", quickPasses, thoroughPasses, modes)
	}
}
