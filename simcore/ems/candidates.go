package ems

import (
	"cmp"
	"math"
	"slices"
)

// A proposal is what a selector would request of a configuration.
type proposal struct {
	// memory is for each process, and leastNode the memory that the cluster's nodes must have.
	memory, leastNode int
	efficiency        float64
}

// A candidate is a configuration that has passed the filter.
type candidate struct {
	*configuration
	memory     int
	efficiency float64
	// rank is what the selector puts first, and wait the estimate, once it has been asked for.
	rank, wait float64
}

// shortlist is the filter: those of the configurations whose nodes hold what would be requested. It is valid until the next call.
func (m *metaScheduler) shortlist(j *job, configurations []configuration) []candidate {
	listed := m.candidates[:0]
	var p proposal
	var isViable bool
	for i := range configurations {
		if i%checkEvery == checkEvery-1 && m.ctx.Err() != nil {
			return nil
		}
		config := &configurations[i]
		if !config.isLikeLast {
			p, isViable = m.propose(j, config)
		}
		if isViable && p.memory <= config.largest && p.leastNode <= config.nodeMemory {
			listed = list(listed, config, p)
		}
	}
	return listed
}

// list adds a candidate. Filling it in place is much faster than appending a whole one.
func list(candidates []candidate, config *configuration, p proposal) []candidate {
	candidates = candidates[:len(candidates)+1]
	c := &candidates[len(candidates)-1]
	c.configuration, c.memory, c.efficiency = config, p.memory, p.efficiency
	return candidates
}

// propose reports false if the job cannot run on a configuration.
func (m *metaScheduler) propose(j *job, config *configuration) (p proposal, isViable bool) {
	level, isViable := m.levelAhead(j, config)
	switch {
	case j.model != nil:
		p.memory = kib(j.model[config.width] * level)
	case m.adaptive:
		p.memory = m.requestAdaptively(j, config, level)
	default:
		p.memory, p.leastNode = m.requestByPaper(j, config, level)
	}
	p.efficiency = m.efficiency(j, config, p.memory)
	return p, isViable
}

// levelAhead is the highest phase memory in the job's next segment, as far as the selector knows, and whether there can be one.
// It plans the segment only if the answer depends on its length.
func (m *metaScheduler) levelAhead(j *job, config *configuration) (level float64, isViable bool) {
	if m.app.checkpoints && (!j.hasProfile || m.stopsAtPhaseEnd(j)) {
		return j.levelAsKnown(j.phase.level), true
	}
	to, isViable := m.app.reach(j, config, m.longestSegment(j, config))
	return j.levelAsKnown(m.app.peakLevel(j.work, j.done, to)), isViable
}

// lastResort is for a job that doubling has taken past every node: it asks for all the
// memory there is, wherever that is more than has failed. Some such place holds every job.
func (m *metaScheduler) lastResort(j *job) []candidate {
	listed := m.candidates[:0]
	for i := 0; i < len(m.grid.configurations) && m.ctx.Err() == nil; i++ {
		config := &m.grid.configurations[i]
		to, isViable := m.app.reach(j, config, config.siteWalltime)
		level := j.levelAsKnown(m.app.peakLevel(j.work, j.done, to))
		if isViable && float64(config.largest)/level > j.insufficient[config.width] {
			listed = list(listed, config, proposal{memory: config.largest, efficiency: m.efficiency(j, config, config.largest)})
		}
	}
	return listed
}

// atOpenSites drops the candidates whose site is down.
func (m *metaScheduler) atOpenSites(candidates []candidate) []candidate {
	if !slices.Contains(m.down, true) {
		return candidates
	}
	return slices.DeleteFunc(candidates, func(c candidate) bool { return m.down[m.grid.clusters[c.cluster].site] })
}

// tolerance is how near two factors must be to rank as equal.
const tolerance = 1e-9

// keepBest keeps the candidates whose factor is the highest: one level of Table 1.
func keepBest(candidates []candidate, factor func(*candidate) float64) []candidate {
	if len(candidates) == 1 {
		return candidates
	}
	best := math.Inf(-1)
	for i := range candidates {
		c := &candidates[i]
		c.rank = factor(c)
		if c.rank > best {
			best = c.rank
		}
	}
	return keepTied(candidates, best)
}

func keepTied(candidates []candidate, best float64) []candidate {
	kept := 0
	for i := range candidates {
		if candidates[i].rank >= best-tolerance {
			candidates[kept] = candidates[i]
			kept++
		}
	}
	return candidates[:kept]
}

// The factors of Table 1 that need no trade against the wait.
func efficient(c *candidate) float64 { return c.efficiency }
func prompt(c *candidate) float64    { return -c.wait }
func wide(c *candidate) float64      { return float64(c.width) }
func narrow(c *candidate) float64    { return -float64(c.width) }

// firstListed settles what ties at every level: it takes the first cluster of Table 2, and there the fewest processors.
func firstListed(candidates []candidate) candidate {
	return slices.MinFunc(candidates, func(a, b candidate) int { return cmp.Or(a.cluster-b.cluster, a.width-b.width) })
}

// A waitTrade is a factor that falls as the wait grows, and its inverse.
type waitTrade interface {
	factor(c *candidate, wait float64) float64
	longestWait(c *candidate, factor float64) float64
}

// keepBestAfterWaiting is keepBest for a factor of the wait. It first takes the candidates that would start at once, and then
// replays a queue only for as long as its candidate could still win. The widest come first, and most often set the limit for the rest.
func (m *metaScheduler) keepBestAfterWaiting(candidates []candidate, trade waitTrade) []candidate {
	if len(candidates) == 1 {
		return candidates
	}
	best := math.Inf(-1)
	settle := func(c *candidate, wait float64) {
		c.wait, c.rank = wait, trade.factor(c, wait)
		if c.rank > best {
			best = c.rank
		}
	}
	for i := range candidates {
		c := &candidates[i]
		c.wait = math.Inf(1)
		if m.queues.startsAtOnce(c) {
			settle(c, 0)
		}
	}
	for i := range candidates {
		if c := &candidates[i]; c.wait != 0 {
			settle(c, m.queues.wait(m.ctx, c, trade.longestWait(c, best-2*tolerance)))
		}
	}
	return keepTied(candidates, best)
}
