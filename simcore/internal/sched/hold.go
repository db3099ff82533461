package sched

import (
	"fmt"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/internal/formula"
)

// holds is the part of a Simulation that keeps jobs out of the queue while the condition Hold is true of them.
// To a rule such a job has been withdrawn, and on its release it comes back with its number.
type holds struct {
	// fresh has the jobs that have joined the queue since the last review, and watched all that may still wait or be held.
	fresh   []int
	watched map[int]watch
	// due is the earliest of the watches' times.
	due float64
	// count and work are of the held jobs, as the cluster has them for those that wait.
	count int
	work  float64
}

// A watch says when the condition may next change for a job, and since when the job has been held if it is.
type watch struct{ due, heldSince float64 }

// A job is taken to be held for ever after longestHold, or after weeklyHold if nothing that the condition reads outlasts a week.
const (
	weeklyHold  = 8 * 86400
	longestHold = 400 * 86400
)

// reviewHolds holds and releases the jobs for which that is due.
func (s *Simulation) reviewHolds() {
	h, c := &s.holds, &s.cluster
	c.now = s.now
	ids := h.fresh
	h.fresh = nil // A release adds to it, but that job has just been reviewed.
	if h.due <= s.now {
		h.due = math.Inf(1)
		for id, w := range h.watched {
			if w.due <= s.now {
				ids = append(ids, id)
			} else {
				h.due = min(h.due, w.due)
			}
		}
	}
	if len(ids) > 0 {
		c.observeMoment(s.now)
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if c.isWaiting(id) || c.progress[id].isHeld {
			s.reviewHold(id)
		} else {
			h.unwatch(id)
		}
	}
	h.fresh = ids[:0]
}

func (s *Simulation) reviewHold(id int) {
	h, c, condition := &s.holds, &s.cluster, s.setup.Hold
	values, since := c.fixedValues(id), c.waitingSince(id)
	copy(values[formula.Hour:], c.moment[formula.Hour:])
	holdsAt := func(time float64) bool {
		values[formula.Wait] = later(0, time-since)
		return condition.Priority(&values) == 1
	}
	w, isHeld := h.watched[id], holdsAt(s.now)
	switch wasHeld := c.progress[id].isHeld; {
	case isHeld && !wasHeld:
		w.heldSince = s.now
		s.hold(id)
	case wasHeld && !isHeld:
		s.release(id)
	}
	w.due = math.Inf(1)
	for _, variable := range formula.OfClock {
		if condition.Reads(variable) {
			w.due = min(w.due, s.setup.Clock.NextChange(variable, s.now))
		}
	}
	longest := float64(weeklyHold)
	if condition.Reads(formula.Wait) {
		w.due = firstChange(s.now, w.due, func(time float64) bool { return holdsAt(time) != isHeld })
	}
	if condition.Reads(formula.Wait) || !s.setup.Clock.RepeatsWeekly(condition) {
		longest = longestHold
	}
	h.watched[id] = w
	h.due = min(h.due, w.due)
	switch number := s.visits[id].task.Record().ID; {
	case isHeld && math.IsInf(w.due, 1):
		c.abort(fmt.Errorf("job %d is held for ever: from time %.10g on, nothing that hold reads changes it", number, s.now))
	case isHeld && s.now-w.heldSince > longest:
		c.abort(fmt.Errorf("job %d is held for ever: hold has been true of it for %.0f days", number, longest/86400))
	}
}

// firstChange returns the first time after now at which something has changed, or until if it has not by then.
// It finds a change that lasts until then or, with no end, for as long again as it took to come.
func firstChange(now, until float64, hasChanged func(time float64) bool) float64 {
	const farthest = 1e12
	low, high := now, until
	if math.IsInf(until, 1) {
		for high = now + 1; high < farthest && !hasChanged(high); {
			low, high = high, now+2*(high-now)
		}
	}
	if !hasChanged(high) {
		return until
	}
	for middle := (low + high) / 2; low < middle && middle < high; middle = (low + high) / 2 {
		if hasChanged(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

func (s *Simulation) hold(id int) {
	c := &s.cluster
	if id >= c.firstNew || slices.Contains(c.returned, id) {
		c.leave(id) // The rule has yet to put it in its queue.
		c.isDisturbed = true
	} else {
		c.withdraw(id)
	}
	c.progress[id].isHeld = true
	s.countHeld(id, 1)
}

func (s *Simulation) release(id int) {
	c := &s.cluster
	c.progress[id].isHeld = false
	c.jobs[id].expected = 0
	c.oldest = min(c.oldest, id)
	c.countWaiting(id, 1)
	c.released = append(c.released, id)
	c.isDisturbed = true
	s.countHeld(id, -1)
	s.noteQueued(s.visits[id].task)
}

func (s *Simulation) countHeld(id, sign int) {
	j := &s.cluster.jobs[id]
	s.holds.count += sign
	s.holds.work += float64(sign*j.need.Processors) * j.predicted
	if s.holds.count == 0 {
		s.holds.work = 0
	}
}

// unwatch forgets a job that neither waits nor is held.
func (h *holds) unwatch(id int) {
	delete(h.watched, id)
	if len(h.watched) == 0 {
		h.due = math.Inf(1)
	}
}
