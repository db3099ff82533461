package ems

import (
	"context"
	"math"
)

// A metaScheduler chooses each segment's configuration, in the paper's three steps: filter, rank and refine.
type metaScheduler struct {
	*scenario
	// ctx is the run's. One choice on a large grid can take long, so it is cut short when that is cancelled.
	ctx         context.Context
	queues      *queueView
	down        []bool // by site
	largestNode int
	// impatience is the adaptive selector's price of waiting.
	impatience float64
	// candidates is scratch for one choice, with room for every configuration.
	candidates []candidate
}

// choose reports false if every site that could run the job is down, or the run is cancelled.
func (m *metaScheduler) choose(j *job) (plan, bool) {
	candidates := m.unbeatable(j)
	if len(candidates) == 0 {
		candidates = m.shortlist(j, m.grid.configurations)
	}
	isLastResort := len(candidates) == 0
	if isLastResort {
		candidates = m.lastResort(j)
	}
	candidates = m.atOpenSites(candidates)
	if len(candidates) == 0 {
		return plan{}, false
	}
	m.queues.newQuestion()
	var chosen candidate
	if m.adaptive {
		chosen = m.rankAdaptively(j, candidates)
	} else {
		chosen = m.rankByPaper(j, candidates)
	}
	if isLastResort {
		return m.app.refine(j, chosen, chosen.siteWalltime, false), true
	}
	return m.app.refine(j, chosen, m.longestSegment(j, chosen.configuration), m.stopsAtPhaseEnd(j)), true
}

// unbeatable is a short cut for Urgent jobs. If one of the fastest configurations would start at once,
// no slower one can rank above it by eq 3, and the fastest are returned. Otherwise none are.
func (m *metaScheduler) unbeatable(j *job) []candidate {
	if !m.urgent || m.isProbing(j) {
		return nil
	}
	candidates := m.atOpenSites(m.shortlist(j, m.grid.fastest))
	for i := range candidates {
		if m.queues.startsAtOnce(&candidates[i]) {
			return candidates
		}
	}
	return nil
}

// requestByPaper is the filter of section 3.3.1 and the request of section 3.3.2, for a job whose memory is not modelled.
func (m *metaScheduler) requestByPaper(j *job, config *configuration, level float64) (memory, leastNode int) {
	minimum := j.nodeMemMin(config.width) * level
	if m.urgent && j.sequentialKnown > 0 {
		// A success refines the request, but never the filter.
		leastNode = conservativeMinimum(j.sequentialKnown, m.largestNode)
		if j.afterSuccesses(config.width) == 0 && minimum <= float64(leastNode) {
			return leastNode, leastNode
		}
	}
	if minimum == 0 {
		return config.allocation, leastNode
	}
	return kib(minimum), leastNode
}

// stopsAtPhaseEnd says that a segment ends where the job's memory changes, so that each can ask for just its own.
func (m *metaScheduler) stopsAtPhaseEnd(j *job) bool { return j.hasProfile && !m.urgent }

// rankByPaper is Table 1.
func (m *metaScheduler) rankByPaper(j *job, candidates []candidate) candidate {
	if m.urgent {
		candidates = m.keepBestAfterWaiting(candidates, urgency{})
		return firstListed(keepBest(keepBest(candidates, efficient), prompt))
	}
	if j.hasScaling && j.model == nil {
		// Section 3.3.3: learn the sequential memory on as few processors as can be.
		candidates = keepBest(candidates, narrow)
	}
	candidates = m.keepBestAfterWaiting(keepBest(candidates, efficient), promptness{})
	return firstListed(keepBest(candidates, wide))
}

// efficiency is eq 4. The paper's selector puts all weight on processors when memory use is not known.
func (s *scenario) efficiency(j *job, config *configuration, memory int) float64 {
	processor := processorEfficiency(config.size, processorEquivalents(memory, config.allocation))
	if j.model == nil && !s.adaptive {
		return processor
	}
	// evenness is the share of the request that the mean process is expected to use.
	evenness := 1.0
	if j.model != nil {
		evenness = s.app.evenness(&j.arrival, config.size.Processors)
	}
	return overallEfficiency(evenness*memoryEfficiency(memory, memory, config.allocation), processor)
}

// urgency ranks by eq 3, on the site's walltime since refinement comes after ranking.
type urgency struct{}

func (urgency) factor(c *candidate, wait float64) float64 {
	return workDone(c.siteWalltime, c.workRate, wait)
}

func (urgency) longestWait(c *candidate, factor float64) float64 {
	if factor <= 0 {
		return math.Inf(1)
	}
	return c.siteWalltime * (c.workRate/factor - 1)
}

// promptness ranks by the wait alone.
type promptness struct{}

func (promptness) factor(_ *candidate, wait float64) float64        { return -wait }
func (promptness) longestWait(_ *candidate, factor float64) float64 { return -factor }
