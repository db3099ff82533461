package sorting

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/simcore/internal/canceltest"
)

func TestASortEndsInOrderOrWithTheContextsError(t *testing.T) {
	values := rand.New(rand.NewPCG(1, 2)).Perm(50_000)
	comparisons := 0
	err := Sort(canceltest.After(1), values, func(a, b int) int {
		comparisons++
		return cmp.Compare(a, b)
	})
	if !errors.Is(err, context.Canceled) || comparisons > 2*checkEvery {
		t.Errorf("a cancelled sort gives %v after %d comparisons", err, comparisons)
	}
	err = Sort(t.Context(), values, cmp.Compare)
	if err != nil || !slices.IsSorted(values) {
		t.Errorf("a sort gives %v, and sorted is %v", err, slices.IsSorted(values))
	}
}
