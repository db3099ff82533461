package dispatch

import "github.com/gridsweep/gridsweep/simcore/policy"

// FCFS starts jobs from the head of the queue while they fit.
func FCFS() Rule { return fcfs{} }

type fcfs struct{}

func (fcfs) pass(m *machine) {
	if m.free.Processors == 0 {
		return
	}
	m.rerank()
	for len(m.queue) > 0 && m.head().need.Within(m.free) {
		m.startAt(0)
	}
}

// EASY goes on from FCFS to start, in queue order, the jobs that cannot delay the head.
func EASY() Rule { return easy{} }

// EASYShortestFirst is EASY that tries the shortest of those jobs first.
func EASYShortestFirst() Rule { return easy{shortestFirst: true} }

type easy struct{ shortestFirst bool }

func (e easy) pass(m *machine) {
	fcfs{}.pass(m)
	if len(m.queue) < 2 || m.free.Processors == 0 {
		return
	}
	m.correct(false)
	shadow, spare := m.reserve(m.queue[0].need)
	// Each start only tightens the test, so taking the first that passes, again and again, is the
	// same as one walk in order. It is quicker too: of thousands that pass, mostly one starts.
	for m.free.Processors > 0 {
		i := e.next(m, shadow, spare)
		if i == 0 {
			return
		}
		if m.now+m.queue[i].predicted > shadow {
			spare = spare.Minus(m.queue[i].need)
		}
		m.startAt(i)
	}
}

// next finds the first job that fits now, and either ends by the shadow time or uses only what is spare. It returns 0 for none.
func (e easy) next(m *machine, shadow float64, spare policy.Resources) (first int) {
	queue, now, free := m.queue, m.now, m.free
	for i := 1; i < len(queue); i++ {
		w := &queue[i]
		if !w.need.Within(free) || now+w.predicted > shadow && !w.need.Within(spare) {
			continue
		}
		if !e.shortestFirst && m.Order != WFP {
			return i
		}
		if first == 0 || e.before(w, &queue[first]) {
			first = i
		}
	}
	return first
}

func (e easy) before(a, b *waiter) bool {
	if e.shortestFirst && a.predicted != b.predicted {
		return a.predicted < b.predicted
	}
	return a.before(b)
}

// reserve finds the earliest start of a need, and what is free then beyond it. A job past its request is expected to end now.
func (m *machine) reserve(need policy.Resources) (shadow float64, spare policy.Resources) {
	shadow, spare = m.now, m.free
	for i := len(m.running) - 1; i >= 0 && (!need.Within(spare) || m.running[i].end <= shadow); i-- {
		shadow, spare = max(shadow, m.running[i].end), spare.Plus(m.need(m.running[i].job))
	}
	return shadow, spare.Minus(need)
}
