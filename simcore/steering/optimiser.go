package steering

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/estimate"
)

// poll is one round of the steering service: monitor, recover, then optimise. What
// follows it goes by the speeds and failures seen here, and never by a job's real work.
func (g *grid) poll() {
	g.polls++
	for _, s := range g.sites {
		s.seenSpeed, s.seenDown = s.speed, s.down
		for _, j := range s.running {
			if j.furthest = max(j.furthest, j.done); g.strategy == checkpoint {
				j.saved = j.done
			}
			g.noteProgress(j, g.now)
		}
	}
	homeless := g.homeless
	g.homeless = nil
	for _, j := range homeless {
		g.place(j)
	}
	if g.strategy == stay {
		return
	}
	for _, s := range g.sites {
		// The last in a queue has the most to gain, so those ahead are asked only while jobs keep leaving.
		for i := len(s.waiting) - 1; i >= 0; i-- {
			if j := s.waiting[i]; g.mayMove(j) && !g.reconsider(j, g.queueTime(s, s.waiting[:i])) {
				break
			}
		}
		for _, j := range slices.Clone(s.running) {
			if g.mayMove(j) {
				g.reconsider(j, 0)
			}
		}
	}
}

func (g *grid) mayMove(j *job) bool { return j.moves < g.maxMoves && g.now >= j.fetched+g.decisionTime }

// place sends a job to the best site, or leaves it for the next poll.
func (g *grid) place(j *job) {
	if to, offer := g.bestElsewhere(j); to != nil {
		g.send(j, to, offer.Transfer)
	} else {
		g.homeless = append(g.homeless, j)
	}
}

// reconsider moves a job if another site beats staying, and reports whether it did.
func (g *grid) reconsider(j *job, queueTime float64) bool {
	left := j.expected() - j.done
	staying := estimate.Offer{Queue: queueTime, Run: left / j.site.seenSpeed, Cost: left * j.site.price}
	to, offer := g.bestElsewhere(j)
	if to == nil || !g.objective.Prefers(offer, staying, g.margin) {
		return false
	}
	g.leave(j, g.now, "moved")
	g.rewind(j)
	g.send(j, to, offer.Transfer)
	j.moves++
	g.moves++
	return true
}

// expected is the job's whole work as the service sees it.
func (j *job) expected() float64 {
	return estimate.Corrected(j.predicted, max(j.done, j.furthest), j.known.Requested)
}

// bestElsewhere returns nil if no other site is up and has the quota.
func (g *grid) bestElsewhere(j *job) (best *site, bestOffer estimate.Offer) {
	left, size := j.expected()-j.saved, g.inputSize
	if j.saved > 0 {
		size += g.checkpointSize
	}
	for _, s := range g.sites {
		if s == j.site || s.seenDown || !s.affords(left) {
			continue
		}
		offer := estimate.Offer{Transfer: estimate.Transfer(size, s.bandwidth), Run: left / s.seenSpeed, Cost: left * s.price}
		// The queue shortens while the files travel.
		offer.Queue = max(0, g.queueTime(s, s.waiting, s.fetching)-offer.Transfer)
		if best == nil || g.objective.Prefers(offer, bestOffer, 0) {
			best, bestOffer = s, offer
		}
	}
	return best, bestOffer
}

// affords reports whether the quota covers some work as well as what is expected of the site's jobs.
func (s *site) affords(work float64) bool {
	if math.IsInf(s.quota, 1) {
		return true
	}
	for _, j := range s.jobs() {
		work += j.expected() - j.done
	}
	return s.used+work <= s.quota
}

// queueTime is how long a job would wait behind the running jobs and those ahead.
func (g *grid) queueTime(s *site, ahead ...[]*job) float64 {
	g.tasks = g.tasks[:0]
	add := func(jobs []*job) {
		for _, j := range jobs {
			g.tasks = append(g.tasks, estimate.Task{Size: 1, Predicted: j.expected(), Elapsed: j.done})
		}
	}
	add(s.running)
	for _, jobs := range ahead {
		add(jobs)
	}
	if len(g.tasks) < s.slots {
		return 0
	}
	return estimate.QueueReplay(g.tasks[:len(s.running)], g.tasks[len(s.running):], 1, s.slots) / s.seenSpeed
}
