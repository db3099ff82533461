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

// Best finds the scenarios that may be the best of their field, in each metric. A field is the scenarios that have the same
// input files, and the same levels of the parameters within. With the inquiry's confidence, a field's truly best is among its contenders.
// Those are listed from the best mean to the worst, each against the one with the best mean.
// Best also counts the fields, and the places that are left out because they are surely beaten or have no value.
func (q Inquiry) Best(direction Direction, within ...string) (contenders []Comparison, fields, beaten int, err error) {
	e := experimentOf(q.Outcomes, q.Summary)
	rivals := design.Fields(e.Plan(), within)
	for _, m := range q.Metrics {
		contest := paired.Contest{Metric: e.Plan().Metrics[m].Name, Highest: direction == Highest, Risk: 1 - q.confidence()}
		var matches []design.Match
		for _, field := range rivals {
			standings, err := contest.Standings(e, field)
			if err != nil {
				return nil, 0, 0, err
			}
			for _, standing := range standings {
				if standing.Beaten {
					beaten++
				} else {
					matches = append(matches, design.Match{Scenario: standing.Scenario, Baseline: standing.Leader})
				}
			}
		}
		one := q
		one.Metrics = []int{m}
		comparisons, err := one.compare(e, e, matches)
		if err != nil {
			return nil, 0, 0, err
		}
		contenders = append(contenders, comparisons...)
	}
	return contenders, len(rivals), beaten, nil
}
