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

// isProbing says that the job is unknown, and its next segment is a short one that measures it.
func (m *metaScheduler) isProbing(j *job) bool {
	return m.adaptive && j.model == nil && j.lastWidth < 0
}

// longestSegment is the most walltime to ask of a configuration.
func (m *metaScheduler) longestSegment(j *job, config *configuration) float64 {
	if m.isProbing(j) && m.app.checkpoints {
		return min(config.siteWalltime, config.siteWalltime*probeShare+m.app.checkpointCost)
	}
	return config.siteWalltime
}

// requestAdaptively asks for what a probe or later segments have proved enough, for a job whose memory is not modelled.
func (m *metaScheduler) requestAdaptively(j *job, config *configuration, level float64) int {
	need := j.bound(m.app.widths, config.width)
	if m.isProbing(j) {
		// No process can need less than an even share of the sequential memory.
		need = max(float64(config.allocation)/level, j.sequentialKnown/float64(config.size.Processors))
	}
	if need <= j.insufficient[config.width] {
		need = j.afterFailures(config.width)
	}
	return kib(need * level)
}

// bound is memory that is enough at a width by what was seen at any. It assumes no law of scaling,
// only that with more processors each needs no more, and all together need no less.
func (k *knowledge) bound(widths []width, at int) float64 {
	least := math.Inf(1)
	for i, peak := range k.seen {
		if enough := peak * max(1, float64(widths[i].Processors)/float64(widths[at].Processors)); enough > k.insufficient[at] {
			least = min(least, enough)
		}
	}
	if math.IsInf(least, 1) {
		return 0
	}
	return least
}

func (m *metaScheduler) rankAdaptively(j *job, candidates []candidate) candidate {
	if m.isProbing(j) {
		// The widest run is the likeliest to fit, and its measurement bounds all the others.
		candidates = keepBest(candidates, wide)
	}
	if m.urgent {
		return firstListed(keepBest(m.keepBestAfterWaiting(candidates, urgency{}), efficient))
	}
	asked := len(candidates) > 1
	candidates = m.keepBestAfterWaiting(candidates, thrift{m})
	chosen := firstListed(keepBest(keepBest(candidates, wide), efficient))
	if asked {
		m.adapt(chosen.wait / chosen.siteWalltime)
	}
	return chosen
}

// adapt is the feedback: waits above the patience raise the price of waiting, and shorter ones let it fall.
func (m *metaScheduler) adapt(waitShare float64) {
	m.impatience = min(max(m.impatience*math.Exp(gain*(min(waitShare, 1)-patience)), leastImpatience), mostImpatience)
}

// thrift ranks by the cost of a unit of work, marked up for the wait.
type thrift struct{ *metaScheduler }

func (t thrift) unitCost(c *candidate) float64 {
	price := t.grid.clusters[c.cluster].price
	return costIncurred(1, price, processorEquivalents(c.memory, c.allocation), c.size.Processors) / c.workRate
}

func (t thrift) factor(c *candidate, wait float64) float64 {
	return -t.unitCost(c) * (1 + t.impatience*wait/c.siteWalltime)
}

func (t thrift) longestWait(c *candidate, factor float64) float64 {
	return (-factor/t.unitCost(c) - 1) / t.impatience * c.siteWalltime
}
