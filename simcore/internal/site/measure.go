package site

import (
	"iter"
	"math"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/clock"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/internal/sorting"
	"github.com/gridsweep/gridsweep/workloads"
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
			Doc: "Energy drawn from the first arrival to the last finish.",
		},
		{Name: "peak_power", Better: simcore.Lower, Unit: "W", Doc: "The highest draw."},
		{Name: "carbon", Better: simcore.Lower, Unit: "kg", Doc: "Emissions, by carbon_trace."},
		{Name: "energy_cost", Better: simcore.Lower, Doc: "The energy's price, by price_trace."},
	}
}

// PartitionRecord declares the rows of a Usage.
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
			{Name: "site", Kind: simcore.KindText, Doc: "In a grid."},
		},
	}
}

// Placements are what each stint of a run was given, in the order in which they started.
type Placements struct {
	m      *machine.Machine
	placed []placement
	// nodeLists is nil unless the names of the nodes are kept.
	nodeLists []string
	scratch   []int32
}

type placement struct {
	request *machine.Request
	held    machine.Amount
	// watts is what it adds to its nodes' idle draw.
	watts float64
}

// NewPlacements keeps the names of the nodes only if listsNodes.
func NewPlacements(m *machine.Machine, listsNodes bool) *Placements {
	p := &Placements{m: m}
	if listsNodes {
		p.nodeLists = []string{}
	}
	return p
}

// Add records where a stint has started.
func (p *Placements) Add(request *machine.Request, shares []machine.Share) {
	added := placement{request: request}
	p.scratch = p.scratch[:0]
	for _, share := range shares {
		node := &p.m.Nodes[share.Node]
		added.held = added.held.Plus(share.Amount)
		added.watts += node.Watts(share.Amount)
		p.scratch = append(p.scratch, share.Node)
	}
	p.placed = append(p.placed, added)
	if p.nodeLists != nil {
		p.nodeLists = append(p.nodeLists, p.m.HostList(p.scratch))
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

// A Usage adds up the resources other than processors over the machines of a run.
type Usage struct {
	schedule *sched.Schedule
	records  []workloads.Record
	// first and last are the arrivals, and end is the last finish.
	first, last, end float64

	held             use
	memory           int64
	gpus             int32
	gpuWait, cpuWait mean
	// power has the changes in the draw of all machines, in no order. It is empty if none has watts.
	power []machine.PowerChange
	// Partitions has the rows of the machines so far.
	Partitions *simcore.Rows
}

// NewUsage takes the schedule of the jobs that are measured, and their makespan.
func NewUsage(schedule *sched.Schedule, records []workloads.Record, makespan float64) *Usage {
	first, last := schedule.Jobs[0].Submit, schedule.Jobs[len(schedule.Jobs)-1].Submit
	return &Usage{
		schedule: schedule, records: records, first: first, last: last, end: first + makespan,
		Partitions: simcore.NewRows(PartitionRecord(), 0),
	}
}

// seconds is the length of a stint between the first and the last arrival.
func (u *Usage) seconds(stint *sched.Stint) float64 {
	return max(0, min(stint.End, u.last)-max(stint.Start, u.first))
}

// AddPool adds a machine with one pool of memory, of which each stint holds what memoryOf says.
func (u *Usage) AddPool(pool int64, stints iter.Seq2[int, *sched.Stint], memoryOf func(*sched.Stint) int64) {
	u.memory += pool
	for _, stint := range stints {
		u.held.memory += float64(memoryOf(stint)) * u.seconds(stint)
	}
}

// AddNodes adds a machine of nodes. It has a name if it is a site of a grid, and then only its guests' waits count.
func (u *Usage) AddNodes(p *Placements, name string, simulation *sched.Simulation) {
	m := p.m
	u.memory += m.Has.Memory
	u.gpus += m.Has.GPUs
	if hasWatts(m) {
		u.AddPower(m.IdleWatts(), simulation.Stints(), func(i int, _ *sched.Stint) float64 { return p.placed[i].watts })
		u.power = append(u.power, simulation.Shutdowns(u.end)...)
	}
	partitions := make([]use, len(m.Partitions))
	for i, stint := range simulation.Stints() {
		placed := &p.placed[i]
		own := &partitions[placed.request.Partition]
		seconds := u.seconds(stint)
		u.held.hold(placed.held, seconds)
		own.hold(placed.held, seconds)
		if stint.Outcome.EndsJob() && stint.IsGuest == (name != "") {
			u.addWait(int(stint.Job), own, placed.request.Total.GPUs > 0)
		}
	}
	for i := range partitions {
		u.addRow(&m.Partitions[i], &partitions[i], name)
	}
}

func (u *Usage) addWait(job int, partition *use, hasGPUs bool) {
	wait := u.schedule.Wait(job)
	partition.wait.add(wait)
	partition.waits = append(partition.waits, wait)
	if logged := u.records[u.schedule.Jobs[job].Record].Wait; logged >= 0 {
		partition.logged.add(logged)
	}
	if hasGPUs {
		u.gpuWait.add(wait)
	} else {
		u.cpuWait.add(wait)
	}
}

// Report adds to a run's metrics those of the resources that its machines have.
func (u *Usage) Report(metrics map[string]float64, c *clock.Clock) {
	if u.memory > 0 {
		metrics["memory_utilization"] = shareOf(u.held.memory, u.memory, u.last-u.first)
	}
	if u.gpus > 0 {
		metrics["gpu_utilization"] = shareOf(u.held.gpus, u.gpus, u.last-u.first)
		metrics["mean_wait_gpu"] = u.gpuWait.value()
		metrics["mean_wait_cpu"] = u.cpuWait.value()
	}
	if len(u.power) > 0 {
		u.reportPower(metrics, c)
	}
}

func number(x float64) simcore.Value { return joblog.Known(!math.IsNaN(x), simcore.Float(x)) }

func (u *Usage) addRow(partition *machine.Partition, own *use, site string) {
	seconds := u.last - u.first
	p95 := sorting.Quantiles(own.waits, len(own.waits), 0, 0.95)[0]
	u.Partitions.Append(
		simcore.Text(partition.Name), simcore.Int(partition.Nodes.Len()), simcore.Int(len(own.waits)),
		number(own.wait.value()), number(p95), number(own.logged.value()),
		number(shareOf(own.cores, partition.Has.Cores, seconds)), number(shareOf(own.memory, partition.Has.Memory, seconds)),
		number(shareOf(own.gpus, partition.Has.GPUs, seconds)), simcore.Text(site),
	)
}

// Cells are a stint's memory, partition, GPUs and nodes in a record.
func (p *Placements) Cells(stint int) (memory, partition, gpus, nodeList simcore.Value) {
	placed := &p.placed[stint]
	return joblog.Known(p.m.CountsMemory, simcore.Float(float64(placed.held.Memory)/sched.KBPerMB)),
		simcore.Text(p.m.Partitions[placed.request.Partition].Name), simcore.Int(int(placed.held.GPUs)), simcore.Text(p.nodeLists[stint])
}
