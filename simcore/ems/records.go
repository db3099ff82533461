package ems

import (
	"context"

	"github.com/gridsweep/gridsweep/simcore"
)

const (
	segmentsName     = "segments"
	preparationsName = "preparations"
	clustersName     = "cluster_usage"
)

func segmentRecord() simcore.Record {
	return simcore.Record{Name: segmentsName, Doc: "One row for each segment that started.", Columns: []simcore.Column{
		{Name: "job_id", Kind: simcore.KindInt},
		{Name: "segment", Kind: simcore.KindInt, Doc: "Counted from 1 within the job."},
		{Name: "site", Kind: simcore.KindText},
		{Name: "cluster", Kind: simcore.KindText},
		{Name: "processors", Kind: simcore.KindInt},
		{Name: "nodes", Kind: simcore.KindInt},
		{Name: "walltime", Kind: simcore.KindFloat, Unit: "s", Doc: "As requested."},
		{Name: "requested_memory", Kind: simcore.KindFloat, Unit: "GB", Doc: "For each process."},
		{Name: "used_memory", Kind: simcore.KindFloat, Unit: "GB", Doc: "The peak of the largest process, at most the request."},
		{Name: "submit", Kind: simcore.KindFloat, Unit: "s"},
		{Name: "start", Kind: simcore.KindFloat, Unit: "s"},
		{Name: "finish", Kind: simcore.KindFloat, Unit: "s", Doc: "Past the horizon for one that was still running."},
		{Name: "work", Kind: simcore.KindFloat, Unit: "serial s", Doc: "0 unless it succeeds."},
		{Name: "outcome", Kind: simcore.KindText, Doc: "ok, out-of-memory or site-failure."},
	}}
}

func (sim *simulation) recordSegment(j *job) {
	seg, work := &j.current, 0.0
	if seg.outcome == succeeded {
		work = seg.to - j.done
	}
	cluster := &sim.grid.clusters[seg.cluster]
	sim.rows.Append(
		simcore.Int(j.id), simcore.Int(j.segments), simcore.Text(sim.grid.sites[cluster.site]), simcore.Text(cluster.name),
		simcore.Int(seg.size.Processors), simcore.Int(len(seg.request.Shares)), simcore.Float(seg.walltime),
		simcore.Float(float64(seg.memory)/kibPerGB), simcore.Float(float64(seg.used)/kibPerGB),
		simcore.Float(seg.submitted), simcore.Float(seg.start), simcore.Float(seg.end),
		simcore.Float(work), simcore.Text(string(seg.outcome)),
	)
}

func preparationRecord() simcore.Record {
	return simcore.Record{Name: preparationsName, Doc: "One row for each preparation step that a job went through.", Columns: []simcore.Column{
		{Name: "job_id", Kind: simcore.KindInt},
		{Name: "segment", Kind: simcore.KindInt, Doc: "The job's next segment to start."},
		{Name: "step", Kind: simcore.KindText},
		{Name: "from_cluster", Kind: simcore.KindText, Doc: "With from_processors, what the checkpoint suited before."},
		{Name: "from_processors", Kind: simcore.KindInt},
		{Name: "cluster", Kind: simcore.KindText},
		{Name: "processors", Kind: simcore.KindInt},
		{Name: "start", Kind: simcore.KindFloat, Unit: "s"},
		{Name: "finish", Kind: simcore.KindFloat, Unit: "s", Doc: "The segment is submitted when its last step ends."},
	}}
}

func (sim *simulation) recordStep(j *job, s step, from *configuration, start, finish float64) {
	to := j.current.configuration
	sim.preparations.Append(
		simcore.Int(j.id), simcore.Int(j.segments+1), simcore.Text(s.Name),
		simcore.Text(sim.grid.clusters[from.cluster].name), simcore.Int(from.size.Processors),
		simcore.Text(sim.grid.clusters[to.cluster].name), simcore.Int(to.size.Processors),
		simcore.Float(start), simcore.Float(finish),
	)
}

func clusterRecord() simcore.Record {
	return simcore.Record{Name: clustersName, Doc: "MU and PU of each cluster, in the bins of the series.", Columns: []simcore.Column{
		{Name: "cluster", Kind: simcore.KindText},
		{Name: "time", Kind: simcore.KindFloat, Unit: "s", Doc: "The start of the bin."},
		{Name: "nodes_ever_used", Kind: simcore.KindInt, Doc: "In the whole run."},
		{Name: "busy_nodes", Kind: simcore.KindFloat, Doc: "The mean in the bin."},
		{Name: "memory_utilization", Kind: simcore.KindFloat, Doc: "Over busy nodes; NULL with none."},
		{Name: "processor_utilization", Kind: simcore.KindFloat, Doc: "Over busy nodes; NULL with none."},
		{Name: "plain_memory_utilization", Kind: simcore.KindFloat, Doc: "Over the nodes ever used; NULL with none."},
		{Name: "plain_processor_utilization", Kind: simcore.KindFloat, Doc: "Over the nodes ever used; NULL with none."},
	}}
}

func (a *accounts) clusterRows(ctx context.Context) *simcore.Rows {
	rows := simcore.NewRows(clusterRecord(), len(a.usage)*a.bins)
	for _, u := range a.usage {
		if ctx.Err() != nil {
			break
		}
		busy, ever := u.busy.Series(), float64(u.everUsed)
		for i, time := range busy.Time {
			memory, processors := u.bins[i].memory/a.length(i), u.bins[i].processors/a.length(i)
			rows.Append(
				simcore.Text(u.name), simcore.Float(time), simcore.Int(u.everUsed), simcore.Float(busy.Value[i]),
				simcore.Float(utilization(memory, busy.Value[i])), simcore.Float(utilization(processors, busy.Value[i])),
				simcore.Float(utilization(memory, ever)), simcore.Float(utilization(processors, ever)),
			)
		}
	}
	return rows
}
