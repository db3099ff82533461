package clock

import (
	"errors"
	"fmt"
	"math"
	"sort"
	"time"
)

// A Curve never changes, so runs may share it.
type Curve struct {
	// Each value holds from its time until the next, and the last until end. A constant has no times.
	times, values []float64
	end           float64
	// isDated says that the times are seconds since 1970. Otherwise they are on the log's clock.
	isDated bool
	// shift is the curve's time at the log's time 0.
	shift float64
	// period, unless it is 0, is how far a time past the end is moved back, as often as it takes.
	period float64
}

// Constant returns a curve that is the same at all times.
func Constant(value float64) *Curve { return &Curve{values: []float64{value}} }

// Daily returns a cosine of that mean and amplitude in steps of an hour, for a log whose time 0 has that date.
func Daily(mean, amplitude, peakHour, origin float64) *Curve {
	c := &Curve{end: day, period: day, shift: math.Mod(origin, day)}
	for h := range 24 {
		c.times = append(c.times, float64(h*hour))
		c.values = append(c.values, mean+amplitude*math.Cos(2*math.Pi*(float64(h)-peakHour)/24))
	}
	return c
}

func (c *Curve) isConstant() bool { return c == nil || len(c.times) == 0 }

func (c *Curve) repeatsDaily() bool { return c.isConstant() || c.period == day }

// step returns the value at a time of the log, and until when that holds. Outside the curve the nearest value holds for ever.
func (c *Curve) step(time float64) (value, until float64) {
	switch {
	case c == nil:
		return 0, math.Inf(1)
	case c.isConstant():
		return c.values[0], math.Inf(1)
	}
	shift := c.shift
	if c.period > 0 && time+shift >= c.end {
		shift -= (math.Floor((time+shift-c.end)/c.period) + 1) * c.period
	}
	next := max(1, sort.Search(len(c.times), func(i int) bool { return c.times[i] > time+shift }))
	switch {
	case next < len(c.times):
		until = c.times[next]
	case c.period > 0:
		until = c.end
	default:
		until = math.Inf(1)
	}
	return c.values[next-1], until - shift
}

func dateOf(seconds float64) time.Time { return time.Unix(int64(seconds), 0).UTC() }

func (c *Curve) show(time float64) string {
	if c.isDated {
		return dateOf(time).Format("2006-01-02 15:04")
	}
	return fmt.Sprintf("%.10g s", time)
}

// Align returns a table on the clock of a log whose time 0 has that date, or 0, and whose first arrival is at a time.
// years is by how many the log's dates had to be moved.
func (c *Curve) Align(origin, first float64) (aligned *Curve, years int, err error) {
	if !c.isDated {
		return c, 0, nil
	}
	aligned = new(*c)
	start := c.times[0]
	if year := float64(dateOf(start).AddDate(1, 0, 0).Unix()) - math.Floor(start); c.end-start >= year {
		aligned.period = year
	}
	if origin == 0 {
		aligned.shift = math.Ceil(start/day) * day
		return aligned, 0, nil
	}
	opening := dateOf(origin + first)
	earliest := dateOf(start).Year() - opening.Year()
	for _, years := range []int{0, earliest, earliest + 1} {
		moved := float64(opening.AddDate(years, 0, 0).Unix())
		if start <= moved && moved < c.end {
			aligned.shift = origin + moved - float64(opening.Unix())
			return aligned, years, nil
		}
	}
	const form = "it is from %s to %s, and the log begins on %s, which is not within that in any year"
	return nil, 0, fmt.Errorf(form, c.show(start), c.show(c.end), opening.Format("2006-01-02 15:04"))
}

// Covers returns an error unless the curve, which may be nil, has a value between two times of the log.
func (c *Curve) Covers(from, to float64) error {
	switch {
	case c.isConstant():
		return nil
	case from+c.shift < c.times[0]:
		return errors.New("it begins at " + c.show(c.times[0]) + ", and the first job arrives at " + c.show(from+c.shift))
	case c.period == 0 && to+c.shift > c.end:
		return errors.New("it ends at " + c.show(c.end) + ", and the run goes on until " + c.show(to+c.shift))
	}
	return nil
}
