package layout

import (
	"math"
	"slices"
	"sort"

	"github.com/gridsweep/gridsweep/simcore/hrms/internal/mesh"
)

// A Goal is what a partition balances, and what it may use.
type Goal struct {
	Frame *mesh.Frame
	// Cliques are dealt out one after another.
	Cliques []mesh.Stretch
	// Pipeline is ALP: the patches over one block may go to several processors.
	Pipeline bool
	// Partitioner divides the cliques within a site. BisectAbove is the character past which ByCharacter bisects one.
	Partitioner Partitioner
	BisectAbove float64
}

// plentiful is the part of a processor's share above which one block is worth pipelining.
const plentiful = 0.05

// Partition is HPA: it cuts the curve among the sites in proportion to
// their capacity, and then each site's part among its processors.
func (p *Planner) Partition(held []int, goal Goal) Layout {
	var sites []int
	var unitTimes []float64
	for s, count := range held {
		if count > 0 {
			sites = append(sites, s)
			unitTimes = append(unitTimes, p.sites[s].UnitTime/float64(count))
		}
	}
	whole := p.inCliqueOrder([]Segment{{To: int32(p.mesh.Blocks * parts)}}, goal.Cliques)
	p.regions = goal.divide(p.regions[:0], whole, unitTimes, 0)
	regions, segments := p.regions, p.dealt[:0]
	for i, s := range sites {
		end := sort.Search(len(regions), func(r int) bool { return int(regions[r].Owner) > i })
		segments = p.divideSite(segments, regions[:end], s, held[s], goal)
		regions = regions[end:]
	}
	return p.layoutOf(held, segments)
}

// layoutOf copies the segments that were dealt into a layout, and keeps their memory for the next.
func (p *Planner) layoutOf(held []int, dealt []Segment) Layout {
	p.dealt = dealt
	return Layout{held, slices.Clone(p.alongCurve(dealt))}
}

// Rebalance partitions the chosen sites again, each within the region that it has.
func (p *Planner) Rebalance(l Layout, chosen []bool, goal Goal) Layout {
	regions, segments := p.siteRegions, p.dealt[:0]
	for s := range regions {
		regions[s] = regions[s][:0]
	}
	for _, segment := range l.Segments {
		if s := p.siteOf[segment.Owner]; chosen[s] {
			regions[s] = extend(regions[s], Segment{From: segment.From, To: segment.To})
		} else {
			segments = append(segments, segment)
		}
	}
	for s, region := range regions {
		if len(region) > 0 {
			segments = p.divideSite(segments, p.inCliqueOrder(region, goal.Cliques), s, l.Held[s], goal)
		}
	}
	return p.layoutOf(l.Held, segments)
}

// EqualVolumes gives every processor as many blocks as any other, whatever their load and its speed.
func (p *Planner) EqualVolumes(held []int) Layout {
	l := Layout{Held: held}
	dealt, all := 0, l.Processors()
	edge := func(processors int) int32 { return int32(processors * p.mesh.Blocks / all * parts) }
	for s, count := range held {
		for i := range count {
			l.Segments = extend(l.Segments, Segment{edge(dealt), edge(dealt + 1), int32(p.first[s] + i)})
			dealt++
		}
	}
	return l
}

func (p *Planner) divideSite(dst, region []Segment, site, held int, goal Goal) []Segment {
	if goal.Partitioner != AlongCurve {
		return p.divideByClique(dst, region, site, held, goal)
	}
	return goal.divide(dst, region, slices.Repeat([]float64{p.sites[site].UnitTime}, held), p.first[site])
}

