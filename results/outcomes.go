package results

import (
	"context"

	"github.com/gridsweep/gridsweep/results/internal/warehouse"
)

// Outcomes is what the warehouse held, at one moment, of each run of a plan. It is valid only inside the function that
// receives it, and for one goroutine.
type Outcomes struct {
	inner     *warehouse.Outcomes
	warehouse *Warehouse
}

// An Outcome is the attempt at a run that every view shows, or the lack of one.
type Outcome = warehouse.Outcome

// Read calls use with the outcomes of a plan, which need not be saved. If a compaction elsewhere removes a file
// meanwhile, use is called again from the start.
func (w *Warehouse) Read(plan *Plan, use func(*Outcomes) error) error {
	return w.inner.Read(plan, func(inner *warehouse.Outcomes) error { return use(&Outcomes{inner, w}) })
}

// Warehouse is where the outcomes were read.
func (o *Outcomes) Warehouse() *Warehouse { return o.warehouse }

// Plan is the plan that was read, with every metric that its runs have.
func (o *Outcomes) Plan() *Plan { return o.inner.Plan() }

// Run is the outcome of Plan().Scenarios[scenario].Runs[run].
func (o *Outcomes) Run(scenario, run int) Outcome { return o.inner.Run(scenario, run) }

// Finished counts a scenario's finished runs.
func (o *Outcomes) Finished(scenario int) (count int) {
	for run := range o.Plan().Scenarios[scenario].Runs {
		if o.Run(scenario, run).OK() {
			count++
		}
	}
	return count
}

// An Analyser derives tables from the outcomes of a plan. The warehouse stores them, and computes none itself.
type Analyser struct {
	// Version is part of the key under which the tables are stored. It changes whenever Analyse gives other results.
	Version string
	Analyse func(context.Context, *Outcomes) (Derived, error)
}

type (
	// Derived is an analyser's tables, by name.
	Derived = warehouse.Derived
	// A Column is a column of a derived table.
	Column = warehouse.Column
)

// Derived returns the tables that an analyser of that version has stored for these very outcomes, or nil.
func (o *Outcomes) Derived(version string) Derived { return o.inner.Derived(version) }

// KeepDerived stores an analyser's tables of these outcomes, in place of the experiment's earlier ones.
func (o *Outcomes) KeepDerived(version string, tables Derived) error {
	return o.inner.KeepDerived(version, tables)
}
