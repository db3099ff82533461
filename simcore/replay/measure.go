package replay

import (
	"context"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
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

// jobsPerLook is how many jobs are measured or recorded between two looks at the context.
const jobsPerLook = 1 << 16

// measure gives a result that means nothing if the context is cancelled.
func (s *scenario) measure(ctx context.Context, memory *scratch, drawn sample, schedule sched.Schedule) simcore.Result {
	jobs := drawn.jobs
	newTally := func() *simcore.Tally { return simcore.NewTally(s.start, s.end, s.bins) }
	wait, slowdown, queue, busy := newTally(), newTally(), newTally(), newTally()
	// Levels stop at the last arrival: the drain after it would read as a change of state.
	first, last := jobs[0].Submit, jobs[len(jobs)-1].Submit
	queue.Spread(first, last, 0, 1)
	busy.Spread(first, last, 0, 1)

	processors := float64(s.original.Processors)
	waits := slices.Grow(memory.waits[:0], len(jobs))[:len(jobs)]
	slowdowns := slices.Grow(memory.slowdowns[:0], len(jobs))[:len(jobs)]
	memory.waits, memory.slowdowns = waits, slowdowns
	var classes classTotals
	users := make(userTotals, drawn.roster.users+1)
	var lastFinish float64
	for i := range jobs {
		if i%jobsPerLook == 0 && ctx.Err() != nil {
			return simcore.Result{}
		}
		job, start := &jobs[i], schedule.Start[i]
		waited := start - job.Submit
		finish := start + job.Runtime
		slowed := greater(1, (waited+job.Runtime)/greater(job.Runtime, s.slowdownBound))
		waits[i] = waited
		slowdowns[i] = slowed
		wait.Observe(job.Submit, waited)
		slowdown.Observe(job.Submit, slowed)
		queue.Spread(job.Submit, lesser(start, last), 1, 0)
		busy.Spread(start, lesser(finish, last), float64(job.Size)/processors, 0)
		lastFinish = greater(lastFinish, finish)
		classes[s.classOf(job)].add(waited, slowed)
		users[drawn.roster.ofRecord[job.Record]].add(waited, slowed)
	}

	result := simcore.Result{Metrics: map[string]float64{
		"job_count":     float64(len(jobs)),
		"dropped_count": float64(drawn.dropped),
		"offered_load":  workloads.OfferedLoad(jobs, s.original.Processors),
		"makespan":      lastFinish - first,
	}}
	result.AddSeries("mean_wait", wait)
	result.AddSeries("mean_bounded_slowdown", slowdown)
	result.AddSeries("queue_length", queue)
	result.AddSeries("utilization", busy)
	// The shares of a full machine can add up to a rounding error above 1.
	result.Metrics["utilization"] = min(1, result.Metrics["utilization"])
	for i, value := range result.Series["utilization"].Value {
		result.Series["utilization"].Value[i] = min(1, value)
	}
	addTails(result.Metrics, "wait", waits)
	addTails(result.Metrics, "bounded_slowdown", slowdowns)
	classes.report(result.Metrics)
	users.report(result.Metrics)
	if s.memory > 0 {
		result.Metrics["memory_utilization"] = memoryUtilization(drawn, schedule.Start, s.memory)
	}
	if schedule.Promised != nil {
		result.Metrics["late_count"] = float64(lateCount(schedule))
	}
	return result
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
func (s *scenario) jobRows(ctx context.Context, drawn sample, schedule sched.Schedule) *simcore.Rows {
	rows := simcore.NewRows(jobRecord(), len(drawn.jobs))
	for i, job := range drawn.jobs {
		if i%jobsPerLook == 0 && ctx.Err() != nil {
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
		memory, partition, gpus, nodeList := nodeCells(drawn, i)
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
			promised, memory, joblog.Known(s.logged.asItStands && record.Wait >= 0, simcore.Float(record.Submit+record.Wait)),
			partition, gpus, nodeList,
		)
	}
	return rows
}
