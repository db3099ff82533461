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

func unpacked(m *mesh.Mesh, regrid int) *mesh.Frame {
	var f mesh.Frame
	m.Frames[regrid].Unpack(&f)
	return &f
}

func drawTrial(t *rapid.T) trial {
	model := amr.Synthetic{Width: 4, Levels: rapid.IntRange(1, 4).Draw(t, "levels"), Regrids: 3}
	trace := model.Generate(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)))
	m, _ := mesh.New(context.Background(), trace, rapid.SampledFrom([]int{256, 64, 4, 1}).Draw(t, "blocks"))
	cliques, _ := m.Cliques(context.Background(), mesh.Clustering(rapid.IntRange(0, 2).Draw(t, "clustering")), rapid.Bool().Draw(t, "uniform"))
	sites := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Site {
		property := rapid.Float64Range(0.5, 2)
		latency := rapid.SampledFrom([]float64{0, 3, 20})
		return Site{
			Processors: 40, UnitTime: property.Draw(t, "time"), Memory: 200 * property.Draw(t, "memory"),
			Bandwidth: property.Draw(t, "bandwidth"), Uplink: property.Draw(t, "uplink"),
			Latency: latency.Draw(t, "latency"), UplinkLatency: latency.Draw(t, "uplink latency"),
		}
	}), 1, 4).Draw(t, "sites")
	made, pipeline := trial{Planner: NewPlanner(m, sites)}, rapid.Bool().Draw(t, "pipeline")
	partitioner := Partitioner(rapid.IntRange(0, 2).Draw(t, "partitioner"))
	for i := range m.Frames {
		made.goals = append(made.goals, Goal{unpacked(m, i), cliques[i], pipeline, partitioner, 2})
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
		blocks := 1.0
		if p.goals[1].Partitioner != AlongCurve {
			// A processor can serve the ends of two cliques, and each bisection's rounding is shared by the two halves.
			blocks = 3
		}
		for s, count := range held {
			for _, load := range loads[p.first[s]:][:count] {
				if share := p.IdealTime(held, frame) / p.sites[s].UnitTime; math.Abs(load-share) > heaviest*(blocks+1/float64(count)) {
					t.Fatalf("a processor of site %d has %v for a share of %v, and blocks are at most %v", s, load, share, heaviest)
				}
			}
		}
	})
}

// naiveTimes prices cells and messages that are given pair by pair.
func (p trial) naiveTimes(pairs, messages map[[2]int32]float64) []float64 {
	times := make([]float64, len(p.siteOf))
	for a := range int32(len(times)) {
		for b := range int32(len(times)) {
			count := max(messages[[2]int32{a, b}], messages[[2]int32{b, a}])
			own, other := p.sites[p.siteOf[a]], p.sites[p.siteOf[b]]
			if p.siteOf[a] != p.siteOf[b] {
				times[a] += count * max(own.UplinkLatency, other.UplinkLatency)
			} else if a != b {
				times[a] += count * own.Latency
			}
		}
	}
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
	messages := map[[2]int32]float64{}
	swap := func(a, b int32, depth uint8) {
		// Levels of ratio 2 take 1 + 2 + ... + 2^depth steps.
		messages[[2]int32{a, b}] = max(messages[[2]int32{a, b}], float64(int(2)<<depth-1))
	}
	for _, face := range p.mesh.Faces {
		swap(owners[int(face[0])*parts], owners[int(face[1])*parts], min(f.Depth[face[0]], f.Depth[face[1]]))
		pairs[[2]int32{owners[int(face[0])*parts], owners[int(face[1])*parts]}] += float64(min(f.Face[face[0]], f.Face[face[1]]))
	}
	load, cells := make([]float64, len(p.siteOf)), make([]float64, len(p.siteOf))
	piece := 0.0
	for place, owner := range owners {
		b := place / parts
		load[owner] += (f.Load[b+1] - f.Load[b]) / parts
		cells[owner] += (f.Cells[b+1] - f.Cells[b]) / parts
		piece++
		if (place+1)%parts == 0 || owners[place+1] != owner {
			pairs[[2]int32{owner, owners[b*parts]}] += 6 * float64(f.Face[b]) * math.Pow(piece/parts, 2.0/3)
			swap(owner, owners[b*parts], f.Depth[b])
			piece = 0
		}
	}
	times := p.naiveTimes(pairs, messages)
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
		messages := map[[2]int32]float64{}
		for place := range before {
			messages[[2]int32{before[place], after[place]}] = 1
			moved[[2]int32{before[place], after[place]}] += (frame.Cells[place/parts+1] - frame.Cells[place/parts]) / parts
		}
		if got, want := p.Migration(from, to, frame), slices.Max(p.naiveTimes(moved, messages)); !near(got, want) {
			t.Fatalf("migration takes %v, want %v", got, want)
		}
	})
}

// square is an even load on 6 × 6 blocks of one cell, for one site whose processors advance and send a cell a second.
func square(t *testing.T, site Site) (*Planner, Goal) {
	t.Helper()
	domain := amr.Box{High: [3]int{5, 5, 0}}
	levels := []amr.Level{{Refinement: 1, Boxes: []amr.Box{domain}}}
	m, err := mesh.New(t.Context(), &amr.Trace{Dimensions: 2, Domain: domain, Regrids: []amr.Regrid{{Steps: 1, Levels: levels}}}, 36)
	if err != nil {
		t.Fatal(err)
	}
	site.UnitTime, site.Bandwidth, site.Uplink, site.Memory = 1, 1, 1, 100
	return NewPlanner(m, []Site{site}), Goal{Frame: unpacked(m, 0), Cliques: []mesh.Stretch{{End: 36}}}
}

// Bisection gives four processors a quarter of 3 × 3 each, with 6 faces towards 2 neighbours.
func TestBisectionMakesBoxesAndEachNeighbourCostsALatency(t *testing.T) {
	p, goal := square(t, Site{Processors: 4, Latency: 0.25})
	alongCurve := p.Step(p.Partition([]int{4}, goal), goal.Frame, 0)
	goal.Partitioner = ByBisection
	got := p.Step(p.Partition([]int{4}, goal), goal.Frame, 0)
	if got.Compute != 9 || got.Communication != 6+2*0.25 || alongCurve.Communication <= got.Communication {
		t.Errorf("a step is %+v, and along the curve %+v", got, alongCurve)
	}
}

// A share is a square of 3 × 3, whose 4 sides take 3 + 0.75 s each against 9 s of computing: a character of 5/3.
func TestACliquesCharacterChoosesItsPartitioner(t *testing.T) {
	p, goal := square(t, Site{Processors: 4, Latency: 0.75})
	if got := p.character([]Segment{{To: 36 * parts}}, 9, &p.sites[0], goal.Frame); !near(got, 5.0/3) {
		t.Errorf("the character is %v", got)
	}
	for threshold, chosen := range map[float64]Partitioner{1.6: ByBisection, 1.7: AlongCurve} {
		goal.Partitioner = chosen
		want := p.Partition([]int{4}, goal)
		goal.Partitioner, goal.BisectAbove = ByCharacter, threshold
		if got := p.Partition([]int{4}, goal); !slices.Equal(got.Segments, want.Segments) {
			t.Errorf("with a threshold of %v the layout is %v, want %v", threshold, got, want)
		}
	}
}
