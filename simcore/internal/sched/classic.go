package sched

import (
	"context"
	"math"

	"github.com/gridsweep/gridsweep/workloads"
)

// classic is a Simulation and a Cluster in one, for the run that sweeps repeat most: EASY in the order of arrival, on
// processors alone, with the estimates as they come. It keeps nothing for a job but its start, and takes half the time.
//
// It makes each pass in two steps, which together start the same jobs: the old queue after the finishes, and then each arrival.
// Real finishes only move the clock. What starts depends on the expected ends alone.
type classic struct {
	jobs       []workloads.Job
	starts     []float64
	backfilled []bool

	now  float64
	free int
	// running is sorted from the latest finish to the earliest, after a sentinel. Its last job is at top.
	running [mostStays]stay
	top     uint
	// head is the oldest waiting job, or none.
	head    int
	backlog backlog
	sizes   sizes

	// The head's reservation follows every start and finish, and is found again only when a job might backfill and it is stale.
	// Of the processors that are expected to be free at the shadow time, due come free just then, and spare are not needed.
	shadow     float64
	due, spare int
	// Unless the reservation is stale, no waiting job of at most refused processors can start.
	refused int
	opening opening
	// ends is a buffer for reserve.
	ends [mostStays]stay
	// givesUp says that more jobs run than a list is fast for, or that one is so short that rounding swallows it.
	givesUp bool
}

// A stay is a running job. Times are never negative, so they are kept as their bits, which compare faster.
type stay struct {
	finish, expected uint64
	size             int
}

// mostStays is a power of two, so that taking a place modulo it spares a check of the bounds at no cost.
const mostStays = 512

// run fills in a schedule. It reports false if it has given up or the context is cancelled.
func (m *classic) run(ctx context.Context, schedule *Schedule, processors int) bool {
	m.jobs, m.starts, m.backfilled = schedule.Jobs, schedule.Start, schedule.Backfilled
	clear(m.backfilled)
	m.free = processors
	m.running[0].finish = math.MaxUint64
	m.top = 0
	m.head = none
	m.backlog.reset()
	m.sizes = sizes{}
	m.givesUp = false
	m.cancelReservation()
	const jobsPerCheck = 1024
	for from := 0; from < len(m.jobs); from += jobsPerCheck {
		if m.givesUp || ctx.Err() != nil {
			return false
		}
		m.submit(from, min(from+jobsPerCheck, len(m.jobs)))
	}
	for m.head != none && !m.givesUp && ctx.Err() == nil {
		m.finishNext()
	}
	return m.head == none && !m.givesUp
}

// submit moves the clock to each of those jobs in turn, and starts or queues it.
func (m *classic) submit(from, to int) {
	for id := from; id < to; id++ {
		job := &m.jobs[id]
		submit := math.Float64bits(job.Submit) << 1 >> 1 // That turns -0 into 0.
		for m.running[m.top%mostStays].finish <= submit {
			m.finishNext()
		}
		m.now = math.Float64frombits(submit)
		if m.shadow <= m.now {
			m.pass()
		}
		switch {
		case job.Size > m.free:
			m.enqueue(id)
		case m.head == none:
			m.start(id)
		default:
			if m.isStale() {
				m.reserve()
				m.refused = m.free // The last pass would have made the reservation if any job of that size were waiting.
			}
			if oneIf(m.now+job.Estimate <= m.shadow)|oneIf(job.Size <= m.spare) == 0 {
				m.enqueue(id)
				continue
			}
			m.startBeside(id)
		}
	}
}

// oneIf compiles to no branch. Mispredicted branches take half of a run's time.
func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// finishNext moves the clock to the next finish, and makes a pass once no other job finishes then.
func (m *classic) finishNext() {
	ended := &m.running[m.top%mostStays]
	m.top--
	m.free += ended.size
	if m.head == none {
		return
	}
	shadow := math.Float64bits(m.shadow)
	isLater := oneIf(ended.expected > shadow)
	m.spare += ended.size & -isLater
	m.refused &= isLater - 1
	m.due -= ended.size & -oneIf(ended.expected == shadow)
	if m.running[m.top%mostStays].finish > ended.finish {
		m.now = math.Float64frombits(ended.finish)
		m.pass()
	}
}

