package amr

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// Regions is a cube with several refined regions that never touch. The cube is divided into a lattice of rooms,
// some of which hold one region. A region swells and shrinks, and drifts across its room in the course of the run.
type Regions struct {
	// Side is the base cells on each axis.
	Side  int
	Count int
	// Levels counts the base grid. Each refines the middle of the one below by a ratio of 2.
	Levels  int
	Regrids int
}

// leastRoom holds a region of one base cell with an unrefined cell on each side.
const leastRoom = 3

// A region moves in a straight line. Its places are shares of the space that its room leaves it on each axis.
type region struct {
	room     [3]int
	from, to [3]float64
	phase    float64
}

// Generate draws the regions' rooms, paths and phases. It fails if the cube is too small to keep them apart.
func (r Regions) Generate(rng *rand.Rand) (*Trace, error) {
	// One more room on each axis than is needed leaves the regions scattered.
	across := int(math.Ceil(math.Cbrt(float64(r.Count)))) + 1
	roomSide := r.Side / across
	if roomSide < leastRoom {
		const form = "%d separate regions need a cube of at least %d base cells a side, not %d"
		return nil, fmt.Errorf(form, r.Count, across*leastRoom, r.Side)
	}
	regions := make([]region, r.Count)
	rooms := rng.Perm(across * across * across)
	for i := range regions {
		regions[i] = region{
			room:  [3]int{rooms[i] % across, rooms[i] / across % across, rooms[i] / across / across},
			from:  [3]float64{rng.Float64(), rng.Float64(), rng.Float64()},
			to:    [3]float64{rng.Float64(), rng.Float64(), rng.Float64()},
			phase: rng.Float64(),
		}
	}
	domain := Box{High: [3]int{r.Side - 1, r.Side - 1, r.Side - 1}}
	trace := &Trace{Format: "synthetic", Dimensions: 3, Domain: domain}
	for i := range r.Regrids {
		time := float64(i) / float64(r.Regrids)
		levels := []Level{{1, []Box{domain}}}
		for depth := 1; depth < r.Levels; depth++ {
			level := Level{Refinement: 1 << depth}
			for _, region := range regions {
				level.Boxes = append(level.Boxes, region.box(roomSide, depth, time))
			}
			levels = append(levels, level)
		}
		trace.Regrids = append(trace.Regrids, Regrid{Time: time, Steps: 1, Load: loadOf(levels), Levels: levels})
	}
	return trace, nil
}

// box is the region on one level, at a time from 0 to 1. On level 1 it spans from half to all of the inside
// of its room, and each further level spans two thirds of the one below. It covers whole cells of that level.
func (r region) box(roomSide, depth int, time float64) Box {
	inside := float64(roomSide - 2)
	span := inside * (0.75 + 0.25*math.Sin(2*math.Pi*(time+r.phase)))
	half := span / 2 * math.Pow(2.0/3, float64(depth-1))
	cellsBelow := float64(int(1) << (depth - 1)) // in one base cell
	var box Box
	for axis := range box.Low {
		place := r.from[axis] + time*(r.to[axis]-r.from[axis])
		centre := float64(r.room[axis]*roomSide+1) + span/2 + place*(inside-span)
		// Rounding must not carry an edge that lies on the room's margin into it.
		const rounding = 1e-9
		box.Low[axis] = 2 * int(math.Floor((centre-half+rounding)*cellsBelow))
		box.High[axis] = 2*int(math.Ceil((centre+half-rounding)*cellsBelow)) - 1
	}
	return box
}
