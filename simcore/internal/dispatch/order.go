package dispatch

import "slices"

// An Order ranks the queue. Ties go to the older job.
type Order int

// The orders.
const (
	Arrival Order = iota
	Shortest
	Longest
	SmallestArea
	WFP
)

// OrderNames are the orders as a spec writes them.
var OrderNames = []string{Arrival: "arrival", Shortest: "shortest", Longest: "longest", SmallestArea: "smallest-area", WFP: "wfp"}

// rank is that of a job that has just arrived.
func (o Order) rank(w *waiter) float64 {
	switch o {
	case Shortest:
		return w.predicted
	case Longest:
		return -w.predicted
	case SmallestArea:
		return w.predicted * float64(w.need.Processors)
	}
	return 0
}

// wfp is the priority (wait / predicted runtime)³ · size, which favours large, short and old jobs.
func wfp(waited, predicted float64, size int) float64 {
	x := waited / predicted
	return x * x * x * float64(size)
}

func (w *waiter) before(other *waiter) bool {
	return w.rank < other.rank || w.rank == other.rank && w.job < other.job
}

func byRank(a, b waiter) int {
	if a.before(&b) {
		return -1
	}
	return 1
}

// rerank updates the ranks of WFP. Those of the other orders never change, so their queue is always sorted.
func (m *machine) rerank() {
	if m.Order != WFP {
		return
	}
	for i := range m.queue {
		w := &m.queue[i]
		w.rank = -wfp(m.now-m.Jobs[w.job].Submit, w.predicted, w.need.Processors)
	}
}

func (m *machine) sortQueue() {
	if m.Order == WFP {
		m.rerank()
		slices.SortFunc(m.queue, byRank)
	}
}

// head puts the first job by rank at the front, which costs less than sorting.
func (m *machine) head() *waiter {
	if m.Order == WFP {
		first := 0
		for i := range m.queue {
			if m.queue[i].before(&m.queue[first]) {
				first = i
			}
		}
		m.queue[0], m.queue[first] = m.queue[first], m.queue[0]
	}
	return &m.queue[0]
}
