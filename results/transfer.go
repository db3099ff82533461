package results

import (
	"context"

	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/internal/warehouse"
)

type (
	// An Arrival is what Import has brought of one experiment.
	Arrival = warehouse.Arrival
	// A Disclosure says how much of what runs have stored may go into an extract.
	Disclosure = warehouse.Disclosure
)

// PseudonymPrefix begins a text that stands in for one that is withheld. A verification takes such a text for any other.
const PseudonymPrefix = warehouse.PseudonymPrefix

// Import brings in the experiments and runs that another warehouse has and this one lacks, and says which records and columns
// it had to rename. It only reads the other. It may be repeated or killed, and sweeps may go on in both.
func (w *Warehouse) Import(ctx context.Context, other *Warehouse, say func(line string)) ([]Arrival, error) {
	return w.inner.Import(ctx, other.inner, say)
}

// Extract makes a warehouse in dir that has one plan and its runs, without their hosts and errors.
// The plan may differ from the stored one in all but its runs' ids.
func (w *Warehouse) Extract(ctx context.Context, plan *Plan, dir string, disclosure Disclosure) (*Warehouse, error) {
	extract := &Warehouse{inner: warehouse.At(dir, store.Overlay{})}
	return extract, w.inner.Extract(ctx, plan, extract.inner, disclosure)
}
