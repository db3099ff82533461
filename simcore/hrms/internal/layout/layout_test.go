package layout

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gridsweep/gridsweep/simcore/hrms/internal/mesh"
	"github.com/gridsweep/gridsweep/workloads/amr"
)

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(math.Abs(a), math.Abs(b)) }

func TestEquations1To3MakeAllFinishTogether(t *testing.T) {
	if got := shares(70, []float64{1, 2, 4}); !slices.Equal(got, []float64{40, 20, 10}) {
		t.Errorf("shares are %v", got)
	}
}

func TestEquation4(t *testing.T) {
	if times := []float64{1, 2, 3, 2}; OverSum(times) != 0.25 || OverMean(times) != 1 || OverMean([]float64{0, 0}) != 0 {
		t.Errorf("over the sum %v, over the mean %v", OverSum(times), OverMean(times))
	}
}

// A trial is a small random application on random sites.
type trial struct {
	*Planner
	goals []Goal
}

func drawTrial(t *rapid.T) trial {
	model := amr.Synthetic{Width: 4, Levels: rapid.IntRange(1, 4).Draw(t, "levels"), Regrids: 3}
	trace := model.Generate(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)))
	m, _ := mesh.New(context.Background(), trace, rapid.SampledFrom([]int{256, 64, 4, 1}).Draw(t, "blocks"))
	cliques, _ := m.Cliques(context.Background(), mesh.Clustering(rapid.IntRange(0, 2).Draw(t, "clustering")))
	sites := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Site {
		property := rapid.Float64Range(0.5, 2)
		return Site{40, property.Draw(t, "time"), property.Draw(t, "bandwidth"), property.Draw(t, "uplink"), 200 * property.Draw(t, "memory")}
	}), 1, 4).Draw(t, "sites")
	made, pipeline := trial{Planner: NewPlanner(m, sites)}, rapid.Bool().Draw(t, "pipeline")
	for i := range m.Frames {
		made.goals = append(made.goals, Goal{&m.Frames[i], cliques[i], pipeline})
	}
	return made
}

func (p trial) drawHeld(t *rapid.T) []int {
	return rapid.SliceOfN(rapid.IntRange(0, 40), len(p.sites), len(p.sites)).Filter(func(held []int) bool { return slices.Max(held) > 0 }).Draw(t, "held")
}

// owners spells a layout out place by place, and fails unless each has one owner that is held.
func (p trial) owners(t *rapid.T, l Layout) []int32 {
	var owners []int32
	for _, s := range l.Segments {
		if site := p.siteOf[s.Owner]; int(s.From) != len(owners) || s.To <= s.From || int(s.Owner)-p.first[site] >= l.Held[site] {
			t.Fatalf("%+v follows place %d with %v held", s, len(owners), l.Held)
		}
		owners = append(owners, slices.Repeat([]int32{s.Owner}, int(s.To-s.From))...)
	}
	if len(owners) != p.mesh.Blocks*parts {
		t.Fatalf("%d of %d places have an owner", len(owners), p.mesh.Blocks*parts)
	}
	return owners
}

func TestEveryCellIsAssignedOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawTrial(t)
		held, chosen := p.drawHeld(t), rapid.SliceOfN(rapid.Bool(), len(p.sites), len(p.sites)).Draw(t, "chosen")
		p.owners(t, p.EqualVolumes(held))
		first := p.Partition(held, p.goals[0])
		before, after := p.owners(t, first), p.owners(t, p.Rebalance(first, chosen, p.goals[2]))
		for place := range before {
			if site := p.siteOf[before[place]]; p.siteOf[after[place]] != site || !chosen[site] && after[place] != before[place] {
				t.Fatalf("rebalancing %v moves place %d from %d to %d", chosen, place, before[place], after[place])
			}
		}
	})
}

func TestLoadsAreTheSharesOfEquation1ToWithinABlockAtEachTier(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawTrial(t)
		held, frame := p.drawHeld(t), p.goals[1].Frame
		var heaviest float64
		for b := range p.mesh.Blocks {
			heaviest = max(heaviest, frame.Load[b+1]-frame.Load[b])
		}
		loads := perProcessor(p.load, frame.Load, p.Partition(held, p.goals[1]))
		for s, count := range held {
			for _, load := range loads[p.first[s]:][:count] {
				if share := p.IdealTime(held, frame) / p.sites[s].UnitTime; math.Abs(load-share) > heaviest*(1+1/float64(count)) {
					t.Fatalf("a processor of site %d has %v for a share of %v, and blocks are at most %v", s, load, share, heaviest)
				}
			}
		}
	})
}

// naiveTimes prices traffic that is given pair by pair.
func (p trial) naiveTimes(pairs map[[2]int32]float64) []float64 {
	times := make([]float64, len(p.siteOf))
	for pair, cells := range pairs {
		for _, end := range pair {
			s := p.siteOf[end]
			if p.siteOf[pair[0]] != p.siteOf[pair[1]] {
				for i := range p.sites[s].Processors {
					times[p.first[s]+i] += cells / p.sites[s].Uplink
				}
			} else if pair[0] != pair[1] {
				times[end] += cells / p.sites[s].Bandwidth
			}
		}
	}
	return times
}

func (p trial) naiveStep(owners []int32, f *mesh.Frame, pageTime float64) float64 {
	pairs := map[[2]int32]float64{}
	for _, face := range p.mesh.Faces {
		pairs[[2]int32{owners[int(face[0])*parts], owners[int(face[1])*parts]}] += float64(min(f.Face[face[0]], f.Face[face[1]]))
	}
	load, cells := make([]float64, len(p.siteOf)), make([]float64, len(p.siteOf))
	piece := 0.0
	for place, owner := range owners {
		b := place / parts
		load[owner] += (f.Load[b+1] - f.Load[b]) / parts
		cells[owner] += (f.Cells[b+1] - f.Cells[b]) / parts
		if piece++; (place+1)%parts == 0 || owners[place+1] != owner {
			pairs[[2]int32{owner, owners[b*parts]}] += 6 * float64(f.Face[b]) * math.Pow(piece/parts, 2.0/3)
			piece = 0
		}
	}
	times := p.naiveTimes(pairs)
	for i := range times {
		site := p.sites[p.siteOf[i]]
		times[i] += load[i]*site.UnitTime + max(0, cells[i]-site.Memory)*pageTime
	}
	return slices.Max(times)
}

func TestCostsEqualThoseCountedPlaceByPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawTrial(t)
		from, to, frame := p.Partition(p.drawHeld(t), p.goals[0]), p.Partition(p.drawHeld(t), p.goals[2]), p.goals[2].Frame
		before, after := p.owners(t, from), p.owners(t, to)
		if got, want := p.Step(from, frame, 3), p.naiveStep(before, frame, 3); !near(got.Time(), want) || got.Load != frame.TotalLoad() {
			t.Fatalf("a step is %+v, want %v s and a load of %v", got, want, frame.TotalLoad())
		}
		moved := map[[2]int32]float64{}
		for place := range before {
			moved[[2]int32{before[place], after[place]}] += (frame.Cells[place/parts+1] - frame.Cells[place/parts]) / parts
		}
		if got, want := p.Migration(from, to, frame), slices.Max(p.naiveTimes(moved)); !near(got, want) {
			t.Fatalf("migration takes %v, want %v", got, want)
		}
	})
}
