// Package mm1 is a single queue with Poisson arrivals and exponential service.
// Its mean wait is known exactly, which makes it a check on the whole program,
// and it is short enough to copy as the start of a new study.
package mm1

import (
	"context"

	"github.com/gridsweep/gridsweep/simcore"
)

// Study is the M/M/1 queue, started empty.
type Study struct{}

// Describe implements simcore.Study.
func (Study) Describe() simcore.Description {
	return simcore.Description{
		Name:    "mm1",
		Doc:     "One queue with Poisson arrivals and exponential service of mean 1 s.",
		Version: "1",
		Length:  "customers",
		Params: []simcore.Param{
			{
				Name: "utilization", Kind: simcore.KindFloat, Default: simcore.Float(0.8), Range: simcore.Inside(0, 10),
				Doc: "Arrival rate over service rate. At 1 or above the queue grows without end.",
			},
			{
				Name: "customers", Kind: simcore.KindInt, Default: simcore.Int(10_000), Range: simcore.Between(1, 1e10),
				Doc: "Customers in one run.",
			},
		},
		Metrics: []simcore.Metric{{
			Name: "mean_wait", Better: simcore.Lower, Unit: "s", Weight: "customers", Headline: true,
			Doc: "Time in the queue before service; in steady state utilization / (1 - utilization).",
		}},
	}
}

// Prepare implements simcore.Study.
func (Study) Prepare(_ context.Context, params simcore.Params, _ *simcore.Shared) (simcore.Model, error) {
	q := queue{arrivalRate: params["utilization"].Float(), customers: params["customers"].Int()}
	model := simcore.Model{Run: q.run, SteadyState: true}
	if q.arrivalRate >= 1 {
		model.Warnings = []string{"at a utilization of 1 or above the queue has no steady state"}
	}
	return model, nil
}

type queue struct {
	arrivalRate float64 // per second
	customers   int
}

type event int

const (
	arrival event = iota
	departure
)

func (q queue) run(ctx context.Context, replication simcore.Replication) (simcore.Result, error) {
	gaps, services := replication.Stream("arrivals"), replication.Stream("service")
	// Replications must share bin edges, so the bins span the expected time of arrivals, not this run's.
	waits := simcore.NewTally(0, float64(q.customers)/q.arrivalRate, min(200, q.customers))

	var events simcore.Events[event]
	var waiting []float64 // arrival times, oldest first
	arrived, busy := 0, false
	events.After(gaps.ExpFloat64()/q.arrivalRate, arrival)
	for handled := 0; events.Len() > 0; handled++ {
		if handled%4096 == 0 && ctx.Err() != nil {
			return simcore.Result{}, ctx.Err()
		}
		next, _ := events.Next()
		switch next {
		case arrival:
			waiting = append(waiting, events.Now())
			arrived++
			if arrived < q.customers {
				events.After(gaps.ExpFloat64()/q.arrivalRate, arrival)
			}
		case departure:
			busy = false
		}
		if !busy && len(waiting) > 0 {
			waits.Observe(waiting[0], events.Now()-waiting[0])
			waiting = waiting[1:]
			busy = true
			events.After(services.ExpFloat64(), departure)
		}
	}

	var result simcore.Result
	result.AddSeries("mean_wait", waits)
	return result, nil
}
