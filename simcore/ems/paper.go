package ems

import (
	"context"
	"math"
)

// A metaScheduler chooses each segment's configuration.
type metaScheduler struct {
	*scenario
	// ctx is the run's. One choice on a large grid can take long, so it is cut short when that is cancelled.
	ctx         context.Context
	queues      *queueView
	down        []bool // by site
	largestNode int
	// impatience is the adaptive selector's price of waiting.
	impatience float64

	// The rest is scratch for one choice. The candidates point into byConfiguration.
	candidates      []*candidate
	byConfiguration []candidate
	proposals       []proposal // by width
}

// choose reports false if every site that could run the job is down.
func (m *metaScheduler) choose(j *job) (candidate, bool) {
	candidates := m.shortlist(j)
	if len(candidates) == 0 {
		return candidate{}, false
	}
	m.queues.newQuestion()
	if m.adaptive {
		candidates = m.rankAdaptively(j, candidates)
	} else {
		candidates = m.rankByPaper(j, candidates)
	}
	// What ties at every level goes to the first cluster of Table 2.
	return *candidates[0], true
}

// proposeByPaper is the filter of section 3.3.1 and the refinement of section 3.3.2.
func (m *metaScheduler) proposeByPaper(p *proposal, j *job, config configuration) {
	cluster := &m.grid.clusters[config.cluster]
	p.candidate, p.isViable = m.outline(j, config, cluster.walltime, m.stopsAtPhaseEnd(j))
	if j.model != nil {
		p.memory = kib(j.model[p.width] * p.level)
		return
	}
	minimum := j.nodeMemMin(p.width) * p.level
	switch {
	case m.urgent && j.sequentialKnown > 0:
		// A success refines the request, but never the filter.
		p.leastNode = conservativeMinimum(j.sequentialKnown, m.largestNode)
		p.memory = p.leastNode
		if j.afterSuccesses(p.width) > 0 || minimum > float64(p.memory) {
			p.memory = kib(minimum)
		}
	case minimum > 0:
		p.memory = kib(minimum)
	default:
		p.allocation = cluster.allocation
		p.memory = cluster.allocation
	}
}

// stopsAtPhaseEnd says that a segment ends where the job's memory changes, so that each can ask for just its own.
func (m *metaScheduler) stopsAtPhaseEnd(j *job) bool { return j.hasProfile && !m.urgent }

// rankByPaper is Table 1.
func (m *metaScheduler) rankByPaper(j *job, candidates []*candidate) []*candidate {
	efficiency := func(c *candidate) float64 { return m.efficiency(c, j.model != nil) }
	if m.urgent {
		candidates = keepBest(m.keepBestAfterWaiting(candidates, urgency{m.scenario}), efficiency)
		return keepBest(candidates, func(c *candidate) float64 { return -c.wait })
	}
	if j.hasScaling && j.model == nil {
		// Section 3.3.3: learn the sequential memory on as few processors as can be.
		candidates = keepBest(candidates, func(c *candidate) float64 { return -float64(c.width) })
	}
	candidates = m.keepBestAfterWaiting(keepBest(candidates, efficiency), promptness{})
	return keepBest(candidates, func(c *candidate) float64 { return float64(c.width) })
}

// efficiency is eq 4, with all weight on processors when memory use is not known.
func (s *scenario) efficiency(c *candidate, memoryKnown bool) float64 {
	allocation := s.grid.clusters[c.cluster].allocation
	processor := processorEfficiency(s.grid.widthOf(c.configuration), processorEquivalents(c.memory, allocation))
	if !memoryKnown {
		return processor
	}
	return overallEfficiency(c.evenness*memoryEfficiency(c.memory, c.memory, allocation), processor)
}

// urgency ranks by eq 3, on the site's walltime since refinement comes after ranking.
type urgency struct{ *scenario }

func (u urgency) factor(c *candidate, wait float64) float64 {
	return workDone(u.grid.clusters[c.cluster].walltime, u.grid.workRate(c.configuration), wait)
}

func (u urgency) longestWait(c *candidate, factor float64) float64 {
	if factor <= 0 {
		return math.Inf(1)
	}
	return u.grid.clusters[c.cluster].walltime * (u.grid.workRate(c.configuration)/factor - 1)
}

// promptness ranks by the wait alone.
type promptness struct{}

func (promptness) factor(_ *candidate, wait float64) float64        { return -wait }
func (promptness) longestWait(_ *candidate, factor float64) float64 { return -factor }
