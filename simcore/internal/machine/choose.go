package machine

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// A chooser picks nodes as Slurm's select/cons_tres does: the lightest, and among equals by consecutive best fit.
//
// Most nodes that a job could take are idle, and a run of those is measured without looking at
// each. Only the others, the partial ones, are. All fields are memory that one choice leaves to the next.
type chooser struct {
	s *State
	r *Request
	// level has the candidates of one weight. Those in partial give what offers says.
	level, partial NodeSet
	offers         []offer
	runs           []run
	keys           []uint64

	// taken is the choice. A job that is spread may need only lastUnits of the node last.
	taken           NodeSet
	last, lastUnits int32
	shares          []Share
}

// An offer is what a node can give, and how many free cores it counts as having.
type offer struct{ units, cores int32 }

// A run is the adjacent candidates from one node until another.
type run struct {
	from, to int32
	offer
}

func newChooser(s *State) chooser {
	return chooser{s: s, level: s.m.NewSet(), partial: s.m.NewSet(), taken: s.m.NewSet(), offers: make([]offer, len(s.m.Nodes))}
}

// choose returns the job's shares of some nodes that have enough for it now.
func (c *chooser) choose(r *Request, nodes NodeSet) []Share {
	v := c.s.now()
	c.pick(r, &v, nodes)
	c.shares = c.shares[:0]
	rest, unitsLeft := r.Total, r.units
	for node := range c.taken.All() {
		units := r.unitsIn(c.s.free[node])
		if int32(node) == c.last {
			units = c.lastUnits
		}
		part := r.partOf(&c.s.m.Nodes[node], units, rest, unitsLeft)
		rest = rest.minus(part)
		unitsLeft -= units
		c.shares = append(c.shares, Share{int32(node), part})
	}
	return c.shares
}

// pick fills taken from usable nodes that have enough for the request in a view.
func (c *chooser) pick(r *Request, v *view, nodes NodeSet) {
	c.r = r
	c.last = -1
	clear(c.taken)
	needed := r.units
	for _, ofWeight := range c.s.m.weights {
		candidates := c.level.intersect(nodes, ofWeight)
		if candidates == 0 {
			continue
		}
		c.examine(v)
		units := c.findRuns()
		switch {
		case units <= needed:
			c.taken.Unite(c.level)
		case c.s.m.Partitions[r.Partition].LeastLoaded:
			c.takeLeastLoaded(needed)
		default:
			c.takeBestFit(needed)
		}
		needed -= units
		if needed <= 0 {
			return
		}
	}
}

// fitsAlike reports whether free cores make no difference to the choice. Slurm counts only as many as a job with GPUs can use.
func (c *chooser) fitsAlike() bool {
	return c.r.Total.GPUs > 0 && !c.s.m.Partitions[c.r.Partition].LeastLoaded
}

// examine takes the offers of the level's partial nodes, and drops those that give nothing.
func (c *chooser) examine(v *view) {
	r := c.r
	if r.isOfIdleNodes() {
		clear(c.partial)
		return
	}
	fitsAlike := c.fitsAlike()
	copy(c.partial, c.level)
	// An idle node gives all its cores, unless the job runs short of memory on it.
	if !r.isShortOfMemory {
		left := c.partial.Remove(v.idle)
		if left == 0 {
			return
		}
	}
	for node := range c.partial.All() {
		free := c.s.freeAt(node, v.time)
		o := offer{r.unitsIn(free), free.Cores}
		if fitsAlike {
			o.cores = 1
		}
		c.offers[node] = o
		if o.units == 0 {
			c.level.put(node, false)
			c.partial.put(node, false)
		}
	}
}

// idleOffer is that of some adjacent nodes, were they all idle.
func (c *chooser) idleOffer(from, to int) offer {
	count := int32(to - from)
	cores := c.s.m.coresBefore[to] - c.s.m.coresBefore[from]
	switch {
	case c.r.isSpread:
		return offer{cores, cores}
	case c.fitsAlike():
		return offer{count, count}
	}
	return offer{count, cores}
}

