package machine_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/simcore/internal/machine/machinetest"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/workloads"
)

// naiveEASY is EASY on nodes with no index, memo or running total: each question is answered by a walk over all jobs and nodes.
// It shares with the real one only the choice among nodes that suffice.
type naiveEASY struct {
	m      *machine.Machine
	jobs   []machinetest.Job
	now    float64
	starts []float64
	// shares is nil for a job that has not started.
	shares [][]machine.Share
}

func (e *naiveEASY) isRunning(id int) bool {
	return e.shares[id] != nil && e.starts[id]+e.jobs[id].Runtime > e.now
}

// state has the running jobs that are expected to end after a time.
func (e *naiveEASY) state(after float64) (*machine.State, []machine.Amount) {
	state, free := machine.NewState(e.m), make([]machine.Amount, len(e.m.Nodes))
	for node := range free {
		free[node] = e.m.Nodes[node].Has
	}
	for id, job := range e.jobs {
		if end := e.starts[id] + job.Limit; e.isRunning(id) && end > after {
			state.Start(id, e.shares[id], end)
			for _, share := range e.shares[id] {
				free[share.Node] = free[share.Node].Plus(machine.Amount{Cores: -share.Cores, GPUs: -share.GPUs, Memory: -share.Memory})
			}
		}
	}
	return state, free
}

// offers is what each node gives a job that starts at a time, once the jobs expected to end by freed have done so.
func (e *naiveEASY) offers(job machine.Job, start, freed float64) []int32 {
	_, free := e.state(freed)
	offers := make([]int32, len(free))
	for node := range offers {
		offers[node] = e.m.PlainUnits(job, node, free[node])
		for _, outage := range e.m.Outages {
			if outage.Nodes.Has(node) && outage.End > start && outage.Start < start+job.Limit {
				offers[node] = 0
			}
		}
	}
	return offers
}

func suffice(offers []int32, job machine.Job) bool {
	var units int32
	for _, offer := range offers {
		units += offer
	}
	return units >= job.UnitsNeeded()
}

// start starts a job if it fits now on the nodes that are not withheld.
func (e *naiveEASY) start(id int, withheld machine.NodeSet) bool {
	job := e.jobs[id].Job
	offers := e.offers(job, e.now, math.Inf(-1))
	for node := range withheld.All() {
		offers[node] = 0
	}
	if !suffice(offers, job) {
		return false
	}
	state, _ := e.state(math.Inf(-1))
	e.starts[id] = e.now
	e.shares[id] = slices.Clone(state.Choose(job, e.now, withheld))
	return true
}

// instants lists in order the times at which an outage begins or ends, and those that timeOf gives for the jobs.
func (e *naiveEASY) instants(timeOf func(id int) float64) (times []float64) {
	for id := range e.jobs {
		times = append(times, timeOf(id))
	}
	for _, outage := range e.m.Outages {
		times = append(times, outage.Start, outage.End)
	}
	slices.Sort(times)
	return slices.Compact(times)
}

func (e *naiveEASY) shadow(head machine.Job) float64 {
	for _, time := range e.instants(func(id int) float64 {
		if !e.isRunning(id) {
			return e.now
		}
		return max(e.now, e.starts[id]+e.jobs[id].Limit)
	}) {
		if time >= e.now && suffice(e.offers(head, time, time), head) {
			return time
		}
	}
	panic("the head never fits")
}

func (e *naiveEASY) pass() {
	var head *machine.Job
	var shadow float64
	for id, job := range e.jobs {
		if job.Submit > e.now || e.shares[id] != nil {
			continue
		}
		hasStarted := e.start(id, e.m.NewSet())
		switch {
		case head == nil && !hasStarted:
			head = &job.Job
			shadow = e.shadow(job.Job)
		case head != nil && hasStarted && !suffice(e.offers(*head, shadow, shadow), *head):
			// Its best nodes delay the head, so it may have only those that are of no use to the head.
			e.shares[id] = nil
			useful := e.m.NewSet()
			for node, offer := range e.offers(*head, shadow, shadow) {
				if offer > 0 {
					useful.Add(node)
				}
			}
			e.start(id, useful)
		}
	}
}

func (e *naiveEASY) run() {
	for slices.ContainsFunc(e.shares, func(shares []machine.Share) bool { return shares == nil }) {
		times := e.instants(func(id int) float64 {
			if e.shares[id] == nil {
				return e.jobs[id].Submit
			}
			return e.starts[id] + e.jobs[id].Runtime
		})
		e.now = times[slices.IndexFunc(times, func(time float64) bool { return time > e.now })]
		e.pass()
	}
}

func TestEASYOnNodesEqualsItsNaiveTwin(t *testing.T) {
	backfilled := 0
	for seed := range uint64(150) {
		rng := rand.New(rand.NewPCG(seed, 2))
		m := machinetest.Machine(rng)
		jobs := machinetest.Jobs(rng, m, 30)
		// The twin knows no failures, so its outages are announced and no job overruns into one.
		for i := range m.Outages {
			m.Outages[i].Announced = true
		}
		for i := 0; i < len(jobs) && len(m.Outages) > 0; i++ {
			jobs[i].Runtime = min(jobs[i].Runtime, jobs[i].Limit)
		}
		naive := naiveEASY{m: m, jobs: jobs, now: -1, starts: make([]float64, len(jobs)), shares: make([][]machine.Share, len(jobs))}
		naive.run()

		setup := sched.Plain(nil, int(m.Has.Cores))
		setup.Machine = m
		for i, job := range jobs {
			size := int(job.Total.Cores)
			setup.Jobs = append(setup.Jobs, workloads.Job{Submit: job.Submit, Runtime: job.Runtime, Estimate: job.Limit, Size: size, Record: i})
			setup.Records = append(setup.Records, workloads.Record{RequestedTime: job.Limit})
			setup.NodeNeeds = append(setup.NodeNeeds, sched.NodeNeed{Request: job.Request})
		}
		var placed [][]machine.Share
		setup.Placed = func(_ *machine.Request, held []machine.Share) { placed = append(placed, slices.Clone(held)) }
		var simulation sched.Simulation
		schedule, err := simulation.Run(t.Context(), setup)
		if err != nil {
			t.Fatal(err)
		}
		shares := make([][]machine.Share, len(jobs))
		for i, stint := range simulation.Stints() {
			shares[stint.Job] = placed[i]
		}
		for i, start := range schedule.Start {
			if start != naive.starts[i] || !slices.Equal(shares[i], naive.shares[i]) {
				t.Fatalf("seed %d: job %d starts at %v on %v, want %v on %v", seed, i, start, shares[i], naive.starts[i], naive.shares[i])
			}
			if schedule.Backfilled[i] {
				backfilled++
			}
		}
	}
	if backfilled < 500 {
		t.Errorf("only %d jobs were backfilled, which tests little", backfilled)
	}
}
