package steering

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/estimate"
)

// poll is one round of the steering service. What follows the monitor
// goes by the speeds and failures that it saw, and never by a task's real work.
func (g *grid) poll() {
	g.polls++
	g.monitor()
	g.recoverLost()
	if g.strategy != stay {
		g.optimise()
	}
}

// monitor notes each site's state and each running task's progress, which under checkpoint it also saves.
func (g *grid) monitor() {
	for _, s := range g.sites {
		s.seenSpeed, s.seenDown = s.speed, s.down
		for _, t := range s.running {
			t.furthest = max(t.furthest, t.done)
			if g.strategy == checkpoint {
				t.saved = t.done
			}
			g.noteProgress(t, g.now)
		}
	}
}

// recoverLost places the homeless tasks, and with them the rest of each broken job that is steered as a whole.
func (g *grid) recoverLost() {
	homeless := g.homeless
	g.homeless = nil
	var recalled []*task
	for _, t := range homeless {
		if t.job.broken && g.steersWhole(t.job) && !g.cancelled() {
			recalled = append(recalled, g.recall(t.job)...)
		}
		t.job.broken = false
	}
	for _, t := range append(homeless, recalled...) {
		g.place(t)
	}
}

// optimise moves the tasks and plans that would gain by it.
func (g *grid) optimise() {
	for _, s := range g.sites {
		// The last in a queue has the most to gain, so those ahead are asked only while tasks keep leaving.
		for i := len(s.waiting) - 1; i >= 0; i-- {
			t := s.waiting[i]
			if g.mayMove(t) && !g.reconsider(t) {
				break
			}
		}
		for _, t := range slices.Clone(s.running) {
			if g.mayMove(t) {
				g.reconsider(t)
			}
		}
	}
	g.plans = slices.DeleteFunc(g.plans, func(j *job) bool { return j.unfinished == 0 })
	for _, j := range g.plans {
		if !g.cancelled() {
			g.replan(j)
		}
	}
}

// mayMove reports whether a task may move on its own.
func (g *grid) mayMove(t *task) bool {
	return t.moves < g.maxMoves && g.watched(t) && !g.steersWhole(t.job) && !g.cancelled()
}

// watched reports whether a task has been at its site for decision_time.
func (g *grid) watched(t *task) bool { return g.now >= t.fetched+g.decisionTime }

// place sends a task to the best site, or leaves it for the next poll.
func (g *grid) place(t *task) {
	to, offer := g.bestElsewhere(t)
	if to == nil {
		g.homeless = append(g.homeless, t)
		return
	}
	g.send(t, to, offer)
}

// staying is the offer of the site that a task is at.
func (g *grid) staying(t *task) estimate.Offer {
	left := t.expected() - t.done
	offer := estimate.Offer{Run: left / t.site.seenSpeed, Cost: left * t.site.price}
	if !t.started() {
		offer.Queue = g.queueTime(t.site, t)
	}
	return offer
}

// reconsider moves a task if another site beats staying, and reports whether it did.
func (g *grid) reconsider(t *task) bool {
	to, offer := g.bestElsewhere(t)
	if to == nil || !g.objective.Prefers(offer, g.staying(t), g.margin) {
		return false
	}
	g.move(t, to, offer)
	return true
}

func (g *grid) move(t *task, to *site, offer estimate.Offer) {
	g.leave(t, g.now, "moved")
	g.rewind(t)
	g.send(t, to, offer)
	t.moves++
	g.moves++
}

// expected is the task's whole work as the service sees it.
func (t *task) expected() float64 {
	return estimate.Corrected(t.predicted, max(t.done, t.furthest), t.job.known.Requested)
}

// bestElsewhere returns nil if no other site is up and has the quota, or once the run is cancelled.
func (g *grid) bestElsewhere(t *task) (best *site, bestOffer estimate.Offer) {
	if g.cancelled() {
		return nil, bestOffer
	}
	left := t.expected() - t.saved
	size := g.inputSize
	if t.saved > 0 {
		size += g.checkpointSize
	}
	for _, s := range g.sites {
		if s == t.site || s.seenDown || !s.affords(left) {
			continue
		}
		offer := estimate.Offer{Transfer: estimate.Transfer(size, s.bandwidth), Run: left / s.seenSpeed, Cost: left * s.price}
		// The queue shortens while the files travel.
		offer.Queue = max(0, g.queueTime(s, t)-offer.Transfer)
		if best == nil || g.objective.Prefers(offer, bestOffer, 0) {
			best, bestOffer = s, offer
		}
	}
	return best, bestOffer
}

// affords reports whether the quota covers some work as well as what is expected of the site's tasks.
func (s *site) affords(work float64) bool {
	if math.IsInf(s.quota, 1) {
		return true
	}
	for _, t := range s.tasks() {
		work += t.expected() - t.done
	}
	for _, t := range s.proposed {
		work += t.expected() - t.saved
	}
	return s.used+work <= s.quota
}
