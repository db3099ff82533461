package layout

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/hrms/internal/mesh"
)

// A Partitioner is a way to divide a clique among the processors of a site.
type Partitioner int

// The partitioners.
const (
	// AlongCurve cuts the Hilbert curve. A small change of load moves each cut a little, so little data migrates.
	AlongCurve Partitioner = iota
	// ByBisection halves the processors and the region again and again, across its longest side.
	// The parts are nearly boxes, which have less surface and fewer neighbours than stretches of the curve.
	ByBisection
	// ByCharacter is section 3.2's choice for each clique: bisection where communication weighs much, else the curve.
	ByCharacter
)

// divideByClique gives each clique of a site's region the processors that its load fills, and divides it among them
// with its own partitioner. A processor at the end of one clique's group may also begin the next.
func (p *Planner) divideByClique(dst, region []Segment, site, held int, goal Goal) []Segment {
	region = p.inCliqueOrder(p.alongCurve(region), goal.Cliques)
	share := sumOf(region, goal.Frame.Load) / float64(held)
	var passed float64
	for len(region) > 0 {
		end := 1
		for end < len(region) && region[end].Owner == region[0].Owner {
			end++
		}
		clique := region[:end]
		load := sumOf(clique, goal.Frame.Load)
		first, loads := group(passed, load, share, held)
		if p.bisects(clique, share, &p.sites[site], goal) {
			dst = p.bisect(dst, p.inBlocks(clique), loads, p.first[site]+first, goal)
		} else {
			dst = goal.deal(dst, clique, loads, p.first[site]+first)
		}
		passed += load
		region = region[end:]
	}
	return dst
}

func sumOf(region []Segment, totals []float64) (sum float64) {
	for _, segment := range region {
		sum += segment.sum(totals)
	}
	return sum
}

// group returns the first of the processors that take a load which follows that much passed load, and what each takes of it.
func group(passed, load, share float64, held int) (first int, loads []float64) {
	if share == 0 {
		return 0, []float64{0}
	}
	first = min(int(passed/share), held-1)
	end := passed + load
	for next := first + 1; next < held && float64(next)*share < end; next++ {
		edge := float64(next) * share
		loads = append(loads, edge-passed)
		passed = edge
	}
	return first, append(loads, end-passed)
}

func (p *Planner) bisects(clique []Segment, share float64, site *Site, goal Goal) bool {
	if goal.Partitioner == ByCharacter {
		return p.character(clique, share, site, goal.Frame) > goal.BisectAbove
	}
	return goal.Partitioner == ByBisection
}

// character is a clique's communication over its computing, for a processor whose share is a cube of its mean block.
func (p *Planner) character(clique []Segment, share float64, site *Site, f *mesh.Frame) float64 {
	var blocks, faces, exchanges float64
	for _, piece := range p.inBlocks(clique) {
		block := piece.From / parts
		size := float64(piece.To-piece.From) / parts
		blocks += size
		faces += size * float64(f.Face[block])
		exchanges += size * f.Exchanges[f.Depth[block]]
	}
	blocksInShare := share / (sumOf(clique, f.Load) / blocks)
	cellsOnSide := mesh.Side(blocksInShare, p.mesh.Dimensions) * faces / blocks
	timeOfSide := cellsOnSide/site.Bandwidth + exchanges/blocks*site.Latency
	return 2 * float64(p.mesh.Dimensions) * timeOfSide / (share * site.UnitTime)
}

// inBlocks cuts a region at the edges of its blocks. The result is valid until the next call.
func (p *Planner) inBlocks(region []Segment) []Segment {
	p.pieces = p.pieces[:0]
	for _, rest := range region {
		for rest.From < rest.To {
			to := min(rest.To, (rest.From/parts+1)*parts)
			p.pieces = append(p.pieces, Segment{From: rest.From, To: to})
			rest.From = to
		}
	}
	return p.pieces
}

// bisect deals pieces, each within one block, to owners numbered from first who are to have those loads. It reorders the pieces.
func (p *Planner) bisect(dst, pieces []Segment, loads []float64, first int, goal Goal) []Segment {
	if len(loads) == 1 {
		for _, piece := range pieces {
			dst = extend(dst, Segment{piece.From, piece.To, int32(first)})
		}
		return dst
	}
	p.sortAlongLongestSide(pieces)
	half := len(loads) / 2
	var lower, all float64
	for i, load := range loads {
		all += load
		if i < half {
			lower += load
		}
	}
	// Aiming at a share of what is really here spreads an earlier cut's rounding over all the owners.
	wanted := sumOf(pieces, goal.Frame.Load) * lower / all
	middle := 0
	for middle < len(pieces)-1 && pieces[middle].sum(goal.Frame.Load) <= wanted {
		wanted -= pieces[middle].sum(goal.Frame.Load)
		middle++
	}
	// The middle piece is cut in two, either of which may be empty, and each half of the recursion has its own in that place.
	whole := pieces[middle]
	cut := whole.From
	if whole.From < whole.To {
		cut = goal.cut(whole, upTo(goal.Frame.Load, whole.From)+wanted, slices.Max(loads))
	}
	pieces[middle].To = cut
	dst = p.bisect(dst, pieces[:middle+1], loads[:half], first, goal)
	pieces[middle] = Segment{From: cut, To: whole.To}
	return p.bisect(dst, pieces[middle:], loads[half:], first+half, goal)
}

// sortAlongLongestSide is stable, so the pieces of one plane keep an order in which neighbours are near.
func (p *Planner) sortAlongLongestSide(pieces []Segment) {
	place := func(piece Segment) *[3]int32 {
		return &p.mesh.Places[min(int(piece.From/parts), p.mesh.Blocks-1)] // An empty piece may lie at the curve's end.
	}
	low := [3]int32{math.MaxInt32, math.MaxInt32, math.MaxInt32}
	var high [3]int32
	for _, piece := range pieces {
		for axis, at := range place(piece) {
			low[axis] = min(low[axis], at)
			high[axis] = max(high[axis], at)
		}
	}
	length := func(axis int) int { return int(high[axis]-low[axis]+1) * p.mesh.BlockSide[axis] }
	axis := 0
	for other := range low {
		if high[other] > low[other] && (high[axis] == low[axis] || length(other) > length(axis)) {
			axis = other
		}
	}
	planes := int(high[axis]-low[axis]) + 1
	p.sortBy(pieces, planes, func(piece Segment) int32 { return place(piece)[axis] - low[axis] })
}
