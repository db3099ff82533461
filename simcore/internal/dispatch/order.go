package dispatch

import (
	"cmp"
	"slices"
)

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

func (o Order) rank(w *waiter, waited float64) float64 {
	switch o {
	case Shortest:
		return w.predicted
	case Longest:
		return -w.predicted
	case SmallestArea:
		return w.predicted * float64(w.need.Processors)
	case WFP:
		return -wfp(waited, w.predicted, w.need.Processors)
	}
	return 0
}

// wfp is the priority (wait / predicted runtime)³ · size, which favours large, short and old jobs.
func wfp(waited, predicted float64, size int) float64 {
	x := waited / predicted
	return x * x * x * float64(size)
}

func byRank(a, b waiter) int { return cmp.Or(cmp.Compare(a.rank, b.rank), a.job-b.job) }

// rerank updates the ranks of WFP. Those of the other orders never change, so their queue is always sorted.
func (m *machine) rerank() {
	if m.Order != WFP {
		return
	}
	for i := range m.queue {
		w := &m.queue[i]
		w.rank = WFP.rank(w, m.now-m.Jobs[w.job].Submit)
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
			if m.queue[i].rank <= m.queue[first].rank && byRank(m.queue[i], m.queue[first]) < 0 {
				first = i
			}
		}
		m.queue[0], m.queue[first] = m.queue[first], m.queue[0]
	}
	return &m.queue[0]
}
