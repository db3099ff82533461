package grid_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/grid"
)

// Multiplying by 1 changes no score, but makes a formula that has no loop of its own.
func TestReadyMadeRoutingsChooseAndDrawAsTheirFormulasDo(t *testing.T) {
	var g grid.Grid
	for _, name := range []string{"shortest-queue", "least-backlog", "fastest"} {
		ready := routing(t, name).Formula
		written := routing(t, "1 * ("+ready.Canonical()+")").Formula
		for seed := range uint64(80) {
			var stints [2][]stint
			for i, f := range []*formula.Formula{ready, written} {
				setup := drawGrid(t, seed)
				if rng := rand.New(rand.NewPCG(seed, 4)); seed%2 == 0 {
					// Equal sites often tie.
					setup.Workload = drawWorkload(rng, 300)
					setup.Sites = sitesOf(slices.Repeat([]int{8}, 2+rng.IntN(10))...)
				}
				setup.Routing.Formula = f
				setup.Routing.Rand = rand.New(rand.NewPCG(seed, 5))
				_, stints[i] = mustRun(t, &g, seed, setup)
			}
			if !slices.Equal(stints[0], stints[1]) {
				t.Errorf("%s, seed %d: the stints differ", name, seed)
			}
		}
	}
}
