// Package trust grades a model of a site by how far its waits are from those in the site's log.
// docs/guides/fit.md states the thresholds.
package trust

import "math"

// A Grade says what a model's results are good for. A higher one is better.
type Grade int

// The grades.
const (
	Nothing Grade = iota
	Directions
	AbsoluteWaits
)

// String gives the advice, as the end of a sentence.
func (g Grade) String() string {
	return [...]string{
		"trust nothing that it says of this site",
		"trust only the direction of a change, and not the absolute waits",
		"trust the absolute waits, to about a quarter",
	}[g]
}

// A Check holds the simulated waits of some jobs against their logged ones.
type Check struct {
	// Simulated and Logged are mean waits in seconds.
	Simulated, Logged float64
	// Correlation is Spearman's of the jobs' waits. It is NaN where they are not paired, or all alike.
	Correlation float64
}

// Ratio is the simulated mean wait over the logged one. Logs have whole seconds, so a shorter mean counts as one second.
func (c Check) Ratio() float64 { return max(c.Simulated, 1) / max(c.Logged, 1) }

// Factor is how many times the larger of the two means is the smaller.
func (c Check) Factor() float64 { return max(c.Ratio(), 1/c.Ratio()) }

// Paired returns the check for jobs that are known to be paired. Their correlation is missing only if one side's waits are all
// alike, and unless nothing waited in the log, the model then says nothing of which jobs wait.
func (c Check) Paired() Check {
	if math.IsNaN(c.Correlation) && c.Logged > 1 {
		c.Correlation = 0
	}
	return c
}

// Grade asks for more than the mean, since one fitted number can match that while the wrong jobs wait.
func (c Check) Grade() Grade {
	switch {
	case c.Factor() <= 1.25 && c.Correlation >= 0.7:
		return AbsoluteWaits
	case c.Factor() <= 3 && (c.Correlation >= 0.2 || math.IsNaN(c.Correlation)):
		return Directions
	}
	return Nothing
}
