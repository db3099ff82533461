package machine

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRunsAreThoseFoundANodeAtATime(t *testing.T) {
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 0))
		m := &Machine{Nodes: make([]Node, []int{1, 63, 64, 65, 128, 200}[rng.IntN(6)])}
		for i := range m.Nodes {
			m.Nodes[i].Has.Cores = 4 << rng.IntN(2)
		}
		m.Freeze()
		c := &NewState(m).chooser
		c.r = &Request{isSpread: rng.IntN(2) == 0}
		var want []run
		var wantUnits int32
		gapEvery := 1 + rng.IntN(100)
		for node := range m.Nodes {
			if rng.IntN(gapEvery) == 0 {
				continue
			}
			c.level.Add(node)
			c.partial.put(node, rng.IntN(4) == 0)
			c.offers[node] = offer{1, 1 + rng.Int32N(3)}
			if node == 0 || !c.level.Has(node-1) {
				want = append(want, run{from: int32(node)})
			}
			last, o := &want[len(want)-1], c.offerOf(node)
			last.to = int32(node + 1)
			last.units += o.units
			last.cores += o.cores
			wantUnits += o.units
		}
		if units := c.findRuns(); units != wantUnits || !slices.Equal(c.runs, want) {
			t.Fatalf("seed %d: got %v with %d units, want %v with %d", seed, c.runs, units, want, wantUnits)
		}
	}
}
