// Package summaries has the types of what analysis derives from a plan's runs, and their form as the warehouse's derived tables.
package summaries

import "github.com/gridsweep/gridsweep/simcore"

// A Summary is what analysis derives from the outcomes of a plan.
type Summary struct {
	Scenarios []Scenario // in plan order
	Verdicts  []Verdict
	// Optima and Influences answer the plan's Question.
	Optima     []Optimum
	Influences []Influence
}

// A Scenario is what one scenario's runs show.
type Scenario struct {
	Estimates []Estimate // in the order of Plan.Metrics
	// Failed counts the runs that were tried and did not finish.
	Failed int
	// Diverges says that some series, such as a queue's length, grows without end. Other metrics may have settled all the same.
	Diverges bool
	// Length is that of the runs, in the unit of the parameter Plan.Length. It is 0 if that is not known.
	Length float64
	// Stretch is how many times as long the runs should be for their metrics to settle. It is 0 if all have.
	Stretch int
	// Advice names the length to try, as in "try customers = 32000". It is empty if Stretch is 0.
	Advice string
}

// An Estimate is a metric's mean over replications, with its interval and its verdict. What is not known is NaN.
type Estimate struct {
	Mean, Low, High float64
	// N counts the runs that have a value of this metric, and Gaps the finished runs that have none.
	N, Gaps int
	// Values holds each replication's mean over the window, in order.
	Values []float64
	Cut    Cut
	// Tested says that the metric has a verdict. One with no series takes that of the scenario's series.
	Tested bool
	// Trouble is why the metric has not settled, in a few words. It is empty if it has, or was not tested.
	Trouble string
	// Drift is the change from the first half of the window to the second, if the metric has settled only because that is small.
	Drift float64
	// Note gives the trouble with its advice, or says why the metric was not tested or cut.
	Note string
}

// NeverCut is the note of a metric that has no series.
const NeverCut = "no series, so never cut"

// Unsettled reports whether a test found that the interval cannot be trusted to hold a steady-state mean.
func (e Estimate) Unsettled() bool { return e.Trouble != "" }

// Settled is the verdict as a cell of a table: a boolean, or unset where no test was made.
func (e Estimate) Settled() simcore.Value {
	if !e.Tested {
		return simcore.Value{}
	}
	return simcore.Bool(!e.Unsettled())
}

// A Cut is where one metric's window begins. Series on different clocks are cut apart.
type Cut struct {
	Method string
	// End is the start of the first bin kept, and Share the part of the bins that come before it. Both are 0 if none was cut.
	End, Share float64
}

// A Verdict is the judgement of one claim under one reading.
type Verdict struct {
	Claim     string
	Reading   string
	Statement string
	Verdict   string // holds, fails or inconclusive
	Evidence  string
}

// An Optimum is the winner of a search, as measured on runs that the search never saw.
type Optimum struct {
	Scenario int // the winner's final test, in the plan
	// Params is a JSON object of all its parameters.
	Params, Metric  string
	Mean, Low, High float64
	N               int
	// Feasible says that the means keep every constraint.
	Feasible bool
	Note     string
}

// An Influence is the share of a metric's variance that one parameter causes.
type Influence struct {
	// Scenario names the levels of the other swept parameters, or is empty.
	Scenario, Metric, Parameter string
	// FirstOrder is the parameter's share alone, and Total with its interactions.
	// Noise is the share that remains when all parameters are fixed, and is the same for each of them.
	FirstOrder, Total, Noise Share
	// N counts the base points that had all their values.
	N int
}

// A Share is a part of a variance, with its interval.
type Share struct{ Value, Low, High float64 }
