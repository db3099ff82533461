package sched_test

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/workloads"
)

// naive follows docs/reference/scheduling.md with no index and no shortcut: what is free at any
// time is summed afresh from the jobs.
type naive struct {
	sched.Setup
	now              float64
	waiting, running []*naiveJob
	started          []*naiveJob
}

type naiveJob struct {
	id                                int
	need                              policy.Resources
	runtime, first, predicted         float64
	limit, priority, backfillPriority float64
	start, reserved, promised         float64
}

func runNaively(setup sched.Setup) (starts, promises []float64) {
	n := &naive{Setup: setup}
	var jobs []*naiveJob
	for len(jobs) < len(n.Jobs) || len(n.waiting) > 0 {
		n.now = n.nextInstant(len(jobs))
		ended := n.finish()
		old := len(jobs)
		for len(jobs) < len(n.Jobs) && n.Jobs[len(jobs)].Submit <= n.now {
			jobs = append(jobs, n.submit(len(jobs)))
		}
		if n.Rule == sched.Conservative {
			n.conserve(ended, jobs[old:])
		} else {
			n.waiting = append(n.waiting, jobs[old:]...)
			n.backfill()
		}
	}
	for _, j := range jobs {
		starts, promises = append(starts, j.start), append(promises, j.promised)
	}
	return starts, promises
}

func (n *naive) nextInstant(arrived int) float64 {
	next := math.Inf(1)
	if arrived < len(n.Jobs) {
		next = n.Jobs[arrived].Submit
	}
	for _, j := range n.running {
		next = min(next, j.start+j.runtime)
		if n.Rule == sched.Conservative {
			next = min(next, j.start+j.predicted)
		}
	}
	for _, j := range n.waiting {
		next = min(next, j.reserved)
	}
	return next
}

func (n *naive) finish() bool {
	before := len(n.running)
	n.running = slices.DeleteFunc(n.running, func(j *naiveJob) bool {
		if j.start+j.runtime <= n.now && n.Estimator != nil {
			n.Estimator.Observe(&n.Jobs[j.id], n.record(j), n.now)
		}
		return j.start+j.runtime <= n.now
	})
	return len(n.running) < before
}

func (n *naive) submit(id int) *naiveJob {
	job, record := &n.Jobs[id], &n.Records[n.Jobs[id].Record]
	j := &naiveJob{id: id, limit: record.RequestedTime, runtime: job.Runtime, first: job.Estimate, reserved: math.Inf(1)}
	j.need.Processors = job.Size
	if n.Capacity.Memory > 0 {
		j.need.Memory = int64(record.RequestedMemory) * int64(job.Size)
	}
	if n.Estimator != nil {
		j.first = min(n.Estimator.Predict(job, record), cmp.Or(j.limit, math.Inf(1)))
	}
	j.predicted = j.first
	return j
}

func (n *naive) record(j *naiveJob) *workloads.Record { return &n.Records[n.Jobs[j.id].Record] }

func (n *naive) values(j *naiveJob) *formula.Values {
	record := n.record(j)
	values := &formula.Values{
		formula.Wait: n.now - record.Submit, formula.Submit: record.Submit - n.Jobs[0].Submit, formula.LogSubmit: record.Submit,
		formula.Predicted: j.first, formula.Requested: j.limit, formula.Processors: float64(j.need.Processors),
		formula.Memory: record.RequestedMemory * float64(j.need.Processors) / 1024, formula.Queue: float64(record.Queue),
	}
	weight := func(time float64) float64 { return math.Exp2((time - n.now) / n.UsageHalfLife) }
	for _, other := range n.started {
		if n.record(other).User != record.User {
			continue
		}
		end := other.start + other.runtime
		if end > n.now {
			values[formula.RunningJobs]++
		}
		values[formula.Usage] += float64(other.need.Processors) * (weight(min(end, n.now)) - weight(other.start)) * n.UsageHalfLife / math.Ln2
	}
	return values
}

