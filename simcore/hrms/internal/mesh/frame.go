package mesh

import "slices"

// A Frame is the blocks' contents from one regrid to the next.
type Frame struct {
	Steps float64
	// Load and Cells are running totals: entry i is the sum over the blocks before i.
	Load, Cells []float64
	// Face is the cells on one side of each block, each counted once for every step of its level.
	Face []float32
	// Depth is the finest level over each block.
	Depth []uint8
	// Exchanges is, by depth, how often in a step of the base grid two blocks that deep swap boundaries: once at each step of each level.
	Exchanges []float64
}

// TotalLoad is LΣ.
func (f *Frame) TotalLoad() float64 { return f.Load[len(f.Load)-1] }

// TotalCells counts the cells of all levels.
func (f *Frame) TotalCells() float64 { return f.Cells[len(f.Cells)-1] }

// A PackedFrame is a frame as a mesh keeps it. Most blocks hold the same as the one before, so it is some thirty times
// smaller. A run that unpacks each into one Frame works within the processor's cache, which more than pays for the unpacking.
type PackedFrame struct {
	steps     float64
	exchanges []float64
	bands     []band
}

// contents are those of one block.
type contents struct {
	load, cells float64
	face        float32
	depth       uint8
}

// A band is the blocks from the end of the one before up to end, all with the same contents.
type band struct {
	contents
	end int
}

func intoBands(blocks []contents) (bands []band) {
	for b, c := range blocks {
		if b+1 == len(blocks) || blocks[b+1] != c {
			bands = append(bands, band{c, b + 1})
		}
	}
	return slices.Clone(bands)
}

// Unpack overwrites a frame, and reuses its memory if it is of the same mesh.
func (p *PackedFrame) Unpack(f *Frame) {
	if n := p.bands[len(p.bands)-1].end; len(f.Depth) != n {
		*f = Frame{Load: make([]float64, n+1), Cells: make([]float64, n+1), Face: make([]float32, n), Depth: make([]uint8, n)}
	}
	f.Steps, f.Exchanges = p.steps, p.exchanges
	var load, cells float64
	from := 0
	for _, band := range p.bands {
		// Slices of one length spare the loop its tests of bounds.
		depths := f.Depth[from:band.end]
		loads, allCells, faces := f.Load[from+1:][:len(depths)], f.Cells[from+1:][:len(depths)], f.Face[from:][:len(depths)]
		for b := range depths {
			load += band.load
			cells += band.cells
			loads[b], allCells[b], faces[b], depths[b] = load, cells, band.face, band.depth
		}
		from = band.end
	}
}
