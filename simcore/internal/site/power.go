package site

import (
	"cmp"
	"iter"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/internal/clock"
	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
)

// AddPower adds a machine that draws idle watts, and for each of its stints what wattsOf says.
func (u *Usage) AddPower(idle float64, stints iter.Seq2[int, *sched.Stint], wattsOf func(int, *sched.Stint) float64) {
	u.power = append(u.power, machine.PowerChange{Time: u.first, Watts: idle})
	for i, stint := range stints {
		watts := wattsOf(i, stint)
		u.power = append(u.power, machine.PowerChange{Time: stint.Start, Watts: watts}, machine.PowerChange{Time: stint.End, Watts: -watts})
	}
}

const (
	joulesPerKWh = 3.6e6
	gramsPerKg   = 1000
)

// reportPower integrates the draw from the first arrival to the last finish.
func (u *Usage) reportPower(metrics map[string]float64, c *clock.Clock) {
	slices.SortFunc(u.power, func(a, b machine.PowerChange) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Watts, b.Watts))
	})
	var watts, peak, joules, carbon, cost float64
	from := u.first
	for _, change := range append(u.power, machine.PowerChange{Time: u.end}) {
		if to := min(change.Time, u.end); to > from {
			peak = max(peak, watts)
			joules += watts * (to - from)
			carbon += watts * c.Integral(formula.CarbonIntensity, from, to)
			cost += watts * c.Integral(formula.Price, from, to)
			from = to
		}
		watts += change.Watts
	}
	metrics["energy"] = joules / joulesPerKWh
	metrics["peak_power"] = peak
	if c.Carbon != nil {
		metrics["carbon"] = carbon / joulesPerKWh / gramsPerKg
	}
	if c.Price != nil {
		metrics["energy_cost"] = cost / joulesPerKWh
	}
}
