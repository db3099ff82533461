package ems

import (
	"context"
	"math"

	"github.com/gridsweep/gridsweep/simcore"
)

// accounts keeps the metrics of section 4.2. A segment is spread over the bins that it runs in,
// and one that is running at the horizon counts up to there by the outcome that it will have.
type accounts struct {
	*scenario
	// The costs are per unit of work; fitted and plain differ in what a failure is billed for.
	fittedCost, plainCost, work, cpu, memory, failures, queue *simcore.Tally
	usage                                                     []*usage // by cluster

	jobs, ended, lost, finalQueue int
	offered, responses, preparing float64
}

func newAccounts(ctx context.Context, s *scenario, jobs []arrival) *accounts {
	a := &accounts{scenario: s, jobs: len(jobs)}
	for _, tally := range []**simcore.Tally{&a.fittedCost, &a.plainCost, &a.work, &a.cpu, &a.memory, &a.failures, &a.queue} {
		*tally = s.newTally()
	}
	a.work.Spread(0, s.workload.horizon, 0, 1)
	a.failures.Spread(0, s.workload.horizon, 0, 1)
	for i := 0; i < len(s.grid.clusters) && ctx.Err() == nil; i++ {
		a.usage = append(a.usage, newUsage(s, &s.grid.clusters[i]))
	}
	for _, j := range jobs {
		a.offered += j.work / s.workload.horizon
	}
	return a
}

func (s *scenario) newTally() *simcore.Tally { return simcore.NewTally(0, s.workload.horizon, s.bins) }

func (a *accounts) queued(from, to float64, jobs int) { a.queue.Spread(from, to, float64(jobs), 1) }

func (a *accounts) completed(response float64) {
	a.ended++
	a.responses += response
}

// prepared books the part of a preparation step that lies within the run.
func (a *accounts) prepared(from, to float64) {
	a.preparing += max(0, min(to, a.workload.horizon)-from)
}

// segment books eq 9 to 12, and the use that eq 14 and 16 sum.
func (a *accounts) segment(j *job) {
	seg := &j.current
	cluster, w := &a.grid.clusters[seg.cluster], a.grid.widthOf(seg.configuration)
	evenness := a.app.evenness(&j.arrival, w.Processors)
	from, to := seg.start, min(seg.end, a.workload.horizon)
	equivalents := processorEquivalents(seg.memory, cluster.allocation)
	costRate := costIncurred(1, cluster.price, equivalents, w.Processors)
	billedRate, workRate, efficiency := costRate, 0.0, 0.0
	switch seg.outcome {
	case succeeded:
		workRate = (seg.to - j.done) / seg.walltime
		efficiency = processorEfficiency(w, equivalents)
		a.memory.Spread(from, to, evenness*memoryEfficiency(seg.used, seg.memory, cluster.allocation), 1)
	case outOfMemory:
		billedRate *= seg.walltime / (seg.end - seg.start)
		if seg.end == to {
			a.failures.Add(seg.end, 1, 0)
		}
	case siteFailed:
		a.lost++
	}
	a.fittedCost.Spread(from, to, billedRate, workRate)
	a.plainCost.Spread(from, to, costRate, workRate)
	a.work.Spread(from, to, workRate, 0)
	a.cpu.Spread(from, to, efficiency, 1)

	use, shares := a.usage[seg.cluster], seg.request.Shares
	use.everUsed = max(use.everUsed, int(shares[len(shares)-1].Node)+1)
	use.processors.Spread(from, to, float64(w.Processors)/float64(cluster.Processors), 0)
	use.memory.Spread(from, to, evenness*float64(w.Processors*seg.used)/float64(cluster.Memory), 0)
}

func (a *accounts) result(ctx context.Context) simcore.Result {
	result := simcore.Result{Metrics: map[string]float64{
		"offered_work": a.offered, "final_queue_length": float64(a.finalQueue), "job_count": float64(a.jobs),
		"completed_count": float64(a.ended), "mean_response": a.responses / float64(a.ended), "lost_segments": float64(a.lost),
	}}
	result.AddSeries("cost_per_work", a.fittedCost)
	result.AddSeries("plain_cost_per_work", a.plainCost)
	result.AddSeries("work_rate", a.work)
	result.AddSeries("cpu_efficiency", a.cpu)
	result.AddSeries("memory_efficiency", a.memory)
	result.AddSeries("queue_length", a.queue)
	addRelative(&result, "done_fraction", a.work, a.offered)
	addRelative(&result, "failures_per_job", a.failures, float64(a.jobs)/a.workload.horizon)
	a.addUtilization(ctx, &result)
	if a.app.steps != nil {
		result.Metrics["preparation_time"] = a.preparing / float64(a.jobs)
	}
	return result
}

// addRelative divides a rate by one for the whole run. Dividing by each bin's own arrivals would lose the bins that have none.
func addRelative(result *simcore.Result, name string, rate *simcore.Tally, whole float64) {
	if whole == 0 {
		result.Metrics[name] = math.NaN()
		return
	}
	result.AddSeries(name, rate)
	result.Metrics[name] /= whole
	for i := range result.Series[name].Value {
		result.Series[name].Value[i] /= whole
	}
}
