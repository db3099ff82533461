package slurm

import "math"

// A ledger decays usage at the end of each period, and charges jobs as they run.
type ledger struct {
	*tree
	// decay is what one second leaves of usage.
	decay float64
	// settled is the end of the last period, and fresh has the jobs that started after it.
	settled float64
	fresh   []*job
}

func newLedger(t *tree, halfLife, settled float64) ledger {
	l := ledger{tree: t, decay: 1, settled: settled}
	if halfLife > 0 {
		l.decay = 1 - 0.693/max(1, halfLife)
	}
	return l
}

// charge is Slurm's price of that many seconds of one unit.
func (l *ledger) charge(seconds float64) float64 { return seconds * math.Pow(l.decay, seconds) }

func (l *ledger) start(j *job) { l.fresh = append(l.fresh, j) }

// finish charges a job its remainder.
func (l *ledger) finish(j *job, now float64) {
	j.leaf.charged += j.billing * l.charge(now-max(j.start, l.settled))
	if j.isInRate {
		j.leaf.rate = max(0, j.leaf.rate-j.billing)
	}
	j.hasEnded = true
}

// settle ends some periods, in all but the first of which no job started or ended.
func (l *ledger) settle(period, periods float64) {
	kept := math.Pow(l.decay, period)
	price := l.charge(period)
	for _, leaf := range l.leaves {
		leaf.usage = (leaf.usage+leaf.charged)*kept + leaf.rate*price
		leaf.charged = 0
	}
	for _, j := range l.fresh {
		if !j.hasEnded {
			j.leaf.usage += j.billing * l.charge(l.settled+period-j.start)
			j.leaf.rate += j.billing
			j.isInRate = true
		}
	}
	l.fresh = l.fresh[:0]
	l.settled += periods * period
	if periods == 1 {
		return
	}
	// The rest are a geometric series.
	keptOfAll := math.Pow(kept, periods-1)
	series := periods - 1
	if kept < 1 {
		series = (1 - keptOfAll) / (1 - kept)
	}
	for _, leaf := range l.leaves {
		leaf.usage = leaf.usage*keptOfAll + leaf.rate*price*series
	}
}
