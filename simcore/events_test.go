package simcore

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestEventsComeOutAsFromAStablySortedList(t *testing.T) {
	type timed struct {
		time float64
		id   int
	}
	rapid.Check(t, func(t *rapid.T) {
		var queue Events[int]
		var twin []timed
		for id, delay := range rapid.SliceOf(rapid.IntRange(-3, 4)).Draw(t, "delays, or below 0 a take") {
			if delay >= 0 {
				twin = append(twin, timed{queue.Now() + float64(delay), id})
				slices.SortStableFunc(twin, func(a, b timed) int { return cmp.Compare(a.time, b.time) })
				queue.After(float64(delay), id)
				continue
			}
			got, ok := queue.Next()
			if ok != (len(twin) > 0) || ok && (timed{queue.Now(), got}) != twin[0] {
				t.Fatalf("took event %d at %v (%t) of %v", got, queue.Now(), ok, twin)
			}
			twin = twin[min(1, len(twin)):]
		}
		if queue.Len() != len(twin) {
			t.Fatalf("%d events are left, want %d", queue.Len(), len(twin))
		}
	})
}

func TestAnEventInThePastIsAFault(t *testing.T) {
	for _, time := range []float64{-1, math.NaN()} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("an event at %v was accepted", time)
				}
			}()
			new(Events[int]).At(time, 0)
		}()
	}
}

func holding(pending int) (hold func()) {
	var queue Events[int32]
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range pending {
		queue.After(rng.ExpFloat64(), int32(i))
	}
	return func() {
		id, _ := queue.Next()
		queue.After(rng.ExpFloat64(), id)
	}
}

func TestAnEventAllocatesNothing(t *testing.T) {
	if allocations := testing.AllocsPerRun(1000, holding(1000)); allocations != 0 {
		t.Errorf("%v allocations for each event", allocations)
	}
}
