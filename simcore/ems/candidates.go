package ems

import (
	"math"
	"slices"
)

// A candidate is a configuration with the segment that it would run.
type candidate struct {
	configuration
	to       float64 // the job's work done at the segment's end
	lead     float64 // s before work resumes
	walltime float64
	// level is the highest phase memory in the segment as far as the selector knows.
	level  float64
	memory int // requested for each process
	// evenness is the share of the request that the mean process is expected to use.
	evenness float64
	// rank is what the selector puts first, and wait the estimate, once it has been asked for.
	rank, wait float64
}

// outline plans the longest segment of at most that walltime, which stops at the end of the phase if asked to.
// It reports false if a job that cannot checkpoint would not end in it.
func (s *scenario) outline(j *job, config configuration, longest float64, toPhaseEnd bool) (candidate, bool) {
	c := candidate{configuration: config, to: j.work, evenness: 1}
	speedup := s.grid.workRate(config)
	if j.model != nil {
		c.evenness = s.app.evenness(&j.arrival, s.app.widths[config.width].Processors)
	}
	if j.lastWidth >= 0 && j.lastWidth != config.width {
		c.lead = s.app.reconfigureCost
	}
	if c.lead+(j.work-j.done)/speedup > longest {
		if !s.app.checkpoints {
			return c, false
		}
		c.to = min(j.work, j.done+computationCompleted(longest-c.lead-s.app.checkpointCost, speedup))
	}
	if toPhaseEnd && s.app.checkpoints {
		c.to = min(c.to, s.app.phaseEnd(j.work, j.done))
	}
	// A segment lasts at least a millisecond, so that the clock always moves.
	c.walltime = max(c.lead+(c.to-j.done)/speedup, 1e-3)
	if c.to < j.work {
		c.walltime += s.app.checkpointCost
	}
	c.level = j.levelAsKnown(s.app.peakLevel(j.work, j.done, c.to))
	return c, true
}

// An outlined is the last outline made at one width.
type outlined struct {
	longest, workRate float64
	candidate
	ok bool
}

// sharedOutline is outline for the job being placed. Clusters of the same walltime and performance get the same answer, so it is made once.
func (m *metaScheduler) sharedOutline(j *job, config configuration, longest float64) (candidate, bool) {
	last := &m.outlines[config.width]
	workRate := m.grid.workRate(config)
	if last.longest != longest || last.workRate != workRate {
		last.candidate, last.ok = m.outline(j, config, longest, j.hasProfile && !m.urgent)
	}
	last.longest = longest
	last.workRate = workRate
	last.configuration = config
	return last.candidate, last.ok
}

// A proposer plans a configuration's segment and request. It reports false to filter the configuration out.
type proposer func(j *job, config configuration) (candidate, bool)

// shortlist is the filter: the configurations whose nodes hold what would be requested.
// It is empty only while the sites that could run the job are down, or once the run is cancelled.
func (m *metaScheduler) shortlist(j *job, propose proposer) []candidate {
	m.candidates = m.candidates[:0]
	clear(m.outlines)
	for i, config := range m.grid.configurations {
		if i%lookEvery == lookEvery-1 && m.ctx.Err() != nil {
			return nil
		}
		if c, ok := propose(j, config); ok && c.memory <= config.largest {
			m.candidates = append(m.candidates, c)
		}
	}
	if len(m.candidates) == 0 {
		m.lastResort(j)
	}
	if !slices.Contains(m.down, true) {
		return m.candidates
	}
	open := m.candidates[:0]
	for _, c := range m.candidates {
		if !m.down[m.grid.clusters[c.cluster].site] {
			open = append(open, c)
		}
	}
	return open
}

// lastResort is for a job that doubling has taken past every node: it asks for all the
// memory there is, wherever that is more than has failed. Some such place holds every job.
func (m *metaScheduler) lastResort(j *job) {
	for _, config := range m.grid.configurations {
		if m.ctx.Err() != nil {
			return
		}
		c, ok := m.outline(j, config, m.grid.clusters[config.cluster].walltime, false)
		c.memory = config.largest
		if ok && float64(c.memory)/c.level > j.insufficient(c.width) {
			m.candidates = append(m.candidates, c)
		}
	}
}

// tolerance is how near two factors must be to rank as equal.
const tolerance = 1e-9

// keepBest keeps the candidates whose factor is the highest: one level of Table 1.
func keepBest(candidates []candidate, factor func(*candidate) float64) []candidate {
	best := math.Inf(-1)
	for i := range candidates {
		candidates[i].rank = factor(&candidates[i])
		best = max(best, candidates[i].rank)
	}
	kept := candidates[:0]
	for i := range candidates {
		if candidates[i].rank >= best-tolerance {
			kept = append(kept, candidates[i])
		}
	}
	return kept
}

// A waitTrade is a factor that falls as the wait grows, and its inverse.
type waitTrade interface {
	factor(c *candidate, wait float64) float64
	longestWait(c *candidate, factor float64) float64
}

// keepBestAfterWaiting is keepBest for a factor of the wait. It first takes the waits that cost
// nothing to find, and then replays a queue only for as long as its candidate could still win.
func (m *metaScheduler) keepBestAfterWaiting(candidates []candidate, trade waitTrade) []candidate {
	if len(candidates) == 1 {
		return candidates
	}
	best := math.Inf(-1)
	for i := range candidates {
		c := &candidates[i]
		c.wait = m.queues.wait(m.ctx, c, 0)
		best = max(best, trade.factor(c, c.wait))
	}
	// Widest first, since that is most often the winner and sets the limit for the rest.
	for width := len(m.app.widths) - 1; width >= 0 && m.ctx.Err() == nil; width-- {
		for i := range candidates {
			if c := &candidates[i]; c.width == width && math.IsInf(c.wait, 1) {
				c.wait = m.queues.wait(m.ctx, c, trade.longestWait(c, best-2*tolerance))
				best = max(best, trade.factor(c, c.wait))
			}
		}
	}
	return keepBest(candidates, func(c *candidate) float64 { return trade.factor(c, c.wait) })
}
