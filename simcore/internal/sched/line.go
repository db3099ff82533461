package sched

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/policy"
)

// A line is the queue as a slice, for the rules that read all of it. With priorities that are
// fixed on arrival and no threshold it is always sorted. Otherwise it is sorted only after a call of sort.
type line struct {
	waiters []waiter
	// order is nil for the order of arrival.
	order *formula.Formula
	// ranks is nil unless priorities change while jobs wait. It has a row for each waiting job, and rowOf gives a job's row.
	ranks *ranking
	rowOf []int
	// isTwin says of each job that it has the same needs as the job before it, and will always have the same priority.
	isTwin []bool
	// arrivals is a buffer.
	arrivals []waiter
}

// A waiter is a job in a line, or several twins with consecutive numbers.
type waiter struct {
	job, count int
	need       policy.Resources
	predicted  float64
	priority   float64
	reserved   float64 // its planned start, under the conservative rule
}

// newLine returns an empty line. One that ranksRunning follows the work of the jobs that run.
func newLine(order *formula.Formula, ranksRunning bool) line {
	if order.IsArrival() {
		return line{}
	}
	l := line{order: order}
	if !order.IsFixed() || ranksRunning && order.Reads(whileRunning...) {
		ranks := newRanking(order, ranksRunning)
		l.ranks = &ranks
	}
	return l
}

func (w *waiter) isAhead(other *waiter) bool {
	return w.priority > other.priority || w.priority == other.priority && w.job < other.job
}

func byPriority(a, b waiter) int {
	if a.isAhead(&b) {
		return -1
	}
	return 1
}

// appendArrivals appends, oldest first, the jobs that arrived after the last pass. They are then to be added.
func (l *line) appendArrivals(waiters []waiter, c *Cluster, joinTwins bool) []waiter {
	for id := c.firstNew; id < len(c.jobs); id++ {
		if l.ranks != nil {
			l.rowOf = append(l.rowOf, none)
		}
		l.isTwin = append(l.isTwin, joinTwins && id > 0 && l.areTwins(c, id-1, id))
		if !c.isWaiting(id) {
			continue
		}
		last := len(waiters)
		waiters = append(waiters, waiter{})
		l.enter(&waiters[last], c, id)
		if id > c.firstNew && l.isTwin[id] {
			waiters = waiters[:last]
			waiters[last-1].count++
		}
	}
	return waiters
}

// enter makes an empty waiter that of a job which is about to be added.
func (l *line) enter(w *waiter, c *Cluster, id int) {
	j := &c.jobs[id]
	w.job = id
	w.count = 1
	w.need = j.need
	w.predicted = j.predicted
	w.reserved = math.Inf(1)
	if l.ranks != nil {
		l.rowOf[id] = len(l.ranks.jobs)
		l.ranks.append(c, id)
		w.priority = math.Inf(-1)
	} else if l.order != nil {
		var values formula.Values
		c.fillValues(&values, id)
		w.priority = l.order.Priority(&values)
	}
}

// addArrivals adds the jobs that arrived after the last pass, and joins no twins.
func (l *line) addArrivals(c *Cluster) {
	l.arrivals = l.appendArrivals(l.arrivals[:0], c, false)
	l.add(l.arrivals)
}

// readmit puts back a job that waits again. Under the conservative rule it is due at that time.
func (l *line) readmit(c *Cluster, id int, due float64) {
	var w waiter
	l.enter(&w, c, id)
	w.reserved = due
	place := len(l.waiters)
	if l.ranks == nil {
		place, _ = slices.BinarySearchFunc(l.waiters, w, byPriority)
	}
	l.waiters = slices.Insert(l.waiters, place, w)
}

// follow takes in the jobs that have returned, or were withdrawn or released, since the last pass. No twins may be joined.
func (l *line) follow(c *Cluster) {
	l.drop(c, c.withdrawn)
	for _, id := range c.returned {
		if c.isWaiting(id) {
			l.readmit(c, id, c.jobs[id].start)
		}
	}
	for _, id := range c.released {
		l.readmit(c, id, math.Inf(1))
	}
}

