package layout

import (
	"slices"

	"github.com/gridsweep/gridsweep/simcore/hrms/internal/mesh"
)

// shares is equations 2 and 3, which solve equation 1: the loads with which
// processors or groups of these unit times all finish together.
func shares(total float64, unitTimes []float64) []float64 {
	sum := 1.0
	for _, e := range unitTimes[1:] {
		sum += unitTimes[0] / e
	}
	loads := make([]float64, len(unitTimes))
	for i, e := range unitTimes {
		loads[i] = total / sum * unitTimes[0] / e
	}
	return loads
}

// An Imbalance measures a group from its members' computing times.
type Imbalance func(times []float64) float64

// OverSum is equation 4, the load imbalance factor, as printed. It shrinks as the group grows.
func OverSum(times []float64) float64 {
	var sum float64
	for _, time := range times {
		sum += time
	}
	if sum == 0 {
		return 0
	}
	return (slices.Max(times) - slices.Min(times)) / sum
}

// OverMean is equation 4 with the mean in place of the sum.
func OverMean(times []float64) float64 { return OverSum(times) * float64(len(times)) }

// Imbalances measures the sites that hold processors against each other, and the processors within each site.
func (p *Planner) Imbalances(l Layout, f *mesh.Frame, lif Imbalance) (between float64, within []float64) {
	times := perProcessor(p.load, f.Load, l)
	within = make([]float64, len(p.sites))
	siteTimes := make([]float64, 0, len(p.sites))
	for s, held := range l.Held {
		if held == 0 {
			continue
		}
		own, sum := times[p.first[s]:][:held], 0.0
		for i := range own {
			own[i] *= p.sites[s].UnitTime
			sum += own[i]
		}
		within[s] = lif(own)
		siteTimes = append(siteTimes, sum/float64(held))
	}
	return lif(siteTimes), within
}

// IdealTime is a step's time under equation 1, with nothing lost to granularity or communication.
func (p *Planner) IdealTime(held []int, f *mesh.Frame) float64 {
	var rate float64
	for s, count := range held {
		rate += float64(count) / p.sites[s].UnitTime
	}
	return f.TotalLoad() / rate
}
