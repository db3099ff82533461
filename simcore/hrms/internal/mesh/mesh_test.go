package mesh

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gridsweep/gridsweep/workloads/amr"
)

func TestTheCurveStepsFromNeighbourToNeighbour(t *testing.T) {
	for _, extent := range [][3]int{{1, 1, 1}, {9, 1, 1}, {8, 8, 1}, {4, 20, 1}, {8, 8, 8}, {64, 16, 16}, {4, 4, 12}} {
		points := hilbertOrder(extent)
		for i := 1; i < len(points); i++ {
			distance := 0
			for axis := range extent {
				distance += max(points[i][axis]-points[i-1][axis], points[i-1][axis]-points[i][axis])
			}
			if distance != 1 {
				t.Fatalf("%v: the curve jumps from %v to %v", extent, points[i-1], points[i])
			}
		}
	}
}

// A curve that snaked row by row would pass the test above.
func TestTheCurveFillsEachSubcubeBeforeItLeaves(t *testing.T) {
	for subcube := range slices.Chunk(hilbertOrder([3]int{16, 8, 8}), 64) {
		for _, point := range subcube {
			if first := subcube[0]; point[0]/4 != first[0]/4 || point[1]/4 != first[1]/4 || point[2]/4 != first[2]/4 {
				t.Fatalf("%v and %v are in one run of 64", first, point)
			}
		}
	}
}

func TestBlocksHoldWhatCountingCellByCellGives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		model := amr.Synthetic{Width: rapid.IntRange(4, 7).Draw(t, "width"), Levels: rapid.IntRange(1, 3).Draw(t, "levels"), Regrids: 3}
		trace := model.Generate(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)))
		most := rapid.IntRange(1, 1500).Draw(t, "blocks")
		tiles, regrid := newTiling(trace.Domain, 3, most), trace.Regrids[2]
		want := make([]float64, len(tiles.number))
		for _, level := range regrid.Levels {
			for _, box := range level.Boxes {
				for i := range int(box.Cells()) {
					var block [3]int
					for axis := range block {
						length := box.High[axis] - box.Low[axis] + 1
						block[axis], i = (box.Low[axis]+i%length)/level.Refinement/tiles.side[axis], i/length
					}
					want[tiles.number[tiles.offset(block)]] += float64(level.Refinement)
				}
			}
		}
		// The frame is reused, as a run reuses it.
		var frame Frame
		for _, levels := range [][]amr.Level{trace.Regrids[0].Levels, regrid.Levels} {
			packed := tiles.frame(t.Context(), levels, 1)
			packed.Unpack(&frame)
		}
		for b := range want {
			if got := frame.Load[b+1] - frame.Load[b]; got != want[b] {
				t.Fatalf("block %d has load %v, want %v", b, got, want[b])
			}
		}
		if len(want) > most || frame.TotalLoad() != regrid.Load {
			t.Fatalf("%d blocks hold %v, want at most %d to hold %v", len(want), frame.TotalLoad(), most, regrid.Load)
		}
	})
}

// line is 32 cells. Level 1 lies over 2-17 and 26-29, and level 2 over 3-5 and 14-16.
func line(t *testing.T) *Mesh {
	t.Helper()
	over := func(refinement, from, to int) amr.Box {
		return amr.Box{Low: [3]int{from * refinement}, High: [3]int{(to+1)*refinement - 1}}
	}
	levels := []amr.Level{
		{Refinement: 1, Boxes: []amr.Box{over(1, 0, 31)}},
		{Refinement: 2, Boxes: []amr.Box{over(2, 2, 17), over(2, 26, 29)}},
		{Refinement: 4, Boxes: []amr.Box{over(4, 3, 5), over(4, 14, 16)}},
	}
	m, err := New(t.Context(), &amr.Trace{Dimensions: 1, Domain: over(1, 0, 31), Regrids: []amr.Regrid{{Steps: 1, Levels: levels}}}, 32)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestCliquesAreRefinedRegionsWithWhatLiesNearest(t *testing.T) {
	for clustering, want := range map[Clustering][]Stretch{
		NoCliques:      {{32, 0}},
		ByLevel:        {{10, 0}, {22, 1}, {32, 2}},
		BySegmentation: {{10, 0}, {32, 1}}, // level 1 alone counts as light
	} {
		if got, err := line(t).Cliques(t.Context(), clustering, false); err != nil || !slices.Equal(got[0], want) {
			t.Errorf("clustering %d gives %v, %v; want %v", clustering, got, err, want)
		}
	}
}

func TestUniformCliquesHoldOneKindOfBlock(t *testing.T) {
	for clustering, want := range map[Clustering][]Stretch{
		ByLevel:        {{2, 0}, {3, 1}, {6, 2}, {14, 3}, {17, 4}, {18, 5}, {26, 6}, {30, 7}, {32, 8}},
		BySegmentation: {{3, 0}, {6, 1}, {14, 2}, {17, 3}, {32, 4}},
	} {
		if got, err := line(t).Cliques(t.Context(), clustering, true); err != nil || !slices.Equal(got[0], want) {
			t.Errorf("clustering %d gives %v, %v; want %v", clustering, got, err, want)
		}
	}
}

func TestAMaskMarksJustTheFacesThatLeaveARange(t *testing.T) {
	// The most blocks that there can be, so that their numbers fill 16 bits.
	domain := amr.Box{High: [3]int{63, 31, 31}}
	m, err := New(t.Context(), &amr.Trace{Dimensions: 3, Domain: domain}, MaxBlocks)
	if err != nil || m.Blocks != MaxBlocks {
		t.Fatal(m.Blocks, err)
	}
	rapid.Check(t, func(t *rapid.T) {
		first := rapid.IntRange(0, m.Blocks-1).Draw(t, "first")
		from := first - rapid.IntRange(0, first).Draw(t, "before")
		to := first + rapid.IntRange(1, m.Blocks-first).Draw(t, "after")
		var want uint64
		for i, face := range m.Faces[3*first : 3*min(to, first+MaskBlocks)] {
			if far := int(face[1]); far < from || far >= to {
				want |= 1 << i
			}
		}
		if got := m.Leaving(first, from, to); got != want {
			t.Fatalf("the mask is %b, want %b", got, want)
		}
	})
}
