package amr

import (
	"context"
	"math"
	"slices"
)

// maxRefinement keeps every index of a level within 64 bits.
const maxRefinement = 1 << 30

// A geometry is what stays the same through a run: the domain and how fine each level is.
type geometry struct {
	dimensions  int
	domain      Box
	refinements []int
}

func (g *geometry) setDomain(base *listedLevel) error {
	g.dimensions = base.dimensions
	g.domain = base.boxes[0]
	g.refinements = []int{1}
	for _, box := range base.boxes {
		for axis := range box.Low {
			g.domain.Low[axis] = min(g.domain.Low[axis], box.Low[axis])
			g.domain.High[axis] = max(g.domain.High[axis], box.High[axis])
		}
	}
	if base.cells != g.domain.Cells() {
		return faultAt(base.line, "level 0 has %.0f cells, and the domain that it spans has %.0f", base.cells, g.domain.Cells())
	}
	return nil
}

// build returns the hierarchy after a block, which keeps the coarser levels of the one before.
func (g *geometry) build(ctx context.Context, before []Level, b *block) ([]Level, error) {
	if b.kept > len(before) {
		return nil, faultAt(b.line, "the regrid starts from level %d, and the finest so far is level %d", b.kept-1, len(before)-1)
	}
	levels := slices.Clone(before[:b.kept])
	for i := range b.levels {
		listed := &b.levels[i]
		refinement, err := g.refinement(len(levels), listed)
		if err != nil {
			return nil, err
		}
		level := Level{refinement, listed.boxes}
		below := Level{1, []Box{g.domain}}
		if len(levels) > 0 {
			below = levels[len(levels)-1]
		}
		box, fault := misplaced(ctx, level, below)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if fault != "" {
			return nil, faultAt(int(listed.boxLines[box]), "this box of level %d %s", len(levels), fault)
		}
		levels = append(levels, level)
	}
	return levels, nil
}

// refinement is not printed, but follows from the share of the domain that the level's cells cover.
func (g *geometry) refinement(index int, l *listedLevel) (int, error) {
	if l.dimensions != g.dimensions {
		return 0, faultAt(l.line, "level %d is %d-D, and the base grid is %d-D", index, l.dimensions, g.dimensions)
	}
	implied := math.Pow(l.cells/(l.percent/100)/g.domain.Cells(), 1/float64(g.dimensions))
	matches := func(refinement float64) bool { return math.Abs(implied/refinement-1) < 1e-3 }
	if index == 0 && l.cells != g.domain.Cells() {
		return 0, faultAt(l.line, "level 0 has %.0f cells, and the domain has %.0f", l.cells, g.domain.Cells())
	}
	if index == len(g.refinements) {
		below := float64(g.refinements[index-1])
		ratio := math.Round(implied / below)
		if ratio < 2 || ratio*below > maxRefinement || !matches(ratio*below) {
			const form = "%.0f cells as %v%% of the domain give a refinement ratio of %.4g; " +
				"it must be a whole number from 2, the same on every axis"
			return 0, faultAt(l.line, form, l.cells, l.percent, implied/below)
		}
		g.refinements = append(g.refinements, int(ratio*below))
	}
	if !matches(float64(g.refinements[index])) {
		return 0, faultAt(l.line, "%.0f cells are not %v%% of the domain on level %d", l.cells, l.percent, index)
	}
	return g.refinements[index], nil
}

// misplaced finds a box that overlaps another or is not nested in the level below, and says which it does.
// It finds none once ctx is cancelled.
func misplaced(ctx context.Context, level, below Level) (box int, fault string) {
	own, coarser := newIndex(ctx, level.Boxes), newIndex(ctx, below.Boxes)
	for i, box := range level.Boxes {
		if ctx.Err() != nil {
			break
		}
		if own.covered(box) != box.Cells() {
			return i, "overlaps another"
		}
		under := box.coarsen(level.Refinement / below.Refinement)
		if coarser.covered(under) != under.Cells() {
			return i, "reaches outside the level below"
		}
	}
	return 0, ""
}

// An index files boxes by their low corner, in buckets as large as the largest of them.
type index struct {
	boxes   []Box
	side    [3]int
	buckets map[[3]int][]Box
}

func newIndex(ctx context.Context, boxes []Box) index {
	x := index{boxes: boxes, side: [3]int{1, 1, 1}, buckets: map[[3]int][]Box{}}
	for _, box := range boxes {
		for axis := range x.side {
			x.side[axis] = max(x.side[axis], box.High[axis]-box.Low[axis]+1)
		}
	}
	for _, box := range boxes {
		if ctx.Err() != nil {
			break
		}
		key := x.bucket(box.Low)
		x.buckets[key] = append(x.buckets[key], box)
	}
	return x
}

func (x index) bucket(cell [3]int) [3]int {
	for axis := range cell {
		cell[axis] = floorDiv(cell[axis], x.side[axis])
	}
	return cell
}

// covered is the cells of target that the boxes hold, counted once for each box.
func (x index) covered(target Box) (cells float64) {
	reach := target.Low
	for axis := range reach {
		reach[axis] -= x.side[axis] - 1
	}
	near := Box{x.bucket(reach), x.bucket(target.High)}
	if near.Cells() > float64(len(x.boxes)) {
		return overlap(x.boxes, target)
	}
	for i := near.Low[0]; i <= near.High[0]; i++ {
		for j := near.Low[1]; j <= near.High[1]; j++ {
			for k := near.Low[2]; k <= near.High[2]; k++ {
				cells += overlap(x.buckets[[3]int{i, j, k}], target)
			}
		}
	}
	return cells
}

func overlap(boxes []Box, target Box) (cells float64) {
	for _, box := range boxes {
		cells += box.intersect(target).Cells()
	}
	return cells
}
