package dispatch

import (
	"cmp"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/policy"
)

// FCFS starts jobs from the head of the queue while they fit.
func FCFS() Rule { return fcfs{} }

type fcfs struct{}

func (fcfs) pass(m *machine) {
	if m.free.Processors == 0 {
		return
	}
	m.rerank()
	for len(m.queue) > 0 && m.head().need.Within(m.free) {
		m.start(m.queue[0].job)
		m.queue = m.queue[1:]
	}
}

// EASY goes on from FCFS to start, in queue order, the jobs that cannot delay the head.
func EASY() Rule { return &easy{order: byRank} }

// EASYShortestFirst is EASY that tries the shortest of those jobs first.
func EASYShortestFirst() Rule {
	return &easy{order: func(a, b waiter) int { return cmp.Or(cmp.Compare(a.predicted, b.predicted), byRank(a, b)) }}
}

type easy struct {
	order      func(a, b waiter) int
	candidates []waiter
}

func (e *easy) pass(m *machine) {
	fcfs{}.pass(m)
	if len(m.queue) < 2 || m.free.Processors == 0 {
		return
	}
	m.correct(false)
	shadow, spare := m.reserve(m.queue[0].need)
	admits := func(w *waiter) bool {
		return w.need.Within(m.free) && (m.now+w.predicted <= shadow || w.need.Within(spare))
	}
	// Each start only tightens the test, so the few jobs that pass it now are all that need sorting.
	e.candidates = e.candidates[:0]
	for i := 1; i < len(m.queue); i++ {
		if admits(&m.queue[i]) {
			e.candidates = append(e.candidates, m.queue[i])
		}
	}
	if len(e.candidates) == 0 {
		return
	}
	slices.SortFunc(e.candidates, e.order)
	for i := range e.candidates {
		if w := &e.candidates[i]; admits(w) {
			if m.now+w.predicted > shadow {
				spare = spare.Minus(w.need)
			}
			m.start(w.job)
		}
	}
	m.dropStarted()
}

// reserve finds the earliest start of a need, and what is free then beyond it. A job past its request is expected to end now.
func (m *machine) reserve(need policy.Resources) (shadow float64, spare policy.Resources) {
	shadow, spare = m.now, m.free
	for i := len(m.running) - 1; i >= 0 && (!need.Within(spare) || m.running[i].end <= shadow); i-- {
		shadow, spare = max(shadow, m.running[i].end), spare.Plus(m.need(m.running[i].job))
	}
	return shadow, spare.Minus(need)
}