// inCliqueOrder sorts a region, which is given along the curve, by clique. The result is valid until the next call.
func (p *Planner) inCliqueOrder(region []Segment, cliques []mesh.Stretch) []Segment {
	p.ordered = p.ordered[:0]
	lastClique := 0
	for _, rest := range region {
		for rest.From < rest.To {
			for int32(cliques[0].End*parts) <= rest.From {
				cliques = cliques[1:]
			}
			to := min(rest.To, int32(cliques[0].End*parts))
			p.ordered = append(p.ordered, Segment{rest.From, to, int32(cliques[0].Clique)})
			lastClique = max(lastClique, cliques[0].Clique)
			rest.From = to
		}
	}
	p.sortBy(p.ordered, lastClique+1, func(s Segment) int32 { return s.Owner })
	return p.ordered
}

// sortBy is a stable counting sort, by a key from 0 up to but not including keys.
func (p *Planner) sortBy(segments []Segment, keys int, key func(Segment) int32) {
	p.starts = append(p.starts[:0], make([]int32, keys+1)...)
	starts := p.starts
	for _, s := range segments {
		starts[key(s)+1]++
	}
	for i := range keys {
		starts[i+1] += starts[i]
	}
	p.unsorted = append(p.unsorted[:0], segments...)
	for _, s := range p.unsorted {
		start := &starts[key(s)]
		segments[*start] = s
		*start++
	}
}

// divide deals a region out by equation 1 to owners of these unit times, numbered from first.
func (g Goal) divide(dst, region []Segment, unitTimes []float64, first int) []Segment {
	return g.deal(dst, region, shares(sumOf(region, g.Frame.Load), unitTimes), first)
}

// deal cuts a region, in its order, into these loads. Each cut aims at their running total, so that rounding does not add up.
func (g Goal) deal(dst, region []Segment, loads []float64, first int) []Segment {
	owner, target, passed := 0, loads[0], 0.0
	for _, segment := range region {
		load, origin := segment.sum(g.Frame.Load), upTo(g.Frame.Load, segment.From)
		for owner < len(loads)-1 && target < passed+load {
			cut := g.cut(segment, origin+target-passed, min(loads[owner], loads[owner+1]))
			dst = extend(dst, Segment{segment.From, cut, int32(first + owner)})
			segment.From = cut
			owner++
			target += loads[owner]
		}
		dst = extend(dst, Segment{segment.From, segment.To, int32(first + owner)})
		passed += load
	}
	return dst
}

// cut finds the place in a segment where the running total of load is nearest to the target.
func (g Goal) cut(in Segment, target, share float64) int32 {
	totals := g.Frame.Load
	block, last := min(in.From, in.To-1)/parts, (in.To-1)/parts
	// The cut is near the segment's start as a rule, so gallop before bisecting.
	stride := int32(1)
	for ; block+stride <= last && totals[block+stride] <= target; stride *= 2 {
		block += stride
	}
	for ; stride > 0; stride /= 2 {
		if block+stride <= last && totals[block+stride] <= target {
			block += stride
		}
	}
	load, pieces := totals[block+1]-totals[block], 1.0
	if g.Pipeline && g.Frame.Depth[block] > 0 && load > plentiful*share {
		pieces = parts
	}
	fraction := 0.0
	if load > 0 {
		fraction = min(1, max(0, (target-totals[block])/load))
	}
	return min(in.To, max(in.From, block*parts+int32(math.Round(fraction*pieces)*parts/pieces)))
}

// extend appends a segment unless it is empty, and joins it to the last if it carries that on.
func extend(segments []Segment, next Segment) []Segment {
	if next.From == next.To {
		return segments
	}
	if n := len(segments) - 1; n >= 0 && segments[n].To == next.From && segments[n].Owner == next.Owner {
		segments[n].To = next.To
		return segments
	}
	return append(segments, next)
}

// alongCurve sorts segments by radix, and joins those that carry each other on.
func (p *Planner) alongCurve(segments []Segment) []Segment {
	const digitBits, digits = 8, 1 << 8
	for shift := 0; p.mesh.Blocks*parts>>shift > 0; shift += digitBits {
		p.sortBy(segments, digits, func(s Segment) int32 { return s.From >> shift & (digits - 1) })
	}
	joined := segments[:0]
	for _, segment := range segments {
		joined = extend(joined, segment)
	}
	return joined
}
