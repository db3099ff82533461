package sched

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/policy"
)

// A line is the queue as a slice, for the rules that read all of it. Under fixed
// ranks and no threshold it is always in order; otherwise only after sort.
type line struct {
	waiters []waiter
	// order is nil for that of arrival.
	order *formula.Formula
	// ranks is set if the order's ranks change. Its rows are the waiting jobs, and rowOf has each job's.
	ranks *ranking
	rowOf []int
}

// A waiter is a job in a line.
type waiter struct {
	job       int
	need      policy.Resources
	predicted float64
	priority  float64
	reserved  float64 // its planned start, under the conservative rule
}

func newLine(order *formula.Formula) line {
	if order.IsArrival() {
		return line{}
	}
	l := line{order: order}
	if !order.IsFixed() {
		ranks := newRanking(order)
		l.ranks = &ranks
	}
	return l
}

func byPriority(a, b waiter) int {
	switch {
	case a.priority == b.priority:
		return a.job - b.job
	case a.priority > b.priority:
		return -1
	}
	return 1
}

// admit adds the jobs that arrived after the last pass.
func (l *line) admit(c *Cluster) {
	old := len(l.waiters)
	for id := c.firstNew; id < len(c.jobs); id++ {
		j := &c.jobs[id]
		w := waiter{job: id, need: j.need, predicted: j.predicted, reserved: math.Inf(1)}
		if l.ranks != nil {
			l.rowOf = append(l.rowOf, len(l.ranks.jobs))
			l.ranks.append(c, id)
		} else if l.order != nil {
			values := c.fixedValues(id)
			w.priority = l.order.Priority(&values)
		}
		l.waiters = append(l.waiters, w)
	}
	if l.order != nil && l.ranks == nil {
		l.merge(old)
	}
}

// merge sorts the waiters from a place on in among the others, which are in order.
func (l *line) merge(from int) {
	arrivals := slices.Clone(l.waiters[from:])
	slices.SortFunc(arrivals, byPriority)
	for before, w := range slices.Backward(arrivals) {
		place, _ := slices.BinarySearchFunc(l.waiters[:from], w, byPriority)
		copy(l.waiters[place+before+1:], l.waiters[place:from])
		l.waiters[place+before] = w
		from = place
	}
}

// sort puts the line in the order that holds now.
func (l *line) sort(c *Cluster) {
	if l.order == nil || l.ranks == nil && c.config.Threshold == nil {
		return
	}
	if l.ranks != nil {
		l.ranks.rank(c, 0, len(l.ranks.jobs))
		priorities := l.ranks.table.Priorities()
		for i := range l.waiters {
			w := &l.waiters[i]
			w.priority = priorities[l.rowOf[w.job]]
		}
	}
	for i := range l.waiters {
		// An overdue job is older than any that is not, so it also wins a tie with one that has this priority.
		if c.isOverdue(l.waiters[i].job) {
			l.waiters[i].priority = math.Inf(1)
		}
	}
	slices.SortFunc(l.waiters, byPriority)
}

// dropStarted removes the jobs that the current pass has started.
func (l *line) dropStarted(c *Cluster) {
	if len(c.started) == 0 {
		return
	}
	l.waiters = slices.DeleteFunc(l.waiters, func(w waiter) bool { return c.hasStarted(w.job) })
	if l.ranks == nil {
		return
	}
	for _, id := range c.started {
		row := l.rowOf[id]
		moved := l.ranks.jobs[len(l.ranks.jobs)-1]
		l.ranks.remove(row)
		l.rowOf[moved] = row
	}
}
