package steering

import (
	"cmp"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/estimate"
)

// steersWhole reports whether a job's tasks are moved and recovered together.
func (g *grid) steersWhole(j *job) bool { return g.wholePlans && len(j.tasks) > 1 }

// recall is section 4.2.4 for a job that has lost a task: the job is submitted again,
// so its other unfinished tasks leave their sites too. It returns those.
func (g *grid) recall(j *job) []*task {
	tasks := j.placed()
	for _, t := range tasks {
		g.leave(t, g.now, "recalled")
		g.rewind(t)
		g.recoveries++
	}
	return tasks
}

// A proposal is what the optimiser has in mind for one task of a plan.
type proposal struct {
	task    *task
	staying estimate.Offer
	// to is nil if the task is to stay. offer is for wherever it is to be.
	to    *site
	offer estimate.Offer
}

// replan is section 4.2.2 for a job of several tasks. It carries out a new plan if the job as a whole gains by the margin.
func (g *grid) replan(j *job) {
	tasks := j.placed()
	tooEarly := func(t *task) bool { return !g.watched(t) }
	if j.replans >= g.maxMoves || len(tasks) < j.unfinished || slices.ContainsFunc(tasks, tooEarly) {
		return
	}
	proposals := g.propose(tasks)
	staying := whole(proposals, func(p proposal) estimate.Offer { return p.staying })
	proposed := whole(proposals, func(p proposal) estimate.Offer { return p.offer })
	if !g.objective.Prefers(proposed, staying, g.margin) {
		return
	}
	j.replans++
	for _, p := range proposals {
		// A task that ends before the job anyway gains it no time by moving.
		needed := g.objective == estimate.Cheap || p.staying.Time() > proposed.Time()
		if p.to != nil && needed {
			g.move(p.task, p.to, p.offer)
		}
	}
}

// propose finds each task a better site if there is one. The task that would end last chooses first,
// and each site's offers allow for the tasks already proposed for it.
func (g *grid) propose(tasks []*task) []proposal {
	proposals := make([]proposal, len(tasks))
	for i, t := range tasks {
		staying := g.staying(t)
		proposals[i] = proposal{task: t, staying: staying, offer: staying}
	}
	slices.SortStableFunc(proposals, func(a, b proposal) int { return cmp.Compare(b.staying.Time(), a.staying.Time()) })
	for i := range proposals {
		p := &proposals[i]
		to, offer := g.bestElsewhere(p.task)
		if to != nil && g.objective.Prefers(offer, p.staying, 0) {
			p.to, p.offer = to, offer
			to.proposed = append(to.proposed, p.task)
		}
	}
	for _, s := range g.sites {
		s.proposed = s.proposed[:0]
	}
	return proposals
}

// whole is a job's offer: it takes as long as its last task, and costs what they all do.
func whole(proposals []proposal, offerOf func(proposal) estimate.Offer) (job estimate.Offer) {
	for _, p := range proposals {
		offer := offerOf(p)
		job.Run = max(job.Run, offer.Time())
		job.Cost += offer.Cost
	}
	return job
}
