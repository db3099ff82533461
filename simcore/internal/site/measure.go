package site

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/internal/sorting"
)

// Metrics declares those that only a machine of nodes has.
func Metrics() []simcore.Metric {
	return []simcore.Metric{
		{
			Name: "gpu_utilization", Better: simcore.Higher, Label: "GPU utilization", Unit: "fraction",
			Doc: "GPUs held, between the first and last arrival.",
		},
		{
			Name: "mean_wait_gpu", Better: simcore.Lower, Label: "mean wait of GPU jobs", Unit: "s",
			Doc: "On a machine with GPUs: over the jobs that ask for any.",
		},
		{
			Name: "mean_wait_cpu", Better: simcore.Lower, Label: "mean wait of CPU jobs", Unit: "s",
			Doc: "On a machine with GPUs: over the jobs that ask for none.",
		},
		{
			Name: "energy", Better: simcore.Lower, Unit: "kWh",
			Doc: "Drawn from the first arrival to the last finish, where nodes have watts.",
		},
	}
}

// PartitionRecord declares the rows that Placements.Measure returns.
func PartitionRecord() simcore.Record {
	return simcore.Record{
		Name: "partitions",
		Doc:  "One row for each partition of a machine of nodes.",
		Columns: []simcore.Column{
			{Name: "partition", Kind: simcore.KindText},
			{Name: "node_count", Kind: simcore.KindInt},
			{Name: "job_count", Kind: simcore.KindInt},
			{Name: "mean_wait", Kind: simcore.KindFloat, Unit: "s"},
			{Name: "p95_wait", Kind: simcore.KindFloat, Unit: "s"},
			{Name: "logged_mean_wait", Kind: simcore.KindFloat, Unit: "s", Doc: "What the same jobs waited in the log."},
			{Name: "utilization", Kind: simcore.KindFloat, Unit: "fraction", Doc: "Of its cores, by its own jobs."},
			{Name: "memory_utilization", Kind: simcore.KindFloat, Unit: "fraction"},
			{Name: "gpu_utilization", Kind: simcore.KindFloat, Unit: "fraction"},
		},
	}
}

// Placements are what each job of a run was given, in the order of arrival.
type Placements struct {
	m    *machine.Machine
	held []machine.Amount
	// watts is what a job adds to its nodes' idle draw.
	watts []float64
	// nodeLists is nil unless jobs are recorded.
	nodeLists []string
	scratch   []int32
}

// NewPlacements has room for that many jobs. It keeps the names of their nodes only if listsNodes.
func NewPlacements(m *machine.Machine, jobs int, listsNodes bool) *Placements {
	p := &Placements{m: m, held: make([]machine.Amount, jobs), watts: make([]float64, jobs)}
	if listsNodes {
		p.nodeLists = make([]string, jobs)
	}
	return p
}

// Add records where a job has started.
func (p *Placements) Add(job int, shares []machine.Share) {
	p.scratch = p.scratch[:0]
	for _, share := range shares {
		node := &p.m.Nodes[share.Node]
		p.held[job] = p.held[job].Plus(share.Amount)
		p.watts[job] += (node.BusyWatts - node.IdleWatts) * float64(share.Cores) / float64(node.Has.Cores)
		p.scratch = append(p.scratch, share.Node)
	}
	if p.nodeLists != nil {
		p.nodeLists[job] = p.m.HostList(p.scratch)
	}
}

// A use adds up some jobs. Resources are multiplied by the seconds for which they were held before the last arrival.
type use struct {
	cores, memory, gpus float64
	waits               []float64
	wait, logged        mean
}

type mean struct{ sum, count float64 }

func (m *mean) add(x float64) {
	m.sum += x
	m.count++
}

// value is NaN for no numbers.
func (m mean) value() float64 { return m.sum / m.count }

func (u *use) hold(held machine.Amount, seconds float64) {
	u.cores += float64(held.Cores) * seconds
	u.memory += float64(held.Memory) * seconds
	u.gpus += float64(held.GPUs) * seconds
}

// shareOf is NaN where there is nothing to use.
func shareOf[T int32 | int64](used float64, has T, seconds float64) float64 {
	return min(1, used/(float64(has)*seconds))
}

const joulesPerKWh = 3.6e6

// Measure adds the metrics of a machine of nodes to those of a run, and returns the rows of its partitions.
func (p *Placements) Measure(metrics map[string]float64, setup sched.Setup, schedule sched.Schedule) *simcore.Rows {
	m, jobs, starts := p.m, schedule.Jobs, schedule.Start
	first, last := jobs[0].Submit, jobs[len(jobs)-1].Submit
	var whole use
	partitions := make([]use, len(m.Partitions))
	var gpuWait, cpuWait mean
	var joules float64
	for i, job := range jobs {
		request := setup.NodeNeeds[job.Record].Request
		wait := starts[i] - job.Submit
		seconds := max(0, min(job.Runtime, last-starts[i]))
		own := &partitions[request.Partition]
		whole.hold(p.held[i], seconds)
		own.hold(p.held[i], seconds)
		own.wait.add(wait)
		own.waits = append(own.waits, wait)
		if logged := setup.Records[job.Record].Wait; logged >= 0 {
			own.logged.add(logged)
		}
		if request.Total.GPUs > 0 {
			gpuWait.add(wait)
		} else {
			cpuWait.add(wait)
		}
		joules += p.watts[i] * job.Runtime
	}
	metrics["memory_utilization"] = shareOf(whole.memory, m.Has.Memory, last-first)
	if m.Has.GPUs > 0 {
		metrics["gpu_utilization"] = shareOf(whole.gpus, m.Has.GPUs, last-first)
		metrics["mean_wait_gpu"] = gpuWait.value()
		metrics["mean_wait_cpu"] = cpuWait.value()
	}
	if slices.ContainsFunc(m.Nodes, func(n machine.Node) bool { return n.BusyWatts > 0 }) {
		for i := range m.Nodes {
			joules += m.Nodes[i].IdleWatts * metrics["makespan"]
		}
		metrics["energy"] = joules / joulesPerKWh
	}
	return partitionRows(m, partitions, last-first)
}

func number(x float64) simcore.Value { return joblog.Known(!math.IsNaN(x), simcore.Float(x)) }

func partitionRows(m *machine.Machine, uses []use, seconds float64) *simcore.Rows {
	rows := simcore.NewRows(PartitionRecord(), len(uses))
	for i, u := range uses {
		partition := &m.Partitions[i]
		p95 := sorting.Quantiles(u.waits, len(u.waits), 0, 0.95)[0]
		rows.Append(
			simcore.Text(partition.Name), simcore.Int(partition.Nodes.Len()), simcore.Int(len(u.waits)),
			number(u.wait.value()), number(p95), number(u.logged.value()),
			number(shareOf(u.cores, partition.Has.Cores, seconds)), number(shareOf(u.memory, partition.Has.Memory, seconds)),
			number(shareOf(u.gpus, partition.Has.GPUs, seconds)),
		)
	}
	return rows
}

// Cells are a job's memory, partition, GPUs and nodes in the record jobs.
func (p *Placements) Cells(job int, need sched.NodeNeed) (memory, partition, gpus, nodeList simcore.Value) {
	held := p.held[job]
	return joblog.Known(p.m.CountsMemory, simcore.Float(float64(held.Memory)/sched.KBPerMB)),
		simcore.Text(p.m.Partitions[need.Request.Partition].Name), simcore.Int(int(held.GPUs)), simcore.Text(p.nodeLists[job])
}
