package amr

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestRegionsAreNestedAndNeverTouch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		model := Regions{
			Side: rapid.IntRange(12, 70).Draw(t, "side"), Count: rapid.IntRange(1, 27).Draw(t, "count"),
			Levels: rapid.IntRange(2, 10).Draw(t, "levels"), Regrids: 4,
		}
		trace, err := model.Generate(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)))
		if err != nil {
			t.Fatal(err)
		}
		for _, regrid := range trace.Regrids {
			for depth, level := range regrid.Levels[1:] {
				box, fault := misplaced(t.Context(), level, regrid.Levels[depth])
				if fault != "" || len(level.Boxes) != model.Count {
					t.Fatalf("box %d of level %d %s", box, depth+1, fault)
				}
			}
			for _, box := range regrid.Levels[1].Boxes {
				grown := box
				for axis := range grown.Low {
					grown.Low[axis] -= 2
					grown.High[axis] += 2
				}
				if box.Cells() == 0 || overlap(regrid.Levels[1].Boxes, grown) != box.Cells() {
					t.Fatalf("%v is empty, or within a base cell of another region", box)
				}
			}
		}
	})
}

func TestTooManyRegionsForTheCubeAreRefused(t *testing.T) {
	_, err := Regions{Side: 8, Count: 6, Levels: 2, Regrids: 1}.Generate(rand.New(rand.NewPCG(1, 0)))
	if err == nil || !strings.Contains(err.Error(), "at least 9 base cells") {
		t.Errorf("got %v", err)
	}
}

func TestACancelledReadReturnsTheContextsError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, text := range []string{string(rm3d), "load\n1\n"} {
		if _, err := Read(ctx, "trace", strings.NewReader(text)); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}
