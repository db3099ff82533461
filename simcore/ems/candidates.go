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

// A proposal is a selector's segment and request at one width.
type proposal struct {
	candidate
	// leastNode is the memory that the cluster's nodes must have.
	leastNode int
	isViable  bool
	// It holds for clusters of this walltime and work rate and, unless that is 0, this default allocation.
	siteWalltime, workRate float64
	allocation             int
}

// proposalFor returns the selector's proposal for the job being placed. Clusters that are alike get the same, so it is made once.
func (m *metaScheduler) proposalFor(j *job, config configuration) *proposal {
	p := &m.proposals[config.width]
	cluster := &m.grid.clusters[config.cluster]
	workRate := m.grid.workRate(config)
	if p.siteWalltime == cluster.walltime && p.workRate == workRate && (p.allocation == 0 || p.allocation == cluster.allocation) {
		return p
	}
	*p = proposal{siteWalltime: cluster.walltime, workRate: workRate}
	if m.adaptive {
		m.proposeAdaptively(p, j, config)
	} else {
		m.proposeByPaper(p, j, config)
	}
	return p
}

// shortlist is the filter: the configurations whose nodes hold what would be requested.
// It is empty only while the sites that could run the job are down, or once the run is cancelled.
func (m *metaScheduler) shortlist(j *job) []*candidate {
	m.candidates = m.candidates[:0]
	clear(m.proposals)
	for i, config := range m.grid.configurations {
		if i%checkEvery == checkEvery-1 && m.ctx.Err() != nil {
			return nil
		}
		p := m.proposalFor(j, config)
		if p.isViable && p.memory <= config.largest && p.leastNode <= m.grid.clusters[config.cluster].Memory {
			m.list(i, &p.candidate)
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

// list makes a candidate of a segment on the i-th configuration.
func (m *metaScheduler) list(i int, segment *candidate) {
	c := &m.byConfiguration[i]
	*c = *segment
	c.configuration = m.grid.configurations[i]
	m.candidates = append(m.candidates, c)
}

// lastResort is for a job that doubling has taken past every node: it asks for all the
// memory there is, wherever that is more than has failed. Some such place holds every job.
func (m *metaScheduler) lastResort(j *job) {
	for i, config := range m.grid.configurations {
		if m.ctx.Err() != nil {
			return
		}
		c, ok := m.outline(j, config, m.grid.clusters[config.cluster].walltime, false)
		c.memory = config.largest
		if ok && float64(c.memory)/c.level > j.insufficient(c.width) {
			m.list(i, &c)
		}
	}
}

// tolerance is how near two factors must be to rank as equal.
const tolerance = 1e-9

// keepBest keeps the candidates whose factor is the highest: one level of Table 1.
func keepBest(candidates []*candidate, factor func(*candidate) float64) []*candidate {
	if len(candidates) == 1 {
		return candidates
	}
	best := math.Inf(-1)
	for _, c := range candidates {
		c.rank = factor(c)
		if c.rank > best {
			best = c.rank
		}
	}
	kept := candidates[:0]
	for _, c := range candidates {
		if c.rank >= best-tolerance {
			kept = append(kept, c)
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
func (m *metaScheduler) keepBestAfterWaiting(candidates []*candidate, trade waitTrade) []*candidate {
	if len(candidates) == 1 {
		return candidates
	}
	best := math.Inf(-1)
	for _, c := range candidates {
		c.wait = m.queues.wait(m.ctx, c, 0)
		best = max(best, trade.factor(c, c.wait))
	}
	// Widest first, since that is most often the winner and sets the limit for the rest.
	for width := len(m.app.widths) - 1; width >= 0 && m.ctx.Err() == nil; width-- {
		for _, c := range candidates {
			if c.width == width && math.IsInf(c.wait, 1) {
				c.wait = m.queues.wait(m.ctx, c, trade.longestWait(c, best-2*tolerance))
				best = max(best, trade.factor(c, c.wait))
			}
		}
	}
	return keepBest(candidates, func(c *candidate) float64 { return trade.factor(c, c.wait) })
}