func (c *chooser) offerOf(node int) offer {
	if c.partial.Has(node) {
		return c.offers[node]
	}
	return c.idleOffer(node, node+1)
}

// findRuns lists those of the level, and returns their units.
func (c *chooser) findRuns() (units int32) {
	c.runs = c.runs[:0]
	// A bit of edges is set where a run begins or ends.
	var carry uint64
	from := -1
	for i := 0; i <= len(c.level); i++ {
		var word uint64
		if i < len(c.level) {
			word = c.level[i]
		}
		for edges := word ^ (word<<1 | carry); edges != 0; edges &= edges - 1 {
			node := i<<6 + bits.TrailingZeros64(edges)
			if from < 0 {
				from = node
				continue
			}
			sum := c.idleOffer(from, node)
			c.runs = append(c.runs, run{int32(from), int32(node), sum})
			units += sum.units
			from = -1
		}
		carry = word >> 63
	}
	runs := c.runs
	for node := range c.partial.All() {
		for int(runs[0].to) <= node {
			runs = runs[1:]
		}
		idle := c.idleOffer(node, node+1)
		runs[0].units += c.offers[node].units - idle.units
		runs[0].cores += c.offers[node].cores - idle.cores
		units += c.offers[node].units - idle.units
	}
	return units
}

// take takes as much of a node as is needed, and returns what still is.
func (c *chooser) take(node int, needed int32) int32 {
	c.taken.Add(node)
	c.last = int32(node)
	c.lastUnits = min(needed, c.offerOf(node).units)
	return needed - c.lastUnits
}

func (c *chooser) takeLeastLoaded(needed int32) {
	emptiestFirst := func(a, b int) int { return cmp.Compare(c.offerOf(b).cores, c.offerOf(a).cores) }
	nodes := slices.SortedStableFunc(c.level.All(), emptiestFirst)
	for i := 0; needed > 0; i++ {
		needed = c.take(nodes[i], needed)
	}
}

// takeBestFit takes the runs with most cores until one suffices for the rest, and then of those that do the one with fewest.
func (c *chooser) takeBestFit(needed int32) {
	best := c.tightestRun(needed)
	if best == nil {
		needed = c.takeLargestRuns(needed)
		best = c.tightestRun(needed)
	}
	first := int(best.from)
	// If one node is enough, it is the fullest that is.
	if needed == 1 || c.r.isSpread && needed <= c.r.pool.mostCores {
		least := int32(math.MaxInt32)
		for node := first; node < int(best.to); node++ {
			if o := c.offerOf(node); o.units >= needed && o.cores < least {
				first, least = node, o.cores
			}
		}
	}
	if !c.r.isSpread {
		c.taken.addRange(first, first+int(needed))
		return
	}
	for node := first; needed > 0; node++ {
		needed = c.take(node, needed)
	}
}

// takeLargestRuns stops at the first that would suffice, and returns what is still needed.
// Those that it takes offer nothing more.
func (c *chooser) takeLargestRuns(needed int32) int32 {
	// Plain numbers sort fastest. Each has the cores that a run lacks above its place.
	c.keys = c.keys[:0]
	for i := range c.runs {
		c.keys = append(c.keys, uint64(math.MaxInt32-c.runs[i].cores)<<32|uint64(i))
	}
	slices.Sort(c.keys)
	for _, key := range c.keys {
		r := &c.runs[uint32(key)]
		if r.units >= needed {
			break
		}
		c.taken.addRange(int(r.from), int(r.to))
		needed -= r.units
		r.units = 0
	}
	return needed
}

// tightestRun returns nil if no run suffices.
func (c *chooser) tightestRun(needed int32) (best *run) {
	for i := range c.runs {
		if r := &c.runs[i]; r.units >= needed && (best == nil || r.cores < best.cores) {
			best = r
		}
	}
	return best
}
