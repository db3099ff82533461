package memoir

import (
	"context"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
)

func measure(hosts []*host, jobs []*job) map[string]float64 {
	m := map[string]float64{"job_count": float64(len(jobs))}
	for _, h := range hosts {
		m["paging_time"] += h.stalled
		m["pages_swapped"] += h.stalled * h.pagingRate
		m["peak_demand"] = max(m["peak_demand"], h.peakDemand)
	}
	outcomes := map[string]float64{}
	var waited float64
	for _, j := range jobs {
		outcomes[j.outcome]++
		if j.outcome != neverStarted {
			m["makespan"] = max(m["makespan"], j.finish)
			waited += j.start
		}
	}
	m["mean_wait"] = waited / (outcomes[finished] + outcomes[killed])
	m["never_started_count"] = outcomes[neverStarted]
	m["killed_count"] = outcomes[killed]
	m["incomplete"] = min(1, outcomes[neverStarted]+outcomes[killed])
	return m
}

func pagingRows(ctx context.Context, hosts []*host) *simcore.Rows {
	rows := simcore.NewRows(pagingRecord, len(hosts[0].samples))
	for _, h := range hosts {
		for i, s := range h.samples {
			if ctx.Err() != nil {
				return rows
			}
			rows.Append(simcore.Int(i+1), simcore.Int(h.number), simcore.Float(s.time), simcore.Float(s.demand),
				simcore.Float(s.stalled*h.pagingRate), simcore.Int(s.running))
		}
	}
	return rows
}

func admissionRows(jobs []*job) *simcore.Rows {
	rows := simcore.NewRows(admissionRecord, len(jobs))
	for i, j := range jobs {
		ran := j.outcome != neverStarted
		rows.Append(simcore.Int(i+1), joblog.Known(ran, simcore.Int(j.host)),
			joblog.Known(ran, simcore.Float(j.start)), joblog.Known(ran, simcore.Float(j.finish)),
			simcore.Float(j.actual.Length()), simcore.Float(j.actual.Peak()),
			joblog.Known(len(j.History) > 0, simcore.Float(j.History.Peak())), simcore.Text(j.outcome))
	}
	return rows
}
