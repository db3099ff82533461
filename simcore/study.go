// Package simcore is what a simulation is made of: the Study contract, an event
// queue, named random streams and binned series. It has no clock, goroutine or
// output of its own, so that a run is a pure function of its inputs.
package simcore

import "context"

// A Study is a model with parameters and metrics.
type Study interface {
	// Describe returns the same description on every call.
	Describe() Description
	// Prepare checks one scenario and returns its model. It is called for every
	// scenario before any run starts, and an error is reported as bad input.
	// Work that scenarios have in common, such as parsing a file, belongs in Share.
	Prepare(ctx context.Context, params Params, shared *Shared) (Model, error)
}

// A Description tells users and the warehouse what a study takes and gives.
// Every name in it matches [a-z][a-z0-9_]*.
type Description struct {
	Name string
	Doc  string
	// Version is part of every run's id: raise it whenever a result or a default changes, or a metric is added.
	// If it is empty, the executable's hash stands in for it.
	Version string
	// Length names the parameter that sets how long a run is, such as its number of jobs. It may be empty.
	Length  string
	Params  []Param
	Metrics []Metric
	Records []Record
}

// A Metric is one number that a run reports.
type Metric struct {
	Name  string
	Label string // for figures; by default the name with spaces
	Unit  string
	Doc   string
	// Better says which way the metric improves. Where it is empty, no value is called best.
	Better Direction
	// ChecksumOf marks a number that is no measurement but a checksum of what the run was given, such as its "jobs"
	// or their "arrivals". It is never averaged. A comparison uses it to say that two sides were given different things.
	ChecksumOf string
	// Weight names what the bins of the metric's series are weighted by, such as
	// "jobs". It is empty for a metric with no series, which is never cut for warm-up.
	Weight string
	// Aside marks a series that is kept only to be looked at. It takes no part in finding the warm-up, and is never cut.
	Aside bool
	// Count marks a whole number.
	Count bool
	// Headline puts the metric in the printed summary and the default figures.
	Headline bool
	// Reference names another metric to show beside this one.
	Reference string
	// Horizon marks a metric that is 1 for a run that was stopped before its work
	// was done, and otherwise 0. Summaries, figures and claims count such runs.
	Horizon bool
}

// A Direction is the way in which a metric improves.
type Direction string

// The directions. The zero Direction means that neither is better.
const (
	Lower  Direction = "lower"
	Higher Direction = "higher"
)

// A Model is one scenario, ready to run.
type Model struct {
	// Run simulates one replication. It is called from many goroutines at once,
	// and should return the context's error soon after that is cancelled.
	Run func(ctx context.Context, replication Replication) (Result, error)
	// Deterministic says that Run draws no random numbers, so it runs only once.
	Deterministic bool
	// SteadyState turns warm-up detection on unless the spec says otherwise.
	SteadyState bool
	// Warnings are shown to the user, once for each distinct text.
	Warnings []string
	// Extensions has the version of each piece of a user's code that this scenario
	// runs, such as a policy. They are part of its runs' ids; the executable's hash
	// stands in for an empty one.
	Extensions []string
	// Inputs are files that the runs read besides those in the parameters. Their
	// contents are part of the runs' ids.
	Inputs []File
	// Replications, unless it is 0, says that the scenario has only so many, such as the consecutive
	// windows of a log, and that Run tells them apart by their Number. That is then part of the runs' ids.
	Replications int
	// Ignored lists parameters that have no effect on this scenario. They are left out of its runs' ids, so scenarios
	// that differ only in them share their runs: the result must be the same as with those parameters at their defaults.
	// A spec is refused if it sets one that every scenario ignores.
	Ignored []Ignored
	// Canonical replaces values in the runs' ids, so that two spellings of one setting are one run.
	Canonical Params
}

// Ignored says why a parameter has no effect on a scenario.
type Ignored struct {
	Param string
	// Because names the other parameters whose values make it so, and Reason tells the user how.
	Because []string
	Reason  string
}

// A Replication is what differs between the runs of one scenario.
type Replication struct {
	Seed uint64
	// Records names the optional rows that the run must return.
	Records []string
	// Number counts the scenario's replications from 1. It is 0 unless the model sets Replications.
	Number int
}

// A Result is what a run returns, keyed by declared names.
type Result struct {
	// Metrics that are absent or NaN are stored as NULL.
	Metrics map[string]float64
	// Series has the name of its whole-run metric. All replications of a scenario share bin edges.
	Series  map[string]Series
	Records map[string]*Rows
}

// AddSeries reports a tally as both a whole-run metric and its series.
func (r *Result) AddSeries(name string, tally *Tally) {
	if r.Metrics == nil {
		r.Metrics = map[string]float64{}
	}
	if r.Series == nil {
		r.Series = map[string]Series{}
	}
	r.Metrics[name] = tally.Mean()
	r.Series[name] = tally.Series()
}
