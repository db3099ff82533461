package amr

import (
	"math"
	"math/rand/v2"
)

// Synthetic is a shock tube four times as long as it is wide. A plane shock crosses an
// interface, comes back from the far wall and crosses it again; behind it a mixing
// layer grows. Both are refined to the finest level, by a ratio of 2 at each.
type Synthetic struct {
	// Width is the base cells across the tube, at least 4.
	Width int
	// Levels counts the base grid.
	Levels  int
	Regrids int
}

// The tube has length 1, and the run lasts from time 0 to 1.
const (
	columnsAcross = 4
	shockStart    = 0.1
	shockSpeed    = 1.7
	interfaceAt   = 0.35
	firstStrike   = (interfaceAt - shockStart) / shockSpeed
	layerSpeed    = 0.4
	secondStrike  = (2 - shockStart - interfaceAt + layerSpeed*firstStrike) / (shockSpeed + layerSpeed)
	// bufferCells of the level below are refined on each side of a feature, which nests the levels.
	bufferCells = 1
)

// Generate draws how far the layer's fingers reach in each column of the tube.
func (s Synthetic) Generate(rng *rand.Rand) *Trace {
	domain := Box{High: [3]int{4*s.Width - 1, s.Width - 1, s.Width - 1}}
	var fingers [columnsAcross * columnsAcross][2]float64
	for i := range fingers {
		fingers[i] = [2]float64{0.5 + rng.Float64(), 0.5 + rng.Float64()}
	}
	trace := &Trace{Format: "synthetic", Dimensions: 3, Domain: domain}
	for i := range s.Regrids {
		time := float64(i) / float64(s.Regrids)
		shock := 1 - math.Abs(1-shockStart-shockSpeed*time)
		centre, thickness := mixingLayer(time)
		levels := []Level{{1, []Box{domain}}}
		for l := 1; l < s.Levels; l++ {
			level := Level{Refinement: 1 << l}
			for column, reach := range fingers {
				front := s.cover(level.Refinement, column, shock, shock)
				layer := s.cover(level.Refinement, column, centre-thickness*reach[0], centre+thickness*reach[1])
				if front.intersect(layer).Cells() > 0 {
					layer.Low[0], layer.High[0] = min(layer.Low[0], front.Low[0]), max(layer.High[0], front.High[0])
				} else {
					level.Boxes = append(level.Boxes, front)
				}
				level.Boxes = append(level.Boxes, layer)
			}
			levels = append(levels, level)
		}
		trace.Regrids = append(trace.Regrids, Regrid{Time: time, Steps: 1, Load: loadOf(levels), Levels: levels})
	}
	return trace
}

// mixingLayer drifts between the two strikes, and grows as the root of the time since each.
func mixingLayer(time float64) (centre, halfThickness float64) {
	centre = interfaceAt + layerSpeed*(min(max(time, firstStrike), secondStrike)-firstStrike)
	return centre, 0.005 + 0.04*math.Sqrt(max(0, time-firstStrike)) + 0.08*math.Sqrt(max(0, time-secondStrike))
}

// cover returns a level's box over one column between two places along the tube.
func (s Synthetic) cover(refinement, column int, from, to float64) Box {
	below := 4 * s.Width * refinement / 2
	var box Box
	box.Low[0] = 2 * max(0, int(from*float64(below))-bufferCells)
	box.High[0] = 2*min(below-1, int(to*float64(below))+bufferCells) + 1
	for axis, place := range [2]int{column % columnsAcross, column / columnsAcross} {
		box.Low[axis+1] = place * s.Width / columnsAcross * refinement
		box.High[axis+1] = (place+1)*s.Width/columnsAcross*refinement - 1
	}
	return box
}