func (l *line) areTwins(c *Cluster, a, b int) bool {
	first, second := &c.jobs[a], &c.jobs[b]
	switch {
	case first.need != second.need || first.predicted != second.predicted:
		return false
	case l.order == nil:
		return true
	case first.submit != second.submit && (c.config.Threshold != nil || l.order.Reads(formula.Wait)):
		return false
	case c.users != nil && c.users.of(a) != c.users.of(b):
		return false
	}
	ofFirst, ofSecond := c.fixedValues(a), c.fixedValues(b)
	l.order.ZeroUnread(&ofFirst)
	l.order.ZeroUnread(&ofSecond)
	return ofFirst == ofSecond
}

// add puts arrivals in the line, and may reorder them.
func (l *line) add(arrivals []waiter) {
	from := len(l.waiters)
	l.waiters = append(l.waiters, arrivals...)
	if l.order == nil || l.ranks != nil {
		return
	}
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
		priorities, waiters, rowOf := l.ranks.table.Priorities(), l.waiters, l.rowOf
		for i := range waiters {
			w := &waiters[i]
			w.priority = priorities[rowOf[w.job]]
		}
	}
	for i := 0; c.config.Threshold != nil && i < len(l.waiters); i++ {
		// An overdue job is older than those that have merely waited less, so it also wins a tie with one that has this priority.
		if c.isOverdue(l.waiters[i].job) {
			l.waiters[i].priority = math.Inf(1)
		}
	}
	resort(l.waiters)
}

// resort sorts waiters of which mostly few are out of place, since priorities change little from pass to pass.
func resort(waiters []waiter) {
	// Past this much shifting, a real sort is cheaper.
	budget := 16 * len(waiters)
	for i := 1; i < len(waiters); i++ {
		if waiters[i-1].isAhead(&waiters[i]) {
			continue
		}
		budget -= moveUp(waiters, i)
		if budget < 0 {
			slices.SortFunc(waiters, byPriority)
			return
		}
	}
}

// moveUp takes a waiter to its place among the sorted ones before it, and returns how many it has passed.
func moveUp(waiters []waiter, from int) int {
	w := waiters[from]
	place := from
	for ; place > 0 && w.isAhead(&waiters[place-1]); place-- {
		waiters[place] = waiters[place-1]
	}
	waiters[place] = w
	return from - place
}

// drop removes the jobs that wait no more, which are those given, from a line in which no twins are joined.
func (l *line) drop(c *Cluster, ids []int) {
	if len(ids) > 0 {
		l.waiters = slices.DeleteFunc(l.waiters, func(w waiter) bool { return !c.isWaiting(w.job) })
		l.forget(ids)
	}
}

// forget drops the rows of jobs that have left the line.
func (l *line) forget(ids []int) {
	if l.ranks == nil {
		return
	}
	for _, id := range ids {
		row := l.rowOf[id]
		moved := l.ranks.jobs[len(l.ranks.jobs)-1]
		l.ranks.remove(row)
		l.rowOf[moved] = row
	}
}

// admitAndDismiss brings a line that has the running jobs up to date with those that have come and gone.
func (l *line) admitAndDismiss(c *Cluster) {
	for _, id := range c.ended {
		l.dismiss(id)
	}
	if c.isDisturbed {
		for _, id := range slices.Concat(c.withdrawn, c.returned) {
			if !c.isWaiting(id) {
				l.dismiss(id)
			}
		}
		for _, id := range c.released {
			l.readmit(c, id, math.Inf(1))
		}
	}
	switch len(c.jobs) - c.firstNew {
	case 0:
	case 1:
		// Most jobs come alone, and a walk to the place costs less than a search and a copy.
		last := len(l.waiters)
		l.waiters = l.appendArrivals(l.waiters, c, false)
		if l.ranks == nil && last < len(l.waiters) {
			moveUp(l.waiters, last)
		}
	default:
		l.addArrivals(c)
	}
}

func (l *line) dismiss(id int) {
	place := 0
	for l.waiters[place].job != id {
		place++
	}
	l.waiters = slices.Delete(l.waiters, place, place+1)
	l.forget([]int{id})
}