func (n *naive) sort() {
	for _, j := range n.waiting {
		j.priority = n.Order.Priority(n.values(j))
		j.backfillPriority = n.BackfillOrder.Priority(n.values(j))
	}
	slices.SortFunc(n.waiting, func(a, b *naiveJob) int { return cmp.Or(cmp.Compare(b.priority, a.priority), a.id-b.id) })
	var overdue, others []*naiveJob
	for _, j := range n.waiting {
		if n.Threshold != nil && n.now-n.Jobs[j.id].Submit > *n.Threshold {
			overdue = append(overdue, j)
		} else {
			others = append(others, j)
		}
	}
	slices.SortFunc(overdue, func(a, b *naiveJob) int { return a.id - b.id })
	n.waiting = slices.Concat(overdue, others)
}

func (n *naive) start(j *naiveJob) {
	j.start, n.running = n.now, append(n.running, j)
	n.started = append(n.started, j)
	n.waiting = slices.DeleteFunc(n.waiting, func(other *naiveJob) bool { return other == j })
}

// freeAt goes by predictions and reservations; at -Inf it is what is really free.
func (n *naive) freeAt(time float64) policy.Resources {
	free := n.Capacity
	for _, j := range n.running {
		if j.start+j.predicted > time {
			free = free.Minus(j.need)
		}
	}
	for _, j := range n.waiting {
		if j.reserved <= time && time < j.reserved+j.predicted {
			free = free.Minus(j.need)
		}
	}
	return free
}

func (n *naive) earliest(j *naiveJob) float64 {
	times := []float64{n.now}
	for _, other := range n.running {
		times = append(times, max(n.now, other.start+other.predicted))
	}
	for _, other := range n.waiting {
		times = append(times, other.reserved, other.reserved+other.predicted)
	}
	slices.Sort(times)
	return times[slices.IndexFunc(times, func(start float64) bool {
		return !slices.ContainsFunc(times, func(t float64) bool { return start <= t && t < start+j.predicted && !j.need.Within(n.freeAt(t)) })
	})]
}

func (n *naive) backfill() {
	fits := func(j *naiveJob) bool { return j.need.Within(n.freeAt(math.Inf(-1))) }
	for n.sort(); len(n.waiting) > 0 && fits(n.waiting[0]); {
		n.start(n.waiting[0])
	}
	if n.Rule == sched.FCFS || len(n.waiting) == 0 {
		return
	}
	for _, j := range n.running {
		j.predicted = estimate.Corrected(j.first, n.now-j.start, j.limit)
		if j.limit > 0 {
			j.predicted = min(j.predicted, j.limit)
		}
	}
	head, rest := n.waiting[0], slices.Clone(n.waiting[1:])
	slices.SortFunc(rest, func(a, b *naiveJob) int {
		return cmp.Or(cmp.Compare(b.backfillPriority, a.backfillPriority), a.id-b.id)
	})
	if n.ShortestFirst {
		slices.SortStableFunc(rest, func(a, b *naiveJob) int { return cmp.Compare(a.first, b.first) })
	}
	shadow := n.earliest(head)
	for _, j := range rest {
		if fits(j) && (n.now+j.first <= shadow || j.need.Plus(head.need).Within(n.freeAt(shadow))) {
			n.start(j)
		}
	}
}

func (n *naive) conserve(ended bool, arrivals []*naiveJob) {
	reserve := func(jobs []*naiveJob) {
		for _, j := range jobs {
			j.reserved = math.Inf(1)
			j.reserved = n.earliest(j)
		}
	}
	outlived := false
	for _, j := range n.running {
		outlived = outlived || j.start+j.predicted <= n.now
		j.predicted = estimate.Corrected(j.first, n.now-j.start, j.limit)
	}
	if outlived {
		slices.SortFunc(n.waiting, func(a, b *naiveJob) int { return cmp.Or(cmp.Compare(a.reserved, b.reserved), a.id-b.id) })
		for _, j := range n.waiting {
			j.reserved = math.Inf(1)
		}
		reserve(n.waiting)
	}
	n.sort()
	if ended {
		reserve(n.waiting)
	}
	n.waiting = append(n.waiting, arrivals...)
	reserve(arrivals)
	for _, j := range arrivals {
		j.promised = j.reserved
	}
	n.sort()
	for _, j := range slices.Clone(n.waiting) {
		if j.reserved == n.now {
			n.start(j)
		}
	}
}
