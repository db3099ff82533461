package machine

import (
	"cmp"
	"slices"
)

// A chooser picks nodes as Slurm's select/cons_tres does: the lightest, and among equals by consecutive best fit.
// Its fields are memory that one choice leaves to the next.
type chooser struct {
	m          *Machine
	level      NodeSet
	candidates []candidate
	runs       []run
	taken      []candidate
	shares     []Share
}

// A candidate is a node that can give units.
type candidate struct{ node, units, freeCores int32 }

// A run is adjacent candidates.
type run struct{ from, to, units, freeCores int32 }

// choose returns the job's shares of some nodes that have enough for it at a time.
func (c *chooser) choose(s *State, r *Request, time float64, nodes NodeSet) []Share {
	c.pick(s, r, time, nodes)
	slices.SortFunc(c.taken, func(a, b candidate) int { return cmp.Compare(a.node, b.node) })
	c.shares = c.shares[:0]
	rest := r.Total
	for i, taken := range c.taken {
		var part Amount
		switch {
		case r.isExclusive:
			part = c.m.Nodes[taken.node].Has
		case r.isSpread:
			part = Amount{Cores: taken.units, Memory: min(rest.Memory, int64(taken.units)*r.unit.Memory)}
		default:
			part = share(rest, int32(len(c.taken)-i))
		}
		rest = rest.minus(part)
		c.shares = append(c.shares, Share{taken.node, part})
	}
	return c.shares
}

// pick fills taken, in no order.
func (c *chooser) pick(s *State, r *Request, time float64, nodes NodeSet) {
	c.taken = c.taken[:0]
	needed := r.units
	for _, ofWeight := range c.m.weights {
		if needed == 0 {
			return
		}
		if c.level.intersect(nodes, ofWeight) == 0 {
			continue
		}
		switch units := c.findRuns(s, r, time); {
		case units <= needed:
			needed = c.take(c.candidates, needed)
		case c.m.Partitions[r.Partition].LeastLoaded:
			slices.SortStableFunc(c.candidates, func(a, b candidate) int { return cmp.Compare(b.freeCores, a.freeCores) })
			needed = c.take(c.candidates, needed)
		default:
			c.takeBestFit(needed)
			return
		}
	}
}

// findRuns lists the candidates in level, and returns their units.
func (c *chooser) findRuns(s *State, r *Request, time float64) (units int32) {
	candidates, runs := c.candidates[:0], c.runs[:0]
	previous := -2
	// Slurm counts only as many of a node's cores as a job with GPUs can use, so to such a job all nodes fit alike.
	fitsAlike := r.Total.GPUs > 0 && !c.m.Partitions[r.Partition].LeastLoaded
	for node := range c.level.All() {
		free := s.freeAt(node, time)
		gives := r.unitsIn(free)
		if gives == 0 {
			continue
		}
		if fitsAlike {
			free.Cores = r.unit.Cores
		}
		if node != previous+1 {
			runs = append(runs, run{from: int32(len(candidates))})
		}
		previous = node
		candidates = append(candidates, candidate{int32(node), gives, free.Cores})
		last := &runs[len(runs)-1]
		last.to = int32(len(candidates))
		last.units += gives
		last.freeCores += free.Cores
		units += gives
	}
	c.candidates, c.runs = candidates, runs
	return units
}

// take takes candidates in order until nothing is needed, and returns what still is.
func (c *chooser) take(candidates []candidate, needed int32) int32 {
	for i := 0; i < len(candidates) && needed > 0; i++ {
		taken := candidates[i]
		taken.units = min(taken.units, needed)
		needed -= taken.units
		c.taken = append(c.taken, taken)
	}
	return needed
}

// takeBestFit takes the largest runs until one suffices for the rest, and then of those that do the one with fewest free cores.
func (c *chooser) takeBestFit(needed int32) {
	runs := c.runs
	best := tightestRun(runs, needed)
	if best == nil {
		slices.SortFunc(runs, func(a, b run) int {
			return cmp.Or(cmp.Compare(b.units, a.units), cmp.Compare(b.freeCores, a.freeCores), cmp.Compare(a.from, b.from))
		})
		for runs[0].units < needed {
			needed = c.take(c.candidates[runs[0].from:runs[0].to], needed)
			runs = runs[1:]
		}
		best = tightestRun(runs, needed)
	}
	within := c.candidates[best.from:best.to]
	tightest := -1
	for i, candidate := range within {
		if candidate.units >= needed && (tightest < 0 || candidate.freeCores < within[tightest].freeCores) {
			tightest = i
		}
	}
	c.take(within[max(0, tightest):], needed)
}

// tightestRun returns nil if no run suffices.
func tightestRun(runs []run, needed int32) (best *run) {
	for i := range runs {
		if r := &runs[i]; r.units >= needed && (best == nil || r.freeCores < best.freeCores) {
			best = r
		}
	}
	return best
}
