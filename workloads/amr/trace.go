package amr

// A Trace is an application's regrids in order. At least one of them has steps.
type Trace struct {
	Format string
	// Dimensions is 1, 2 or 3, and 0 for a load series, which has no boxes.
	Dimensions int
	// Domain is the base grid.
	Domain  Box
	Regrids []Regrid
	// Superseded counts the blocks of a log that a restart or a later run did again.
	Superseded int
}

// A Regrid is the hierarchy from one regrid to the next.
type Regrid struct {
	// Time is on the application's own clock.
	Time float64
	// Steps is how many steps of the base grid the hierarchy lasts; 0 for set-up.
	Steps float64
	// Load is the cells advanced in one step of the base grid.
	Load float64
	// Levels has the base grid first. Regrids share the levels that do not change.
	Levels []Level
}

// A Level is the boxes of one resolution. They do not overlap, and lie within the level below.
type Level struct {
	// Refinement is how many times finer than the base grid the level is, in space and in time.
	Refinement int
	Boxes      []Box
}

// A Box is the cells from Low to High, both included, in its level's own indices.
// An axis that the trace does not have runs from 0 to 0.
type Box struct{ Low, High [3]int }

// Cells is the box's volume, and 0 if it is empty.
func (b Box) Cells() float64 {
	cells := 1.0
	for axis := range b.Low {
		cells *= float64(max(0, b.High[axis]-b.Low[axis]+1))
	}
	return cells
}

// Work is the cells advanced over the whole trace.
func (t *Trace) Work() (work float64) {
	for _, regrid := range t.Regrids {
		work += regrid.Load * regrid.Steps
	}
	return work
}

func (b Box) intersect(other Box) Box {
	for axis := range b.Low {
		b.Low[axis], b.High[axis] = max(b.Low[axis], other.Low[axis]), min(b.High[axis], other.High[axis])
	}
	return b
}

// coarsen returns the cells under the box on a level that is ratio times coarser.
func (b Box) coarsen(ratio int) Box {
	for axis := range b.Low {
		b.Low[axis], b.High[axis] = floorDiv(b.Low[axis], ratio), floorDiv(b.High[axis], ratio)
	}
	return b
}

func floorDiv(a, b int) int {
	if a < 0 {
		a -= b - 1
	}
	return a / b
}

// loadOf counts each cell once for each of its level's steps. On a fully refined
// region that is the sum of L(l) = (r^(d+1))^l · L(0) in section 3 of the HRMS paper.
func loadOf(levels []Level) (load float64) {
	for _, level := range levels {
		for _, box := range level.Boxes {
			load += box.Cells() * float64(level.Refinement)
		}
	}
	return load
}
