package ems

import "math"

// The adaptive selector is ours, not the paper's. It reads only a job's knowledge.
const (
	// probeShare of a site's walltime is enough to measure memory, and cheap to lose.
	probeShare = 1.0 / 24
	// patience is the wait, as a share of the walltime, at which impatience stays as it is.
	patience        = 0.02
	gain            = 0.5
	leastImpatience = 0.1
	mostImpatience  = 100
)

// proposeAdaptively measures an unknown job with a short segment, and then requests what that proves enough.
func (m *metaScheduler) proposeAdaptively(p *proposal, j *job, config configuration) {
	cluster := &m.grid.clusters[config.cluster]
	longest, probing := cluster.walltime, j.model == nil && j.lastWidth < 0
	if probing && m.app.checkpoints {
		longest = min(longest, longest*probeShare+m.app.checkpointCost)
	}
	p.candidate, p.isViable = m.outline(j, config, longest, m.stopsAtPhaseEnd(j))
	if j.model != nil {
		p.memory = kib(j.model[p.width] * p.level)
		return
	}
	need := j.bound(m.app.widths, p.width)
	if probing {
		p.allocation = cluster.allocation
		// No process can need less than an even share of the sequential memory.
		need = max(float64(cluster.allocation)/p.level, j.sequentialKnown/float64(m.app.widths[p.width].Processors))
	}
	if need <= j.insufficient(p.width) {
		need = j.afterFailures(p.width)
	}
	p.memory = kib(need * p.level)
}

// bound is memory that is enough at a width by what was seen at any. It assumes no law of scaling,
// only that with more processors each needs no more, and all together need no less.
func (k *knowledge) bound(widths []width, at int) float64 {
	least := math.Inf(1)
	for i, peak := range k.seen {
		if enough := peak * max(1, float64(widths[i].Processors)/float64(widths[at].Processors)); enough > k.insufficient(at) {
			least = min(least, enough)
		}
	}
	if math.IsInf(least, 1) {
		return 0
	}
	return least
}

func (m *metaScheduler) rankAdaptively(j *job, candidates []*candidate) []*candidate {
	widest := func(c *candidate) float64 { return float64(c.width) }
	if j.model == nil && j.lastWidth < 0 {
		// The widest run is the likeliest to fit, and its measurement bounds all the others.
		candidates = keepBest(candidates, widest)
	}
	if m.urgent {
		candidates = m.keepBestAfterWaiting(candidates, urgency{m.scenario})
		return keepBest(candidates, func(c *candidate) float64 { return m.efficiency(c, true) })
	}
	asked := len(candidates) > 1
	candidates = keepBest(m.keepBestAfterWaiting(candidates, thrift{m}), widest)
	candidates = keepBest(candidates, func(c *candidate) float64 { return m.efficiency(c, true) })
	if asked {
		chosen := candidates[0]
		m.adapt(chosen.wait / m.grid.clusters[chosen.cluster].walltime)
	}
	return candidates
}

// adapt is the feedback: waits above the patience raise the price of waiting, and shorter ones let it fall.
func (m *metaScheduler) adapt(waitShare float64) {
	m.impatience = min(max(m.impatience*math.Exp(gain*(min(waitShare, 1)-patience)), leastImpatience), mostImpatience)
}

// thrift ranks by the cost of a unit of work, marked up for the wait.
type thrift struct{ *metaScheduler }

func (t thrift) unitCost(c *candidate) float64 {
	cluster, w := &t.grid.clusters[c.cluster], t.app.widths[c.width]
	return costIncurred(1, cluster.price, processorEquivalents(c.memory, cluster.allocation), w.Processors) / t.grid.workRate(c.configuration)
}

func (t thrift) factor(c *candidate, wait float64) float64 {
	return -t.unitCost(c) * (1 + t.impatience*wait/t.grid.clusters[c.cluster].walltime)
}

func (t thrift) longestWait(c *candidate, factor float64) float64 {
	return (-factor/t.unitCost(c) - 1) / t.impatience * t.grid.clusters[c.cluster].walltime
}
