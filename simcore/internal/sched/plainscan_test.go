package sched_test

import (
	"math"
	"slices"
	"sort"

	"github.com/gridsweep/gridsweep/workloads"
)

// This file is FCFS and EASY written the obvious way, over sorted slices.
// It is a twin of the fast scheduler, and the benchmarks' baseline.

type running struct {
	time float64
	job  int
}

type plainMachine struct {
	jobs   []workloads.Job
	starts []float64
	now    float64
	free   int
	queue  []int
	// byEnd and byEstimate hold the same jobs, in order of their real and their expected end.
	byEnd, byEstimate []running
}

// plainStarts returns each job's start time.
func plainStarts(jobs []workloads.Job, processors int, backfill bool) []float64 {
	m := &plainMachine{jobs: jobs, starts: make([]float64, len(jobs)), free: processors}
	for arrived := 0; arrived < len(jobs) || len(m.queue) > 0; {
		m.now = math.Inf(1)
		if arrived < len(jobs) {
			m.now = jobs[arrived].Submit
		}
		if len(m.byEnd) > 0 {
			m.now = min(m.now, m.byEnd[0].time)
		}
		for ; len(m.byEnd) > 0 && m.byEnd[0].time <= m.now; m.byEnd = m.byEnd[1:] {
			ended := m.byEnd[0].job
			i := slices.IndexFunc(m.byEstimate, func(r running) bool { return r.job == ended })
			m.byEstimate = slices.Delete(m.byEstimate, i, i+1)
			m.free += jobs[ended].Size
		}
		for ; arrived < len(jobs) && jobs[arrived].Submit <= m.now; arrived++ {
			m.queue = append(m.queue, arrived)
		}
		for ; len(m.queue) > 0 && jobs[m.queue[0]].Size <= m.free; m.queue = m.queue[1:] {
			m.start(m.queue[0])
		}
		if backfill && len(m.queue) > 0 {
			m.backfill()
		}
	}
	return m.starts
}

func (m *plainMachine) start(i int) {
	insert := func(list []running, time float64) []running {
		return slices.Insert(list, sort.Search(len(list), func(k int) bool { return list[k].time > time }), running{time, i})
	}
	m.starts[i] = m.now
	m.free -= m.jobs[i].Size
	m.byEnd = insert(m.byEnd, m.now+m.jobs[i].Runtime)
	m.byEstimate = insert(m.byEstimate, m.now+m.jobs[i].Estimate)
}

func (m *plainMachine) backfill() {
	shadow, spare := m.now, m.free-m.jobs[m.queue[0]].Size
	for _, r := range m.byEstimate {
		if spare >= 0 && r.time > shadow {
			break
		}
		shadow = max(shadow, r.time)
		spare += m.jobs[r.job].Size
	}
	kept := m.queue[:1]
	for _, i := range m.queue[1:] {
		job := &m.jobs[i]
		inTime := m.now+job.Estimate <= shadow
		if job.Size > m.free || !inTime && job.Size > spare {
			kept = append(kept, i)
			continue
		}
		m.start(i)
		if !inTime {
			spare -= job.Size
		}
	}
	m.queue = kept
}
