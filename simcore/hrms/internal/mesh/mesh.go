// Package mesh cuts a trace's base grid into small blocks along a Hilbert curve.
// Each block carries the load of every level above it. A Mesh is built once for a
// sweep and never changes, so all runs share it.
package mesh

import (
	"context"
	"math"

	"github.com/gridsweep/gridsweep/workloads/amr"
)

// MaxBlocks lets a block's number fit in 16 bits.
const MaxBlocks = 1 << 16

// A Mesh is a trace in blocks, which are numbered along the curve.
type Mesh struct {
	Blocks     int
	Dimensions int
	// Faces has three for each block, along the curve. neighbours has their far sides again, in one word for each block.
	Faces      []Face
	neighbours []uint64
	// Places has each block's place in the grid of blocks, and BlockSide a block's base cells on each axis.
	Places    [][3]int32
	BlockSide [3]int
	// Frames has the regrids that last some steps.
	Frames []PackedFrame
	// PeakCells is the size of the largest frame.
	PeakCells float64
}

// seriesDomain stands in for the geometry that a load series lacks.
var seriesDomain = amr.Box{High: [3]int{31, 31, 15}}

// New cuts the trace into at most that many blocks.
func New(ctx context.Context, trace *amr.Trace, blocks int) (*Mesh, error) {
	domain, dimensions := trace.Domain, trace.Dimensions
	if dimensions == 0 {
		domain = seriesDomain
		dimensions = 3
	}
	t := newTiling(domain, dimensions, blocks)
	m := &Mesh{Blocks: len(t.number), Dimensions: dimensions, BlockSide: t.side}
	m.connect(t)
	for _, point := range t.order {
		m.Places = append(m.Places, [3]int32{int32(point[0]), int32(point[1]), int32(point[2])})
	}
	var unpacked Frame
	for _, regrid := range trace.Regrids {
		if regrid.Steps == 0 {
			continue
		}
		levels, density := regrid.Levels, 1.0
		if levels == nil {
			levels = []amr.Level{{Refinement: 1, Boxes: []amr.Box{domain}}}
			density = regrid.Load / domain.Cells()
		}
		frame := t.frame(ctx, levels, density)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		frame.steps = regrid.Steps
		m.Frames = append(m.Frames, frame)
		frame.Unpack(&unpacked)
		m.PeakCells = max(m.PeakCells, unpacked.TotalCells())
	}
	return m, nil
}

// A tiling is the grid of blocks over the domain.
type tiling struct {
	domain     amr.Box
	dimensions int
	// side is a block's base cells on each axis, and count the blocks on it.
	side, count [3]int
	// number has each block's place on the curve, with the first axis running fastest.
	number []uint16
	order  [][3]int // the inverse

	// The rest is scratch: one level's cells by block, and the contents of all levels.
	cells  []float64
	blocks []contents
}

// newTiling doubles the blocks' shortest side until there are few enough.
func newTiling(domain amr.Box, dimensions, most int) *tiling {
	t := &tiling{domain: domain, dimensions: dimensions, side: [3]int{1, 1, 1}}
	for axis := range t.count {
		t.count[axis] = domain.High[axis] - domain.Low[axis] + 1
	}
	for float64(t.count[0])*float64(t.count[1])*float64(t.count[2]) > float64(most) {
		shortest := -1
		for axis := range t.side {
			if t.count[axis] > 1 && (shortest < 0 || t.side[axis] < t.side[shortest]) {
				shortest = axis
			}
		}
		t.side[shortest] = 2 * t.side[shortest]
		t.count[shortest] = (t.count[shortest] + 1) / 2
	}
	t.order = hilbertOrder(t.count)
	t.number = make([]uint16, len(t.order))
	t.cells = make([]float64, len(t.order))
	t.blocks = make([]contents, len(t.order))
	for i, point := range t.order {
		t.number[t.offset(point)] = uint16(i)
	}
	return t
}

func (t *tiling) offset(point [3]int) int {
	return point[0] + t.count[0]*(point[1]+t.count[1]*point[2])
}

// frame takes each cell of the levels for density cells. It leaves boxes out once ctx is cancelled.
func (t *tiling) frame(ctx context.Context, levels []amr.Level, density float64) (f PackedFrame) {
	clear(t.blocks)
	var exchanges float64
	for depth, level := range levels {
		exchanges += float64(level.Refinement)
		f.exchanges = append(f.exchanges, exchanges)
		clear(t.cells)
		for _, box := range level.Boxes {
			if ctx.Err() != nil {
				break
			}
			t.deposit(box, level.Refinement)
		}
		// Most blocks hold as much as the one before, which spares the power.
		var last, side float64
		for b, cells := range t.cells {
			cells *= density
			if cells == 0 {
				continue
			}
			if cells != last {
				last = cells
				side = Side(cells, t.dimensions)
			}
			t.blocks[b].load += cells * float64(level.Refinement)
			t.blocks[b].cells += cells
			t.blocks[b].face += float32(side * float64(level.Refinement))
			t.blocks[b].depth = uint8(depth)
		}
	}
	f.bands = intoBands(t.blocks)
	return f
}

// Side is the area of one side of a cube of that volume.
func Side(volume float64, dimensions int) float64 {
	return math.Pow(volume, float64(dimensions-1)/float64(dimensions))
}

// deposit adds a box's cells to the blocks under it.
func (t *tiling) deposit(box amr.Box, refinement int) {
	var width, first, last [3]int
	for axis := range width {
		origin := t.domain.Low[axis] * refinement
		box.Low[axis] -= origin
		box.High[axis] -= origin
		width[axis] = t.side[axis] * refinement
		first[axis] = box.Low[axis] / width[axis]
		last[axis] = box.High[axis] / width[axis]
	}
	length := func(axis, block int) float64 {
		return float64(min(box.High[axis]+1, (block+1)*width[axis]) - max(box.Low[axis], block*width[axis]))
	}
	for k := first[2]; k <= last[2]; k++ {
		for j := first[1]; j <= last[1]; j++ {
			area, row := length(2, k)*length(1, j), t.number[t.offset([3]int{0, j, k}):]
			for i := first[0]; i <= last[0]; i++ {
				t.cells[row[i]] += area * length(0, i)
			}
		}
	}
}
