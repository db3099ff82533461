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
	o := &Outcomes{warehouse: w, plan: plan, first: []int{0}}
	for s, scenario := range plan.Scenarios {
		o.first = append(o.first, o.first[s]+len(scenario.Runs))
	}
	o.attempts, err = w.shownOf(live, plan)
	if err != nil {
		return err
	}
	o.series = newSeriesReader(w.Store, plan)
	defer o.series.spill.close()
	return use(o)
}

// shownOf returns the attempt that views show of each of a plan's runs, in plan order.
func (w *Warehouse) shownOf(live []*store.Manifest, plan *plans.Plan) ([]storedAttempt, error) {
	planned := plans.RunIDs(plan)
	attempts := make([]storedAttempt, len(planned))
	batches := Holding(live, plan.Study, store.NewRunSet(planned))
	if len(batches) == 0 {
		return attempts, nil
	}
	// Several scenarios may have one run. Its attempt is chosen in the first of its slots.
	firstSlots := make(map[string]int, len(planned))
	for slot, id := range slices.Backward(planned) {
		firstSlots[id] = slot
	}
	for _, manifest := range batches {
		runs, ids, err := w.readRuns(manifest, plans.MetricFields(plan))
		if err != nil {
			return nil, err
		}
		for row, id := range ids {
			attempt := storedAttempt{runs, row}
			if slot, isPlanned := firstSlots[id]; isPlanned && attempt.beats(attempts[slot]) {
				attempts[slot] = attempt
			}
		}
	}
	sharesRuns := len(firstSlots) < len(planned)
	for slot, id := range planned {
		if sharesRuns {
			attempts[slot] = attempts[firstSlots[id]]
		}
		if attempt := attempts[slot]; attempt.batch != nil {
			attempt.batch.isShown[attempt.row] = true
		}
	}
	return attempts, nil
}

// Plan is the plan that was read.
func (o *Outcomes) Plan() *plans.Plan { return o.plan }

// Run is the outcome of Plan().Scenarios[scenario].Runs[run].
func (o *Outcomes) Run(scenario, run int) Outcome {
	return Outcome{o, o.plan.Scenarios[scenario].Runs[run].ID, o.attempts[o.first[scenario]+run]}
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
	id       string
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
func (o Outcome) Series() ([]simcore.Series, error) { return o.outcomes.series.read(o.attempt) }
