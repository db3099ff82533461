// Package machinetest draws small machines and jobs for property tests, and checks schedules on them.
package machinetest

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
)

// Machine draws a frozen one with unequal nodes, overlapping partitions and maybe outages.
func Machine(rng *rand.Rand) *machine.Machine {
	return draw(rng, func(node, _, _ int) bool { return node == 0 || rng.IntN(3) > 0 })
}

// Divided is Machine with partitions that share no node.
func Divided(rng *rand.Rand) *machine.Machine {
	return draw(rng, func(node, partition, partitions int) bool { return node%partitions == partition })
}

func draw(rng *rand.Rand, isIn func(node, partition, partitions int) bool) *machine.Machine {
	m := &machine.Machine{}
	for p := range 1 + rng.IntN(3) {
		m.Partitions = append(m.Partitions, machine.Partition{
			Name: fmt.Sprint("p", p), Exclusive: rng.IntN(4) == 0, LeastLoaded: rng.IntN(5) == 0, Tier: rng.IntN(2),
		})
	}
	// Some have more nodes than one word of a set has bits.
	for i := range []int{3, 8, 8, 70}[rng.IntN(4)] {
		node := machine.Node{
			Name: fmt.Sprint("n", i), Weight: rng.IntN(2), Features: []string{"a", "b"}[:rng.IntN(3)],
			Has: machine.Amount{Cores: 4 << rng.IntN(2), GPUs: 2 * rng.Int32N(2), Memory: 1000 << rng.IntN(2)},
		}
		for p := range m.Partitions {
			if isIn(i, p, len(m.Partitions)) {
				node.Partitions = append(node.Partitions, p)
			}
		}
		m.Nodes = append(m.Nodes, node)
	}
	m.Freeze()
	outages := make([]machine.Outage, max(0, rng.IntN(7)-3))
	for i := range outages {
		start := float64(rng.IntN(4000))
		outages[i] = machine.Outage{
			Start: start, End: start + float64(1+rng.IntN(900)), Nodes: m.NewSet(), Announced: rng.IntN(2) == 0,
		}
		for node := range m.Nodes {
			if rng.IntN(3) > 0 {
				outages[i].Nodes.Add(node)
			}
		}
	}
	m.SetOutages(outages)
	return m
}

// A Job is one that fits its machine.
type Job struct {
	machine.Job
	Submit, Runtime float64
	ask             machine.Ask
}

// Jobs draws enough to keep the machine busy. Some outlive their limits.
func Jobs(rng *rand.Rand, m *machine.Machine, count int) (jobs []Job) {
	matcher, now := machine.NewMatcher(m), 0.0
	for len(jobs) < count {
		nodes := 1 + rng.Int32N(1+rng.Int32N(int32(len(m.Nodes))))
		ask := machine.Ask{
			Total: machine.Amount{
				Cores: nodes + rng.Int32N(5*nodes), GPUs: nodes * max(0, rng.Int32N(8)-5),
				Memory: rng.Int64N(1200 * int64(nodes)),
			},
			Nodes: nodes * min(1, rng.Int32N(4)), Partition: m.Partitions[rng.IntN(len(m.Partitions))].Name,
			Constraints: []string{"", "", "", "a", "b"}[rng.IntN(5)],
		}
		request, err := matcher.Match(ask)
		if err != nil {
			continue
		}
		now += float64(rng.IntN(80))
		runtime := float64(1 + rng.IntN(1+rng.IntN(900)))
		limit := max(1, runtime+float64(rng.IntN(600)-60))
		jobs = append(jobs, Job{machine.Job{Request: request, Limit: limit}, now, runtime, ask})
	}
	return jobs
}

// A Stint is a time for which one of the jobs held some shares.
type Stint struct {
	Job        int
	Start, End float64
	Shares     []machine.Share
}

// Check returns what is wrong with a schedule, if anything.
func Check(m *machine.Machine, jobs []Job, stints []Stint) error {
	for _, stint := range stints {
		if err := checkStint(m, jobs[stint.Job], stint); err != nil {
			return fmt.Errorf("%+v, for %+v: %w", stint, jobs[stint.Job].ask, err)
		}
		// Use rises only when a stint starts.
		used := make([]machine.Amount, len(m.Nodes))
		for _, other := range stints {
			if other.Start > stint.Start || other.End <= stint.Start {
				continue
			}
			for _, share := range other.Shares {
				used[share.Node] = used[share.Node].Plus(share.Amount)
			}
		}
		for n, node := range m.Nodes {
			if u := used[n]; u.Cores > node.Has.Cores || u.GPUs > node.Has.GPUs || u.Memory > node.Has.Memory {
				return fmt.Errorf("at %v the node %s has %+v in use, of %+v", stint.Start, node.Name, u, node.Has)
			}
		}
	}
	return nil
}

func checkStint(m *machine.Machine, job Job, stint Stint) error {
	start, shares := stint.Start, stint.Shares
	p := m.PartitionNamed(job.ask.Partition)
	var held machine.Amount
	for _, share := range shares {
		node := &m.Nodes[share.Node]
		held = held.Plus(share.Amount)
		if !slices.Contains(node.Partitions, p) || job.ask.Constraints != "" &&
			!slices.Contains(node.Features, job.ask.Constraints) {
			return fmt.Errorf("%s is outside its partition or constraints", node.Name)
		}
		if m.Partitions[p].Exclusive && share.Amount != node.Has {
			return fmt.Errorf("it does not hold all of %s", node.Name)
		}
		for _, outage := range m.Outages {
			if outage.Nodes.Has(int(share.Node)) && start < outage.End && outage.Start < stint.End {
				return fmt.Errorf("%s is out from %v to %v", node.Name, outage.Start, outage.End)
			}
		}
	}
	want := job.ask.Total
	isShort := held.Cores < want.Cores || held.GPUs < want.GPUs || held.Memory < want.Memory || len(shares) < int(job.Nodes)
	if isShort || held != want && !m.Partitions[p].Exclusive || start < job.Submit {
		return fmt.Errorf("it holds %+v, and was submitted at %v", held, job.Submit)
	}
	return nil
}
