package window

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/steady"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// The warm-up methods that test nothing.
const (
	Fixed = "fixed"
	None  = "none"
)

// A Rule says how each scenario's window is chosen.
type Rule struct {
	// Method is a steady.Method, Fixed or None. If empty, steady-state scenarios are tested and others left whole.
	Method string
	// Time is where the fixed method cuts.
	Time float64
	// Metrics are the series that decide their clocks; by default all.
	Metrics []string
}

func (r Rule) methodFor(scenario *results.Scenario) string {
	switch {
	case r.Method != "":
		return r.Method
	case scenario.SteadyState:
		return string(steady.Yucesan)
	}
	return None
}

// A cutter finds the cuts of one scenario, a clock at a time.
type cutter struct {
	rule    Rule
	method  string
	metrics []results.PlanMetric
	pools   []pooled

	cuts   []results.Cut // by metric
	tested bool
	// troubled, sparse, uneven and short name the metrics of which something must be said.
	troubled              map[steady.Trouble][]string
	sparse, uneven, short []string
}

// uncut returns a cut for each metric that leaves it whole.
func uncut(metrics int) []results.Cut { return slices.Repeat([]results.Cut{{Method: None}}, metrics) }

// cutClock gives all the metrics of a clock one cut, which those that the rule names decide.
func (c *cutter) cutClock(clock []int) error {
	deciding := slices.DeleteFunc(slices.Clone(clock), func(m int) bool {
		return len(c.rule.Metrics) > 0 && !slices.Contains(c.rule.Metrics, c.metrics[m].Name)
	})
	cut := results.Cut{Method: None, Note: "not cut: no series on its clock is among the warm-up's metrics"}
	var err error
	switch {
	case len(deciding) == 0:
	case c.method == Fixed:
		cut = c.fixedCut(deciding)
	default:
		cut, err = c.testedCut(deciding)
	}
	for _, m := range clock {
		c.cuts[m] = cut
	}
	return err
}

func (c *cutter) fixedCut(deciding []int) results.Cut {
	times := c.pools[deciding[0]].times
	first, _ := slices.BinarySearch(times, c.rule.Time)
	if first == len(times) {
		for _, m := range deciding {
			c.short = append(c.short, c.metrics[m].Name)
		}
		return results.Cut{Method: None}
	}
	return results.Cut{Method: Fixed, End: c.rule.Time, Share: float64(first) / float64(len(times))}
}

// testedCut takes the latest cut of a clock's series, or its middle if one of them never settles.
func (c *cutter) testedCut(deciding []int) (results.Cut, error) {
	times := c.pools[deciding[0]].times
	cut := results.Cut{Method: None}
	first := 0 // the first bin to keep
	settled := true
	for _, m := range deciding {
		name := c.metrics[m].Name
		if c.pools[m].uneven {
			c.uneven = append(c.uneven, name)
			continue
		}
		found, err := c.pools[m].Find(steady.Method(c.method))
		if errors.Is(err, steady.ErrUntestable) {
			c.sparse = append(c.sparse, name)
			continue
		}
		if err != nil {
			return cut, err
		}
		c.tested = true
		cut.Method = c.method
		first = max(first, found.Cut)
		if found.Trouble != "" {
			settled = false
			c.troubled[found.Trouble] = append(c.troubled[found.Trouble], name)
		}
	}
	if !settled {
		first = len(times) / 2
	}
	if first > 0 {
		cut.End = times[first]
		cut.Share = float64(first) / float64(len(times))
	}
	return cut, nil
}

// warmup sums the cuts up for the scenario, and gives its note to each metric that has none of its own.
func (c *cutter) warmup() results.Warmup {
	warmup := results.Warmup{Method: None}
	if c.tested || c.method == Fixed {
		warmup.Method = c.method
	}
	if c.tested {
		warmup.Settled = simcore.Bool(len(c.troubled) == 0)
	}
	var notes []string
	note := func(what string, metrics []string) {
		if len(metrics) > 0 {
			notes = append(notes, what+": "+strings.Join(metrics, ", "))
		}
	}
	for _, trouble := range steady.Troubles() {
		if warmup.Reason == "" && c.troubled[trouble] != nil {
			warmup.Reason = string(trouble)
		}
		note(string(trouble), c.troubled[trouble])
	}
	if warmup.Reason != "" {
		notes[0] += " (" + steady.Trouble(warmup.Reason).Advice() + ")"
	}
	note(fmt.Sprintf("not tested, with fewer than %d bins of finite data", steady.MinBins), c.sparse)
	note("not tested, as "+ErrUnevenBins.Error(), c.uneven)
	note("not cut, as the series ends before that time", c.short)
	warmup.Note = strings.Join(notes, "; ")
	for m := range c.cuts {
		warmup.End = max(warmup.End, c.cuts[m].End)
		if c.cuts[m].Note == "" {
			c.cuts[m].Note = warmup.Note
		}
	}
	return warmup
}
