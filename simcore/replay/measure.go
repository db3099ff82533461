package replay

import (
	"context"
	"math"
	"sort"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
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
	// shortRuntime and narrowProcessors divide the classes.
	shortRuntime     float64
	narrowProcessors int
}

func newYardstick(params simcore.Params) yardstick {
	return yardstick{
		bins: params["bins"].Int(), slowdownBound: params["slowdown_bound"].Float(),
		shortRuntime: params["short_runtime"].Float(), narrowProcessors: params["narrow_processors"].Int(),
	}
}

// lesser and greater are min and max for numbers that are not negative, whose bits are in
// the same order as they are. They take half the time of the built-in ones, which allow for NaN.
func lesser(a, b float64) float64 {
	return math.Float64frombits(min(math.Float64bits(a), math.Float64bits(b)))
}

func greater(a, b float64) float64 {
	return math.Float64frombits(max(math.Float64bits(a), math.Float64bits(b)))
}

// jobsPerCheck is how many jobs are measured or recorded between two checks of the context.
const jobsPerCheck = 1 << 16

// A census is the sums over the jobs of one run.
type census struct {
	*yardstick
	wait, slowdown, queue, busy *simcore.Tally
	processors                  float64
	lastArrival, lastFinish     float64
	userOf                      []int32
	groups                      groupTotals
	// waits and slowdowns are those of the jobs that waited at all.
	waits, slowdowns []float64
}

// count takes jobs that were all submitted in one bin, and adds to the sums of their waits and slowdowns.
func (c *census) count(jobs []workloads.Job, starts []float64, bin *total) {
	for i := range jobs {
		job, start := &jobs[i], starts[i]
		wait := start - job.Submit
		slowdown := 1.0
		if wait > 0 {
			slowdown = greater(1, (wait+job.Runtime)/greater(job.Runtime, c.slowdownBound))
			c.waits = append(c.waits, wait)
			c.slowdowns = append(c.slowdowns, slowdown)
			c.queue.Spread(job.Submit, lesser(start, c.lastArrival), 1, 0)
		}
		bin.add(wait, slowdown)
		c.groups[c.userOf[job.Record]][c.classOf(job)].add(wait, slowdown)
		finish := start + job.Runtime
		c.lastFinish = greater(c.lastFinish, finish)
		c.busy.Spread(start, lesser(finish, c.lastArrival), float64(job.Size)/c.processors, 0)
	}
}

// countAll stops short if the context is cancelled.
func (c *census) countAll(ctx context.Context, jobs []workloads.Job, starts []float64) {
	edges := c.wait.Series().Time
	from := 0
	for i, edge := range edges {
		end := len(jobs)
		if i+1 < len(edges) {
			end = sort.Search(len(jobs), func(j int) bool { return jobs[j].Submit >= edges[i+1] })
		}
		var bin total
		for from < end && ctx.Err() == nil {
			to := min(end, from+jobsPerCheck)
			c.count(jobs[from:to], starts[from:to], &bin)
			from = to
		}
		c.wait.Add(edge, bin.wait, bin.jobs)
		c.slowdown.Add(edge, bin.slowdown, bin.jobs)
	}
}

