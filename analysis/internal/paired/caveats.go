package paired

import (
	"cmp"

	"github.com/gridsweep/gridsweep/workloads/plural"
)

// Caveats is what qualifies a comparison.
type Caveats struct {
	// FiniteHorizon says that the metric never settles on some side, so the result describes runs of this length only.
	FiniteHorizon bool
	// Failed and Stopped count runs; the stopped ones are in the mean.
	Failed, Stopped int
	// Missing counts replications with no value on some side, and NotPositive those with no logarithm.
	Missing, NotPositive int
	// NoRatio says that a ratio would divide by a mean that is 0 or infinite.
	NoRatio bool
	// Batched says that the interval comes from the batches of one run.
	Batched bool
	// Unlike names what the sides were given differently, such as "jobs (120 against 82)", or is empty.
	Unlike string
}

// Worst takes the worse of each caveat.
func (c Caveats) Worst(other Caveats) Caveats {
	return Caveats{
		FiniteHorizon: c.FiniteHorizon || other.FiniteHorizon,
		Failed:        max(c.Failed, other.Failed),
		Stopped:       max(c.Stopped, other.Stopped),
		Missing:       max(c.Missing, other.Missing),
		NotPositive:   max(c.NotPositive, other.NotPositive),
		NoRatio:       c.NoRatio || other.NoRatio,
		Batched:       c.Batched || other.Batched,
		Unlike:        cmp.Or(c.Unlike, other.Unlike),
	}
}

// Notes puts each caveat that applies into words.
func (c Caveats) Notes() []string {
	var notes []string
	say := func(applies bool, what string) {
		if applies {
			notes = append(notes, what)
		}
	}
	count := func(n int, noun, rest string) { say(n > 0, plural.Count(n, noun)+rest) }
	say(c.Unlike != "", "the sides ran different "+c.Unlike)
	say(c.FiniteHorizon, "finite horizon")
	count(c.Failed, "failed run", "")
	count(c.Stopped, "run", " stopped at the horizon or with jobs undone")
	count(c.Missing, "replication", " with no value")
	count(c.NotPositive, "replication", " with a value of 0 or less, and so no ratio")
	say(c.NoRatio, "the baseline's mean is 0 or infinite, so there is no ratio")
	say(c.Batched, "interval from the batch means of one run")
	return notes
}
