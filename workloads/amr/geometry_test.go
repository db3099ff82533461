package amr

import (
	"context"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

func drawBox(t *rapid.T) (box Box) {
	for axis := range box.Low {
		box.Low[axis] = rapid.IntRange(-12, 12).Draw(t, "low")
		box.High[axis] = box.Low[axis] + rapid.IntRange(0, 7).Draw(t, "length")
	}
	return box
}

func TestTheIndexFindsWhatAScanFinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		boxes := rapid.SliceOfN(rapid.Custom(drawBox), 30, 60).Draw(t, "boxes")
		x := newIndex(t.Context(), boxes)
		for _, target := range boxes {
			if got, want := x.covered(target), overlap(boxes, target); got != want {
				t.Fatalf("%v is covered by %v cells, want %v", target, got, want)
			}
		}
	})
}

func checkNesting(t rapid.TB, trace *Trace) {
	for i, regrid := range trace.Regrids {
		below := Level{1, []Box{trace.Domain}}
		for depth, level := range regrid.Levels {
			if box, fault := misplaced(context.Background(), level, below); fault != "" {
				t.Fatalf("regrid %d, level %d: %v %s", i, depth, level.Boxes[box], fault)
			}
			below = level
		}
	}
}

func TestSyntheticHierarchiesAreNested(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		model := Synthetic{
			Width:   rapid.IntRange(4, 70).Draw(t, "width"),
			Levels:  rapid.IntRange(1, 7).Draw(t, "levels"),
			Regrids: rapid.IntRange(1, 12).Draw(t, "regrids"),
		}
		checkNesting(t, model.Generate(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))))
	})
}

func TestTheSyntheticShockMovesAndItsLayerGrows(t *testing.T) {
	generate := func(seed uint64) *Trace {
		return Synthetic{Width: 16, Levels: 4, Regrids: 20}.Generate(rand.New(rand.NewPCG(seed, 0)))
	}
	trace := generate(1)
	front := func(regrid int) int { return trace.Regrids[regrid].Levels[3].Boxes[0].Low[0] }
	if front(10) <= max(front(0), front(19)) {
		t.Errorf("the shock is at %d, %d and %d", front(0), front(10), front(19))
	}
	if first, last := trace.Regrids[0].Load, trace.Regrids[19].Load; last < 3*first {
		t.Errorf("the load goes from %v to %v", first, last)
	}
	if trace.Work() != generate(1).Work() || trace.Work() == generate(2).Work() {
		t.Error("the seed alone must decide the trace")
	}
}
