package warehouse

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/simcore"
)

// Outcomes is what the warehouse held, at one moment, of each run of a plan. It
// is valid only inside the function that receives it, and for one goroutine.
type Outcomes struct {
	warehouse *Warehouse
	plan      *plans.Plan
	first     []int           // by scenario, the index in attempts of its replication 1
	attempts  []storedAttempt // in plan order
	slots     map[string]int  // by run id, the first index in attempts; several scenarios may have one run
	series    *seriesReader
}

// Read calls use with the outcomes of a plan, which need not be saved. If a
// compaction elsewhere removes a file meanwhile, use is called again from the start.
func (w *Warehouse) Read(plan *plans.Plan, use func(*Outcomes) error) error {
	return w.WithListing(func(live []*store.Manifest) error { return w.ReadFrom(live, plan, use) })
}

// ReadFrom is Read within one listing of the batches.
func (w *Warehouse) ReadFrom(live []*store.Manifest, plan *plans.Plan, use func(*Outcomes) error) error {
	plan, err := w.WithStoredMetrics(live, plan)
	if err != nil {
		return err
	}
	ids := plans.RunIDs(plan)
	o := &Outcomes{warehouse: w, plan: plan, first: []int{0}, attempts: make([]storedAttempt, len(ids)), slots: make(map[string]int, len(ids))}
	for s, scenario := range plan.Scenarios {
		o.first = append(o.first, o.first[s]+len(scenario.Runs))
	}
	for slot, id := range slices.Backward(ids) {
		o.slots[id] = slot
	}
	for _, manifest := range Holding(live, plan.Study, store.NewRunSet(ids)) {
		runs, err := w.readRuns(manifest, plans.MetricFields(plan))
		if err != nil {
			return err
		}
		for row, id := range runs.ids {
			attempt := storedAttempt{runs, row}
			if slot, planned := o.slots[id]; planned && attempt.beats(o.attempts[slot]) {
				o.attempts[slot] = attempt
			}
		}
	}
	if len(o.slots) < len(ids) {
		for slot, id := range ids {
			o.attempts[slot] = o.attempts[o.slots[id]]
		}
	}
	o.series = &seriesReader{outcomes: o, budget: cachedBins}
	defer o.series.spill.close()
	return use(o)
}

// Plan is the plan that was read.
func (o *Outcomes) Plan() *plans.Plan { return o.plan }

// Run is the outcome of Plan().Scenarios[scenario].Runs[run].
func (o *Outcomes) Run(scenario, run int) Outcome {
	return Outcome{o, o.attempts[o.first[scenario]+run]}
}

// ShownFrom returns those of some runs whose shown attempt is in that batch, each with its generation.
func (w *Warehouse) ShownFrom(batch *store.Manifest, ids []string) (generations map[string]int, _ error) {
	runs := make([]plans.PlannedRun, len(ids))
	for i, id := range ids {
		runs[i].ID = id
	}
	err := w.Read(&plans.Plan{Study: batch.Study, Scenarios: []plans.Scenario{{Runs: runs}}}, func(o *Outcomes) error {
		generations = map[string]int{}
		for i, attempt := range o.attempts {
			if attempt.batch != nil && attempt.batch.manifest.ID == batch.ID {
				generations[ids[i]] = attempt.generation()
			}
		}
		return nil
	})
	return generations, err
}

// An Outcome is the attempt at a run that every view shows, or the lack of one.
type Outcome struct {
	outcomes *Outcomes
	attempt  storedAttempt
}

// OK reports whether the run has finished.
func (o Outcome) OK() bool { return o.attempt.ok() }

// Failed reports whether the run was tried and has not finished.
func (o Outcome) Failed() bool { return o.attempt.batch != nil && !o.attempt.ok() }

// Generation counts the times that the run was superseded, and is -1 if it was never tried.
func (o Outcome) Generation() int {
	if o.attempt.batch == nil {
		return -1
	}
	return o.attempt.generation()
}

// Records names the optional rows that are stored.
func (o Outcome) Records() []string { return o.attempt.records() }

// Metric is the whole-run value of Plan().Metrics[metric]. It is NaN if the run gave that, or gave none.
func (o Outcome) Metric(metric int) float64 {
	if value := o.cell(metric); !math.IsNaN(value) {
		return value
	}
	return math.NaN()
}

// cell is a metric as it is stored.
func (o Outcome) cell(metric int) float64 {
	if !o.OK() {
		return math.NaN()
	}
	return o.attempt.batch.metrics[metric].Number(o.attempt.row)
}

// Series returns the run's series in the order of Plan().Metrics, empty for a
// metric with none. They must not be changed. Reading in plan order is fastest.
func (o Outcome) Series() ([]simcore.Series, error) {
	if o.attempt.batch == nil {
		return make([]simcore.Series, len(o.outcomes.plan.Metrics)), nil
	}
	return o.outcomes.series.read(o.outcomes.slots[o.attempt.batch.ids[o.attempt.row]])
}
