package analysis

import (
	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
)

// A Direction says which end of a metric is the better.
type Direction string

// The directions.
const (
	Lowest  Direction = "lowest"
	Highest Direction = "highest"
)

// A Standing is a scenario's place among its rivals. Its Baseline is the rival with the best mean.
type Standing struct {
	Comparison
	// Beaten says that some rival is surely better, or that the scenario has no value.
	Beaten bool
}

// Fields divides a plan's scenarios into rivals: those that have the same input files, and the same levels of some parameters.
func (q Inquiry) Fields(within ...string) [][]int { return design.Fields(q.Outcomes.Plan(), within) }

// Best ranks each field of rivals in each metric, from the best mean to the worst. With the
// inquiry's confidence, the scenarios of a field that are not beaten include its truly best.
func (q Inquiry) Best(fields [][]int, direction Direction) ([]Standing, error) {
	e := experimentOf(q.Outcomes, q.Summary)
	var all []Standing
	var matches []design.Match
	for _, m := range q.Metrics {
		contest := paired.Contest{Metric: e.Plan().Metrics[m].Name, Highest: direction == Highest, Risk: 1 - q.confidence()}
		var standings []paired.Standing
		for _, field := range fields {
			ranked, err := contest.Standings(e, field)
			if err != nil {
				return nil, err
			}
			standings = append(standings, ranked...)
		}
		matches = matches[:0]
		for _, standing := range standings {
			matches = append(matches, design.Match{Scenario: standing.Scenario, Baseline: standing.Leader})
		}
		one := q
		one.Metrics = []int{m}
		comparisons, err := one.compare(e, e, matches)
		if err != nil {
			return nil, err
		}
		for i, standing := range standings {
			all = append(all, Standing{comparisons[i], standing.Beaten})
		}
	}
	return all, nil
}
