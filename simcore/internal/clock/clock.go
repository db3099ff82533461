// Package clock is the time of day in a run, and what electricity emits and costs then. docs/reference/power.md states the rules.
//
// A Curve is a step function of time: a constant, a generated day, or a table that a grid operator has published (read.go).
// Align puts a table on a log's clock, which may be of another year.
package clock

import (
	"math"

	"github.com/gridsweep/gridsweep/simcore/internal/formula"
)

const (
	hour = 3600
	day  = 24 * hour
	week = 7 * day
	// monday is the start of the first Monday of 1970.
	monday = 4 * day
)

// A Clock tells a run's time. The zero Clock starts on a Monday at midnight, and has no curves.
type Clock struct {
	// Origin is the date of the log's time 0, in whole seconds since 1970 by its own clock, or 0 if it has no dates.
	Origin float64
	// Offset is the log's time, in whole seconds, at which the run's is 0.
	Offset float64
	// Carbon is in g/kWh, and Price for a kWh. They are on the log's clock, and may be nil.
	Carbon, Price *Curve
}

// sinceMonday is the seconds from the start of some week to the run's time 0.
func (c *Clock) sinceMonday() float64 {
	if c.Origin == 0 {
		return math.Mod(c.Offset, week)
	}
	return math.Mod(c.Origin+c.Offset+week-monday, week)
}

// Value returns one of formula.OfClock at a time of the run. That of a curve which is missing is 0.
func (c *Clock) Value(variable formula.Variable, time float64) float64 {
	switch variable {
	case formula.Hour:
		return math.Mod(math.Floor((c.sinceMonday()+time)/hour), 24)
	case formula.Weekday:
		return math.Mod(math.Floor((c.sinceMonday()+time)/day), 7)
	}
	value, _ := c.curveOf(variable).step(c.Offset + time)
	return value
}

// NextChange is the first time after another at which one of formula.OfClock may change, or +Inf.
func (c *Clock) NextChange(variable formula.Variable, time float64) float64 {
	tick := func(period float64) float64 {
		return (math.Floor((c.sinceMonday()+time)/period)+1)*period - c.sinceMonday()
	}
	switch variable {
	case formula.Hour:
		return tick(hour)
	case formula.Weekday:
		return tick(day)
	}
	_, until := c.curveOf(variable).step(c.Offset + time)
	return max(until-c.Offset, math.Nextafter(time, math.Inf(1)))
}

func (c *Clock) curveOf(variable formula.Variable) *Curve {
	if variable == formula.Price {
		return c.Price
	}
	return c.Carbon
}

// Integral is that of a curve between two times of the run, in its unit times seconds.
func (c *Clock) Integral(variable formula.Variable, from, to float64) (sum float64) {
	for from < to {
		end := min(to, c.NextChange(variable, from))
		sum += c.Value(variable, from) * (end - from)
		from = end
	}
	return sum
}

// RepeatsWeekly reports whether all that a formula reads of the clock is the same each week.
func (c *Clock) RepeatsWeekly(f *formula.Formula) bool {
	return (!f.Reads(formula.CarbonIntensity) || c.Carbon.repeatsDaily()) && (!f.Reads(formula.Price) || c.Price.repeatsDaily())
}
