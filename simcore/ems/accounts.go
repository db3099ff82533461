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
	// edges are those of the bins, one more than there are bins. The last segment that was booked ended in lastBin.
	edges   []float64
	lastBin int
	totals  []totals // by bin

	failures, queue *simcore.Tally
	usage           []*usage // by cluster

	jobs, ended, lost, finalQueue int
	offered, responses, preparing float64
}

// totals are sums over the segments in a bin, or what one segment adds to them in a second.
type totals struct {
	// The costs differ in what a failure is billed for.
	fittedCost, plainCost, work float64
	// Each efficiency is weighted by the time that follows it: of all segments, and of those that succeed.
	cpuEfficiency, running       float64
	memoryEfficiency, succeeding float64
}

func (t *totals) add(rate *totals, seconds float64) {
	t.fittedCost += rate.fittedCost * seconds
	t.plainCost += rate.plainCost * seconds
	t.work += rate.work * seconds
	t.cpuEfficiency += rate.cpuEfficiency * seconds
	t.running += rate.running * seconds
	t.memoryEfficiency += rate.memoryEfficiency * seconds
	t.succeeding += rate.succeeding * seconds
}

func newAccounts(ctx context.Context, s *scenario, jobs []arrival) *accounts {
	a := &accounts{scenario: s, jobs: len(jobs), failures: s.newTally(), queue: s.newTally()}
	a.edges = a.queue.Series().Time
	a.edges = append(a.edges, s.workload.horizon)
	a.totals = make([]totals, len(a.edges)-1)
	a.failures.Spread(0, s.workload.horizon, 0, 1)
	for i := 0; i < len(s.grid.clusters) && ctx.Err() == nil; i++ {
		a.usage = append(a.usage, &usage{cluster: &s.grid.clusters[i], bins: make([]use, len(a.totals)), busy: s.newTally()})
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

// segment books eq 9 to 12, and the use that eq 14 and 16 sum. Segments must come in the order that they end.
func (a *accounts) segment(j *job) {
	seg := &j.current
	u, processors := a.usage[seg.cluster], seg.size.Processors
	evenness := a.app.evenness(&j.arrival, processors)
	equivalents := processorEquivalents(seg.memory, seg.allocation)
	cost := costIncurred(1, u.price, equivalents, processors)
	rate := totals{fittedCost: cost, plainCost: cost, running: 1}
	switch seg.outcome {
	case succeeded:
		rate.work = (seg.to - j.done) / seg.walltime
		rate.cpuEfficiency = processorEfficiency(seg.size, equivalents)
		rate.memoryEfficiency = evenness * memoryEfficiency(seg.used, seg.memory, seg.allocation)
		rate.succeeding = 1
	case outOfMemory:
		rate.fittedCost *= seg.walltime / (seg.end - seg.start)
		if seg.end <= a.workload.horizon {
			a.failures.Add(seg.end, 1, 0)
		}
	case siteFailed:
		a.lost++
	}
	shares := seg.request.Shares
	u.everUsed = max(u.everUsed, int(shares[len(shares)-1].Node)+1)
	a.spread(seg.start, min(seg.end, a.workload.horizon), &rate, u, use{
		processors: float64(processors) / float64(u.Processors),
		memory:     evenness * float64(processors*seg.used) / float64(u.Memory),
	})
}

// spread adds a segment's rates to the bins between two times, from the last backwards.
func (a *accounts) spread(from, to float64, rate *totals, u *usage, used use) {
	for a.edges[a.lastBin+1] < to {
		a.lastBin++
	}
	for bin := a.lastBin; to > from; bin-- {
		seconds := to - max(from, a.edges[bin])
		a.totals[bin].add(rate, seconds)
		u.bins[bin].processors += used.processors * seconds
		u.bins[bin].memory += used.memory * seconds
		to = a.edges[bin]
	}
}

func (a *accounts) length(bin int) float64 { return a.edges[bin+1] - a.edges[bin] }

// series makes a tally of each bin's sum and weight.
func (a *accounts) series(of func(t *totals, seconds float64) (sum, weight float64)) *simcore.Tally {
	tally := a.newTally()
	for bin := range a.totals {
		sum, weight := of(&a.totals[bin], a.length(bin))
		tally.Add(a.edges[bin], sum, weight)
	}
	return tally
}

func (a *accounts) result(ctx context.Context) simcore.Result {
	result := simcore.Result{Metrics: map[string]float64{
		"offered_work": a.offered, "final_queue_length": float64(a.finalQueue), "job_count": float64(a.jobs),
		"completed_count": float64(a.ended), "mean_response": a.responses / float64(a.ended), "lost_segments": float64(a.lost),
	}}
	work := a.series(func(t *totals, seconds float64) (float64, float64) { return t.work, seconds })
	result.AddSeries("work_rate", work)
	result.AddSeries("cost_per_work", a.series(func(t *totals, _ float64) (float64, float64) { return t.fittedCost, t.work }))
	result.AddSeries("plain_cost_per_work", a.series(func(t *totals, _ float64) (float64, float64) { return t.plainCost, t.work }))
	result.AddSeries("cpu_efficiency", a.series(func(t *totals, _ float64) (float64, float64) { return t.cpuEfficiency, t.running }))
	result.AddSeries("memory_efficiency", a.series(func(t *totals, _ float64) (float64, float64) { return t.memoryEfficiency, t.succeeding }))
	result.AddSeries("queue_length", a.queue)
	addRelative(&result, "done_fraction", work, a.offered)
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