func (m *classic) pass() {
	for m.head != none && m.jobs[m.head].Size <= m.free {
		m.start(m.head)
		m.dequeue(m.head)
		m.head = m.backlog.oldest()
		m.cancelReservation()
	}
	// A shadow time that has been reached depends on jobs that have outlived their estimates, so it moves with the clock.
	if m.shadow <= m.now {
		m.cancelReservation()
	}
	m.refused &= oneIf(m.isStale()) - 1
	for o := &m.opening; m.sizes.mayHave(m.refused, m.free); {
		if m.isStale() {
			m.reserve()
		}
		o.now, o.shadow = m.now, m.shadow
		o.free.processors, o.spare.processors, o.refused = uint32(m.free), uint32(m.spare), uint32(m.refused)
		id := m.backlog.first(nil, o)
		if id == none {
			break
		}
		m.startBeside(id)
		m.dequeue(id)
		o.isResumed = true
	}
	m.opening.isResumed = false
	m.refused = m.free
}

func (m *classic) enqueue(id int) {
	job := &m.jobs[id]
	m.head = int(min(uint(m.head), uint(id))) // As a uint, none is the largest.
	m.sizes.add(job.Size)
	m.backlog.push(entry{demand{math.Float64bits(job.Estimate), amount{processors: uint32(job.Size)}}, id})
}

func (m *classic) dequeue(id int) {
	size := m.jobs[id].Size
	m.sizes.remove(size)
	m.backlog.drop(id, uint32(size))
}

func (m *classic) start(id int) {
	job := &m.jobs[id]
	finish, expected := math.Float64bits(m.now+job.Runtime), math.Float64bits(m.now+job.Estimate)
	if min(finish, expected) == math.Float64bits(m.now) || m.top == mostStays-1 {
		m.givesUp = true
		return
	}
	m.starts[id] = m.now
	m.free -= job.Size
	m.top++
	// Most jobs are short, so they pass few others.
	place := m.top
	for ; m.running[(place-1)%mostStays].finish < finish; place-- {
		m.running[place%mostStays] = m.running[(place-1)%mostStays]
	}
	m.running[place%mostStays] = stay{finish, expected, job.Size}
}

// startBeside starts a job that cannot delay the head.
func (m *classic) startBeside(id int) {
	job := &m.jobs[id]
	expected, shadow := math.Float64bits(m.now+job.Estimate), math.Float64bits(m.shadow)
	m.spare -= job.Size & -oneIf(expected > shadow)
	m.due += job.Size & -oneIf(expected == shadow)
	m.refused = min(m.refused, m.free-job.Size)
	m.backfilled[id] = true
	m.start(id)
}

// isStale reports whether the head might start before the shadow time, as it does not need all that is due then.
func (m *classic) isStale() bool { return m.spare >= m.due }

func (m *classic) cancelReservation() {
	m.shadow = math.Inf(1)
	m.due, m.spare = 0, 0
}

// reserve finds the shadow time by quickselect. Few passes need one, so that costs less than keeping the expected ends sorted.
func (m *classic) reserve() {
	ends := m.running[1 : m.top+1]
	lacking := m.jobs[m.head].Size - m.free
	now := math.Float64bits(m.now)
	for {
		pivot := max(now, ends[len(ends)/2].expected)
		// Of the processors of the ends, before come free before the pivot, and all by then.
		before, all := 0, 0
		for i := range ends {
			end := &ends[i]
			before += end.size & -oneIf(end.expected < pivot)
			all += end.size & -oneIf(end.expected <= pivot)
		}
		if pivot == now {
			before = 0 // Jobs that are overdue are expected to end now.
		}
		// The search goes on among the ends in a span of time.
		from, span := uint64(0), pivot
		if all < lacking {
			lacking -= all
			from, span = pivot+1, math.MaxInt64-pivot
		} else if before < lacking {
			m.shadow, m.due, m.spare = math.Float64frombits(pivot), all-before, all-lacking
			return
		}
		kept := uint(0)
		for i := range ends {
			expected, to := ends[i].expected, &m.ends[kept%mostStays]
			to.size, to.expected = ends[i].size, expected
			kept += uint(oneIf(expected-from < span))
		}
		ends = m.ends[:kept]
	}
}
