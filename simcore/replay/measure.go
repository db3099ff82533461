package replay

import (
	"context"
	"math"
	"sort"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/reuse"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/internal/site"
	"github.com/gridsweep/gridsweep/simcore/internal/sorting"
	"github.com/gridsweep/gridsweep/workloads"
)

// A yardstick is how a scenario measures its jobs.
type yardstick struct {
	bins int
	// slowdownBound keeps very short jobs from dominating the mean slowdown.
	slowdownBound float64
}

func newYardstick(params simcore.Params) yardstick {
	return yardstick{bins: params["bins"].Int(), slowdownBound: params["slowdown_bound"].Float()}
}

// lesser and greater are min and max for numbers that are not negative, whose bits are in
// the same order as they are. They take half the time of the built-in ones, which allow for NaN.
func lesser(a, b float64) float64 {
	return math.Float64frombits(min(math.Float64bits(a), math.Float64bits(b)))
}

func greater(a, b float64) float64 {
	return math.Float64frombits(max(math.Float64bits(a), math.Float64bits(b)))
}

// oneIf compiles to no branch. One that turns on a job's wait or size would often be mispredicted.
func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// jobsPerCheck is how many jobs are measured or recorded between two checks of the context.
const jobsPerCheck = 1 << 16

// A census is the sums over the jobs of one run.
type census struct {
	*yardstick
	schedule                                *sched.Schedule
	wait, slowdown, turnaround, queue, busy *simcore.Tally
	processors                              float64
	lastArrival, lastFinish                 float64
	userOf                                  []int32
	groups                                  groupTotals
	// waits are those above 0, and slowdowns those above 1.
	waits, slowdowns, turnarounds []float64
}

// count takes jobs that were all submitted in one bin. It adds to the sums of their waits and slowdowns, and returns that of their turnarounds.
func (c *census) count(from, to int, bin *total) (sum float64) {
	jobs := c.schedule.Jobs[from:to]
	// The waits are put where those above 0 will go.
	waited, slowed := len(c.waits), len(c.slowdowns)
	waits, slowdowns := c.waits[:waited+len(jobs)], c.slowdowns[:slowed+len(jobs)]
	jobWaits, turnarounds := waits[waited:][:len(jobs)], c.turnarounds[from:to]
	if c.schedule.Waits == nil {
		c.timePlainJobs(jobs, c.schedule.Start[from:to], jobWaits, turnarounds)
	} else {
		copy(jobWaits, c.schedule.Waits[from:to])
		for i, finish := range c.schedule.Finishes[from:to] {
			turnarounds[i] = finish - jobs[i].Submit
			c.lastFinish = greater(c.lastFinish, finish)
		}
	}
	all, y, groups, userOf := *bin, *c.yardstick, c.groups, c.userOf
	for i := range jobs {
		job, wait, turnaround := &jobs[i], jobWaits[i], turnarounds[i]
		slowdown := greater(1, turnaround/greater(job.Runtime, y.slowdownBound))
		waits[waited] = wait
		waited += oneIf(wait > 0)
		slowdowns[slowed] = slowdown
		slowed += oneIf(slowdown > 1)
		sum += turnaround
		all.add(wait, slowdown)
		groups[userOf[job.Record]].add(wait, slowdown)
	}
	*bin = all
	c.waits, c.slowdowns = waits[:waited], slowdowns[:slowed]
	return sum
}

// timePlainJobs gives jobs that simply ran from their starts their waits and turnarounds, and adds them to the levels.
func (c *census) timePlainJobs(jobs []workloads.Job, starts, waits, turnarounds []float64) {
	for i := range jobs {
		waits[i] = starts[i] - jobs[i].Submit
		turnarounds[i] = waits[i] + jobs[i].Runtime
	}
	for i, start := range starts {
		job := &jobs[i]
		finish := start + job.Runtime
		c.lastFinish = greater(c.lastFinish, finish)
		c.busy.Spread(start, lesser(finish, c.lastArrival), float64(job.Size)/c.processors, 0)
		if start > job.Submit {
			c.queue.Spread(job.Submit, lesser(start, c.lastArrival), 1, 0)
		}
	}
}

// countAll stops short if the context is cancelled.
func (c *census) countAll(ctx context.Context) {
	jobs, edges := c.schedule.Jobs, c.wait.Series().Time
	from := 0
	for i, edge := range edges {
		end := len(jobs)
		if i+1 < len(edges) {
			end = sort.Search(len(jobs), func(j int) bool { return jobs[j].Submit >= edges[i+1] })
		}
		var bin total
		var turnarounds float64
		for from < end && ctx.Err() == nil {
			to := min(end, from+jobsPerCheck)
			turnarounds += c.count(from, to, &bin)
			from = to
		}
		c.wait.Add(edge, bin.wait, bin.jobs)
		c.slowdown.Add(edge, bin.slowdown, bin.jobs)
		c.turnaround.Add(edge, turnarounds, bin.jobs)
	}
}

// countStints gives the queue and the processors their levels, where jobs do not simply run from their starts.
func (c *census) countStints(hosts []host) {
	first := c.schedule.Jobs[0].Submit
	for _, h := range hosts {
		for _, stint := range h.simulation.Stints() {
			c.busy.Spread(greater(stint.Start, first), lesser(stint.End, c.lastArrival), float64(stint.Processors)/c.processors, 0)
			if stint.Start > stint.Queued && !h.isLocal(stint) {
				c.queue.Spread(stint.Queued, lesser(stint.Start, c.lastArrival), 1, 0)
			}
		}
	}
}