// measure gives a result that means nothing if the context is cancelled.
func (s *scenario) measure(ctx context.Context, memory *scratch, drawn sample, schedule sched.Schedule) simcore.Result {
	jobs := drawn.jobs
	first, last := jobs[0].Submit, jobs[len(jobs)-1].Submit
	newTally := func() *simcore.Tally { return simcore.NewTally(s.start, s.end, s.bins) }
	c := census{
		yardstick: &s.yardstick, wait: newTally(), slowdown: newTally(), queue: newTally(), busy: newTally(),
		processors: float64(s.processors), lastArrival: last,
		userOf: drawn.roster.userOf, groups: make(groupTotals, drawn.roster.users+1),
		waits: reuse.Emptied(memory.waits, len(jobs)), slowdowns: reuse.Emptied(memory.slowdowns, len(jobs)),
	}
	// Levels stop at the last arrival: the drain after it would read as a change of state.
	c.queue.Spread(first, last, 0, 1)
	c.busy.Spread(first, last, 0, 1)
	c.countAll(ctx, jobs, schedule.Start)
	memory.waits = c.waits
	memory.slowdowns = c.slowdowns
	if ctx.Err() != nil {
		return simcore.Result{}
	}

	result := simcore.Result{Metrics: map[string]float64{
		"job_count":     float64(len(jobs)),
		"dropped_count": float64(drawn.fit.dropped),
		"offered_load":  workloads.OfferedLoad(jobs, s.processors),
		"makespan":      c.lastFinish - first,
	}}
	result.AddSeries("mean_wait", c.wait)
	result.AddSeries("mean_bounded_slowdown", c.slowdown)
	result.AddSeries("queue_length", c.queue)
	result.AddSeries("utilization", c.busy)
	// The shares of a full machine can add up to a rounding error above 1.
	result.Metrics["utilization"] = min(1, result.Metrics["utilization"])
	for i, value := range result.Series["utilization"].Value {
		result.Series["utilization"].Value[i] = min(1, value)
	}
	addTails(result.Metrics, "wait", c.waits, len(jobs), 0)
	addTails(result.Metrics, "bounded_slowdown", c.slowdowns, len(jobs), 1)
	c.groups.reportClasses(result.Metrics)
	c.groups.reportUsers(result.Metrics)
	if s.memory > 0 {
		result.Metrics["memory_utilization"] = memoryUtilization(drawn, schedule.Start, s.memory)
	}
	if schedule.Promised != nil {
		result.Metrics["late_count"] = float64(lateCount(schedule))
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

func lateCount(schedule sched.Schedule) (late int) {
	for i, promised := range schedule.Promised {
		if schedule.Start[i] > promised {
			late++
		}
	}
	return late
}

// jobRows stops short if the context is cancelled.
func (s *scenario) jobRows(ctx context.Context, drawn sample, schedule sched.Schedule, placements *site.Placements) *simcore.Rows {
	rows := simcore.NewRows(jobRecord(), len(drawn.jobs))
	for i, job := range drawn.jobs {
		if i%jobsPerCheck == 0 && ctx.Err() != nil {
			break
		}
		record, start := &drawn.records[job.Record], schedule.Start[i]
		id := int(record.ID)
		if drawn.renumber {
			id = i + 1
		}
		var promised simcore.Value
		if schedule.Promised != nil {
			promised = simcore.Float(schedule.Promised[i])
		}
		var memory, partition, gpus, nodeList simcore.Value
		if placements != nil {
			memory, partition, gpus, nodeList = placements.Cells(i, drawn.needs[job.Record])
		}
		if s.memory > 0 {
			memory = simcore.Float(float64(sched.Memory(&job, record)) / sched.KBPerMB)
		}
		rows.Append(
			simcore.Int(id), simcore.Float(job.Submit), simcore.Float(start), simcore.Float(start+job.Runtime),
			simcore.Int(job.Size), simcore.Int(int(record.ID)),
			joblog.Known(record.User >= 0, simcore.Int(int(record.User))),
			joblog.Known(record.Queue >= 0, simcore.Int(int(record.Queue))),
			joblog.Known(record.RequestedTime > 0, simcore.Float(record.RequestedTime)),
			simcore.Float(job.Estimate), simcore.Bool(schedule.Backfilled[i]),
			promised, memory, joblog.Known(s.isPaired && record.Wait >= 0, simcore.Float(record.Submit-drawn.opened+record.Wait)),
			partition, gpus, nodeList,
		)
	}
	return rows
}

func memoryUtilization(drawn sample, starts []float64, memory int64) float64 {
	last := drawn.jobs[len(drawn.jobs)-1].Submit
	var held float64
	for i := range drawn.jobs {
		job := &drawn.jobs[i]
		held += float64(sched.Memory(job, &drawn.records[job.Record])) * max(0, min(job.Runtime, last-starts[i]))
	}
	return min(1, held/(float64(memory)*workloads.Span(drawn.jobs)))
}