// measure gives a result that means nothing if the context is cancelled.
func (s *scenario) measure(ctx context.Context, memory *scratch, drawn sample, o *outcome) simcore.Result {
	jobs := drawn.jobs
	first, last := jobs[0].Submit, jobs[len(jobs)-1].Submit
	newTally := func() *simcore.Tally { return simcore.NewTally(s.start, s.end, s.bins) }
	c := census{
		yardstick: &s.yardstick, schedule: &o.Schedule,
		wait: newTally(), slowdown: newTally(), turnaround: newTally(), queue: newTally(), busy: newTally(),
		processors: float64(s.processors), lastArrival: last,
		userOf: drawn.roster.userOf, groups: make(groupTotals, drawn.roster.users+1),
		waits: reuse.Emptied(memory.waits, len(jobs)), slowdowns: reuse.Emptied(memory.slowdowns, len(jobs)),
		turnarounds: reuse.Emptied(memory.turnarounds, len(jobs))[:len(jobs)],
	}
	// Levels stop at the last arrival: the drain after it would read as a change of state.
	c.queue.Spread(first, last, 0, 1)
	c.busy.Spread(first, last, 0, 1)
	c.countAll(ctx)
	if o.Waits != nil {
		c.countStints(o.hosts)
		c.countDelays(s.startDelay)
	}
	memory.waits = c.waits
	memory.slowdowns = c.slowdowns
	memory.turnarounds = c.turnarounds
	if ctx.Err() != nil {
		return simcore.Result{}
	}

	result := simcore.Result{Metrics: map[string]float64{
		"job_count":     float64(len(jobs)),
		"dropped_count": float64(drawn.fit.dropped),
		"offered_load":  s.offeredLoad(jobs),
		"makespan":      c.lastFinish - first,
	}}
	result.AddSeries("mean_wait", c.wait)
	result.AddSeries("mean_bounded_slowdown", c.slowdown)
	result.AddSeries("mean_turnaround", c.turnaround)
	result.AddSeries("queue_length", c.queue)
	result.AddSeries("utilization", c.busy)
	// The shares of a full machine can add up to a rounding error above 1.
	result.Metrics["utilization"] = min(1, result.Metrics["utilization"])
	for i, value := range result.Series["utilization"].Value {
		result.Series["utilization"].Value[i] = min(1, value)
	}
	addTails(result.Metrics, "wait", c.waits, len(jobs), 0)
	addTails(result.Metrics, "bounded_slowdown", c.slowdowns, len(jobs), 1)
	addTails(result.Metrics, "turnaround", c.turnarounds, len(jobs), 0)
	c.groups.reportUsers(result.Metrics)
	if o.Promised != nil {
		result.Metrics["late_count"] = float64(lateCount(&o.Schedule))
	}
	return result
}

// tails are the quantiles reported of each per-job quantity, rising.
var tails = []struct{ prefix, label string }{
	{"median_", "median"},
	{"p95_", "95th percentile"},
	{"p99_", "99th percentile"},
	{"max_", "maximum"},
}

// addTails takes the values as sorting.Quantiles does.
func addTails(metrics map[string]float64, name string, values []float64, count int, least float64) {
	for i, quantile := range sorting.Quantiles(values, count, least, 0.5, 0.95, 0.99, 1) {
		metrics[tails[i].prefix+name] = quantile
	}
}

func lateCount(schedule *sched.Schedule) (late int) {
	for i, promised := range schedule.Promised {
		if schedule.Start[i] > promised {
			late++
		}
	}
	return late
}

// measureResources adds the metrics of memory, GPUs and energy, and returns the rows of the partitions.
func (s *scenario) measureResources(metrics map[string]float64, drawn sample, o *outcome) *simcore.Rows {
	usage := site.NewUsage(&o.Schedule, drawn.records, metrics["makespan"])
	for _, h := range o.hosts {
		if h.placements != nil {
			usage.AddNodes(h.placements, h.name, h.simulation)
			continue
		}
		if p := &s.power; p.busyWatts > 0 {
			wattsOf := func(_ int, stint *sched.Stint) float64 {
				return float64(stint.Processors) * (p.busyWatts - p.idleWatts)
			}
			usage.AddPower(float64(h.processors)*p.idleWatts, h.simulation.Stints(), wattsOf)
		}
		if h.memory > 0 {
			jobOf := h.jobFinder(drawn)
			usage.AddPool(h.memory, h.simulation.Stints(), func(stint *sched.Stint) int64 { return sched.Memory(jobOf(stint)) })
		}
	}
	usage.Report(metrics, new(s.clockOf(drawn)))
	return usage.Partitions
}

// jobFinder returns a function that gives the job of one of the host's stints.
func (h *host) jobFinder(drawn sample) func(*sched.Stint) (*workloads.Job, *workloads.Record) {
	local := h.simulation.Schedule().Jobs
	return func(stint *sched.Stint) (*workloads.Job, *workloads.Record) {
		if h.isLocal(stint) {
			return &local[stint.Job], &h.records[local[stint.Job].Record]
		}
		return &drawn.jobs[stint.Job], &drawn.records[drawn.jobs[stint.Job].Record]
	}
}
